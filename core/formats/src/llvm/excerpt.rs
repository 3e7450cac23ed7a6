//! Part of a user's module, for a tool.

use std::{borrow::Cow, ops::Range};

use foldhash::HashSet;
use itertools::Itertools;

use super::{
    Form, Module, Style,
    builtin::WORK_ITEM,
    editor::Editor,
    tokens::Kind,
    write::{write_callers, write_module},
};
use crate::{Named, caller_name, language::Functions};

/// A function must stay visible, or a tool may drop it or fit it to its callers. And the harness
/// calls it as C would, with no promise about the spare bits of an argument.
const STRIPPED: [&str; 20] = [
    "internal",
    "private",
    "available_externally",
    "linkonce",
    "linkonce_odr",
    "weak",
    "weak_odr",
    "hidden",
    "protected",
    "signext",
    "zeroext",
    "inreg",
    "fastcc",
    "coldcc",
    "spir_func",
    "ptx_device",
    "amdgpu_gfx",
    "spir_kernel",
    "ptx_kernel",
    "amdgpu_kernel",
];

impl Module<'_> {
    /// The text with only the functions `names`, and those that they refer to.
    pub(super) fn keeping(&self, names: &[&str]) -> String {
        let mut is_kept = vec![false; self.definitions.len()];
        let mut pending: Vec<_> =
            names.iter().filter_map(|name| self.by_name.get(name).copied()).collect();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_kept[index], true) {
                pending.extend(self.mentions(self.definitions[index].tokens.clone()));
            }
        }
        // What a global or metadata refers to must stay defined, and numbered names consecutive.
        let mut is_needed: Vec<_> =
            self.definitions.iter().map(|d| d.name.parse::<u64>().is_ok()).collect();
        let ends = self.definitions.iter().map(|definition| definition.tokens.end);
        let starts = self.definitions.iter().map(|definition| definition.tokens.start);
        for (start, end) in [0].into_iter().chain(ends).zip(starts.chain([usize::MAX])) {
            self.mentions(start..end).for_each(|index| is_needed[index] = true);
        }

        let mut editor = Editor::new(self);
        for (index, definition) in self.definitions.iter().enumerate() {
            if is_kept[index] {
                for at in definition.tokens.clone() {
                    let word = self.tokens.cursor(at).peek().text;
                    if STRIPPED.contains(&word) {
                        editor.replace(at..at + 1, " ".repeat(word.len()));
                    } else if let (mut cursor, "sret") = (self.tokens.cursor(at), word)
                        && cursor.skip_attribute().is_ok()
                    {
                        editor.replace(at..cursor.position, "");
                    }
                }
            } else if is_needed[index] {
                editor.replace(definition.body..definition.tokens.end, "{ unreachable }");
            } else {
                editor.replace(definition.tokens.clone(), "");
            }
        }
        // A tool refuses a whole file for an intrinsic that it knows with other operands.
        let kept = self.definitions.iter().zip(&is_kept).filter(|(_, is_kept)| **is_kept);
        let tokens =
            kept.flat_map(|(own, _)| own.tokens.clone()).map(|at| self.tokens.cursor(at).peek());
        let used: HashSet<_> =
            tokens.filter(|token| token.kind == Kind::Global).map(|token| token.name()).collect();
        for (_, tokens) in self
            .declarations
            .iter()
            .filter(|(name, _)| name.starts_with("llvm.") && !used.contains(*name))
        {
            editor.replace(tokens.clone(), "");
        }
        editor.finish().split_inclusive('\n').map(adjusted).collect()
    }

    /// The excerpt with the `functions`, and for each a caller in the form of `style`, which is a kernel's.
    pub(super) fn with_callers(&self, functions: &[Named], style: Style) -> String {
        let names = functions.iter().map(|(name, _)| name.as_str()).collect_vec();
        let is_spir = self.triple.is_some_and(|triple| triple.starts_with("spir"));
        let is_about_invocations =
            |symbol: &str| WORK_ITEM.iter().any(|(name, _)| symbol.contains(name));
        let invocation =
            self.builtins().filter(|(symbol, _)| is_about_invocations(symbol)).collect_vec();
        let is_replaced = |line: &str| {
            line.starts_with("!spirv.ExecutionMode")
                || line.starts_with("target ") && !is_spir
                || line.starts_with("declare")
                    && invocation.iter().any(|(symbol, _)| line.contains(symbol))
        };
        let excerpt = self.keeping(&names);
        let mut own: String = excerpt
            .split_inclusive('\n')
            .map(|line| if is_replaced(line.trim_start()) { "\n" } else { line })
            .collect();
        // A caller keeps on its own stack what its callee points to.
        for space in names.iter().flat_map(|name| self.address_spaces_of_arguments(name)).unique() {
            own = own.replace(space, "");
        }
        // Each row of inputs is an invocation of its own on the device, and the first to the function.
        for (symbol, answer) in &invocation {
            let name = format!("canonball{symbol}");
            own = own.replace(&format!("@{symbol}("), &format!("@{name}("));
            own += &write_module(&[(name, answer)], Style { form: Form::Function, ..style });
        }
        let programs = functions.iter().map(|(_, program)| *program);
        let callers = (0..functions.len()).map(caller_name).zip(programs).collect_vec();
        let callees = names.iter().map(|&name| (name, self.convention(name))).collect_vec();
        let triple = if is_spir { "" } else { Form::TRIPLE };
        format!("{triple} {own}\n")
            + &write_callers(&callers, &callees, style, self.unused_metadata())
    }

    fn address_spaces_of_arguments(&self, name: &str) -> impl Iterator<Item = &str> {
        let header =
            self.definition(name).into_iter().flat_map(|own| own.tokens.start..own.attributes);
        let spaces = header.filter(|&at| self.tokens.cursor(at).peek().text == "addrspace");
        spaces.map(|at| &self.tokens.source[self.bytes_of(at..at + 4)])
    }

    /// The definitions that these tokens name.
    fn mentions(&self, tokens: Range<usize>) -> impl Iterator<Item = usize> {
        let tokens = tokens
            .map(|at| self.tokens.cursor(at).peek())
            .take_while(|token| !token.text.is_empty());
        tokens
            .filter(|token| token.kind == Kind::Global)
            .filter_map(|token| self.by_name.get(token.name()).copied())
    }
}

/// A declaration must keep to the convention of its calls, and nothing may run when code is loaded.
fn adjusted(line: &str) -> Cow<'_, str> {
    match line.trim_start() {
        text if text.starts_with("declare") => {
            line.replace(" spir_func ", " ").replace(" fastcc ", " ").into()
        }
        text if text.starts_with("@llvm.global_") => "\n".into(),
        _ => line.into(),
    }
}
