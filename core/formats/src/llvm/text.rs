//! A function that is kept as its own text, because it has loops, memory or calls.

use std::ops::Range;

use canonball_ir::{Builder, Environment, FunctionText, Program};
use itertools::Itertools;

use super::{
    Module, Syntax,
    attributes::write_environment,
    tokens::{Kind, Token},
};
use crate::{
    language::Functions,
    lift::{Expr, Wanted},
    unreadable::Result,
};

/// These say how a function is linked or called, and not what it does.
const UNNEEDED: [&str; 8] = [
    "dso_local",
    "internal",
    "hidden",
    "spir_func",
    "spir_kernel",
    "local_unnamed_addr",
    "signext",
    "zeroext",
];

/// Without its declarations.
pub(super) fn write(
    text: &FunctionText,
    name: &str,
    environment: Environment,
    syntax: Syntax,
) -> String {
    let FunctionText { result, params, is_strict, lines, .. } = text;
    let (strictness, modes) =
        (if *is_strict { " strictfp" } else { "" }, write_environment(environment, syntax));
    let body =
        lines.iter().map(|line| format!("{}{line}\n", if line.ends_with(':') { "" } else { "  " }));
    format!(
        "define {result} @{name}({}){strictness}{modes} {{\n{}}}\n",
        params.join(", "),
        body.format("")
    )
}

fn module_of(text: &FunctionText, environment: Environment) -> String {
    write(text, "f", environment, Syntax::Before23) + &text.declarations.join("\n")
}

/// One for each of the function's results, each of which is written as the `text`.
pub fn programs_of(text: &FunctionText, environment: Environment) -> Result<Vec<Program>> {
    let source = module_of(text, environment);
    let lifted = Module::index(&source)?.lift_as("f", Wanted::EachResult)?;
    let keeping =
        |own: crate::Lifted| own.program.with_text(own.is_structured.then(|| text.clone()));
    Ok(lifted.into_iter().map(keeping).collect())
}

/// A program of each instruction by itself. A tool meets them all, whereas each of the function's
/// [programs](programs_of) has only those that one result needs.
pub fn instructions_of(text: &FunctionText, environment: Environment) -> Result<Vec<Program>> {
    let source = module_of(text, environment);
    let (draft, mut programs) = (Module::index(&source)?.draft("f")?, Vec::new());
    for statement in draft.blocks.iter().flat_map(|block| &block.statements) {
        statement.expr.visit(&mut |part| programs.extend(alone(part, environment)));
    }
    Ok(programs)
}

/// Each operand that is not a constant becomes an argument. `None` for what is no operation.
fn alone(instruction: &Expr<&str>, environment: Environment) -> Option<Program> {
    let Expr::Apply(op, flags, ty, operands) = instruction else { return None };
    let mut builder = Builder::new(environment);
    let operand = |operand: &Expr<&str>| match operand {
        Expr::Const(literal) => Some(builder.constant(literal.clone())),
        _ => Some(builder.param(operand.ty()?)),
    };
    let args: Vec<_> = operands.iter().map(operand).collect::<Option<_>>()?;
    let result = builder.flagged(*op, *flags, *ty, &args);
    builder.returning(result).ok()
}

/// A line can be taken out only if no value after it is known by its place.
fn renamed(token: Token) -> String {
    match (token.kind, token.name()) {
        (Kind::Local, name) if name.parse::<u64>().is_ok() => format!("%n{name}"),
        (Kind::Label, name) if name.parse::<u64>().is_ok() => format!("n{name}:"),
        _ => token.text.to_owned(),
    }
}

impl Module<'_> {
    /// Without groups of attributes and without metadata.
    pub(super) fn function_text(&self, name: &str) -> Option<FunctionText> {
        let (definition, header, draft) =
            (self.definition(name).ok()?, self.header(name).ok()?, self.draft(name).ok()?);
        let token = |at| self.tokens.cursor(at).peek();
        let symbol = definition.tokens.clone().find(|&at| token(at).kind == Kind::Global)?;
        let mut cursor = self.tokens.cursor(symbol + 2);
        let params = cursor.list(")", |cursor| {
            let start = cursor.position;
            while !matches!(cursor.peek().text, "," | ")") {
                cursor.skip()?;
            }
            Ok(self.line(start..cursor.position))
        });

        let body = definition.body + 1..definition.tokens.end - 1;
        let starts = body.clone().filter(|&at| {
            at == body.start
                || self.tokens.cursor(at).starts_a_line()
                || token(at - 1).kind == Kind::Label
        });
        let lines =
            starts.chain([body.end]).tuple_windows().map(|(start, end)| self.line(start..end));
        let entry = draft
            .blocks
            .first()
            .filter(|block| block.label_at.is_none())
            .map(|block| format!("n{}:", block.label));
        let lines = entry
            .into_iter()
            .chain(lines.filter(|line| !line.contains("#dbg_") && !line.contains("@llvm.dbg.")));
        let callees =
            body.clone().filter(|&at| token(at).kind == Kind::Global).map(|at| token(at).name());
        let declared = callees
            .filter(|name| !name.starts_with("llvm.dbg."))
            .sorted()
            .dedup()
            .filter_map(|name| self.declarations.get(name));
        Some(FunctionText {
            result: self.line(definition.tokens.start + 1..symbol),
            params: params.ok()?,
            is_strict: header.attributes.is_strict,
            lines: lines.collect(),
            declarations: declared.map(|tokens| self.line(tokens.clone())).sorted().collect(),
        })
    }

    fn line(&self, tokens: Range<usize>) -> String {
        let (mut line, mut end) = (String::new(), usize::MAX);
        for cursor in tokens.map(|at| self.tokens.cursor(at)) {
            let (token, next) = (cursor.peek(), cursor.peek_past(1));
            if token.text == "," && next.kind == Kind::Metadata {
                break;
            }
            if token.kind != Kind::Group && !UNNEEDED.contains(&token.text) {
                line += if token.at > end { " " } else { "" };
                line += &renamed(token);
                end = token.at + token.text.len();
            }
        }
        line
    }
}
