//! A finding's function as its own language writes it, with the value of each line.

use std::collections::{BTreeSet, HashMap};

use canonball_findings::{ConfirmedCase, instructions};
use canonball_formats::{Artifact, Document, Format, Lifted, llvm};
use canonball_ir::Program;
use canonball_oracle::{Choices, Inputs, execute};
use itertools::Itertools;

use crate::Shown;

#[derive(Clone)]
pub struct Excerpt {
    pub format: Format,
    /// Each with its value in the reference execution, where that is shown.
    pub lines: Vec<(String, Option<Shown>)>,
    /// `None` if it cannot be read back.
    program: Option<Program>,
    /// Whether it has loops, memory or calls that the program does not show.
    is_structured: bool,
}

impl Excerpt {
    /// What the route's `step` was given, with values. That of step 0 is the source.
    pub fn given_to(case: &ConfirmedCase, step: usize) -> Option<Self> {
        Self::of_function(case, case.given_to(step)?, true)
    }

    /// What the `step` wrote, if people can read that.
    pub fn written_by(case: &ConfirmedCase, step: usize) -> Option<Self> {
        let output = case.stages.get(step)?.output.as_ref()?;
        let format = output.format();
        let text = match format {
            Format::Object => indented(&instructions(case.follow_up.listing.as_ref()?, format)),
            Format::Amdgpu => indented(&instructions(output.text()?, format)),
            _ if let Some(function) = Self::of_function(case, output.clone(), false) => {
                return Some(function);
            }
            _ => output.listing()?,
        };
        Some(Self {
            format,
            program: None,
            is_structured: false,
            lines: text.lines().map(|line| (line.to_owned(), None)).collect(),
        })
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|(line, _)| line).join("\n")
    }

    /// Its text and that of what came `before`, without the differences that mean nothing. What is in
    /// another language has nothing to be compared with.
    pub fn beside(&self, before: Option<&Self>) -> [String; 2] {
        let text = |own: &Self| match &own.program {
            Some(program) if own.format == Format::LlvmIr && !own.is_structured => {
                function_of(program)
            }
            _ => own.text(),
        };
        let before = before.filter(|before| before.format == self.format);
        let is_same =
            self.program.is_some() && before.is_some_and(|before| before.program == self.program);
        [if is_same { text(self) } else { before.map(text).unwrap_or_default() }, text(self)]
    }

    /// The function, what it calls, and the declarations that decide what it means.
    fn of_function(case: &ConfirmedCase, artifact: Artifact, has_values: bool) -> Option<Self> {
        let (format, name) = (artifact.format(), case.wording.function(0));
        let document = Document::new(artifact, None);
        let (module, lines) = (document.open().ok()?, document.text().lines().collect_vec());
        let Lifted { program, steps, is_structured, .. } =
            module.lift_like(&name, &case.program).ok()?;
        let line_of = |at| Some(document.position(at)?.line - 1);

        let is_start = |line: &str| {
            ["define ", "= OpFunction ", ".func ", ".entry "].iter().any(|word| line.contains(word))
        };
        let is_end = |line: &str| line == "}" || line == "OpFunctionEnd";
        let function_around = |line: usize| {
            let start = lines[..=line].iter().rposition(|line| is_start(line)).unwrap_or(line);
            start..=line + lines[line..].iter().position(|line| is_end(line)).unwrap_or(0)
        };
        let functions = steps.iter().filter_map(|step| line_of(step.at)).flat_map(function_around);
        let declarations = module.declarations_for(&name).into_iter().filter_map(line_of);
        let modes = lines
            .iter()
            .positions(|line| line.starts_with("attributes ") && line.contains("denormal"));
        let shown: BTreeSet<_> = functions.chain(declarations).chain(modes).collect();

        let (contract, input) = (case.contracts.of(module.dialect()), &case.diagnosis.input);
        let mut values = HashMap::new();
        if has_values && program.signature().eq(case.program.signature()) {
            let [run, open] = [Choices::REFERENCE, Choices::OPEN]
                .map(|choices| execute(&program, contract, choices, &Inputs::single(input)));
            values.extend(steps.iter().filter_map(|step| {
                let id = step
                    .value
                    .filter(|&id| program.inst(id).is_some() && run.reaches(step.block, 0))?;
                Some((line_of(step.at)?, Shown::computed(&open.value(id).literal(0), contract)))
            }));
        }
        let is_code = |line: &str| !line.trim().is_empty() && !line.trim().starts_with("//");
        let shown = shown.into_iter().filter(|&line| is_code(lines[line]));
        Some(Self {
            format,
            is_structured: is_structured && case.program.text().is_some(),
            program: Some(program),
            lines: shown.map(|line| (lines[line].to_owned(), values.remove(&line))).collect(),
        })
    }
}

/// In LLVM's syntax, without the declarations, which only repeat the calls.
pub(crate) fn function_of(program: &Program) -> String {
    llvm::write_program(program).lines().take_while(|line| !line.is_empty()).join("\n")
}

/// All but its labels.
fn indented(assembly: &str) -> String {
    assembly
        .lines()
        .map(|line| if line.ends_with(':') { line.into() } else { format!("  {line}") })
        .join("\n")
}
