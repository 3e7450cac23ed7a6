//! A function as its user wrote it, with the value of each line on one input.

use canonball_formats::{Document, Lifted, Module, SourceItem};
use canonball_ir::{Holder, Literal, Program, ValueId};
use canonball_oracle::{Choices, Contract, Inputs, Permitted, execute};
use itertools::Itertools;

use crate::{PermittedBits, Shown};

/// Of the lines that a function passes, as many are shown from its start as from its end.
const MAX_LINES: usize = 200;

/// A line of the user's file, or an argument.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    /// The number of calls that it is inside.
    pub depth: usize,
    pub annotation: Option<Annotation>,
}

/// What a value is in the reference execution, and what else it may be.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub reference: Shown,
    pub permitted: Vec<PermittedBits>,
}

/// A function, in its file.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub document: &'a Document,
    pub module: &'a Module<'a>,
    pub name: &'a str,
    pub lifted: &'a Lifted,
    /// Where the function starts.
    pub at: usize,
    pub contract: Contract,
}

impl Source<'_> {
    /// The modes and decorations, the header, the arguments, and the lines that the reference execution passes.
    pub(crate) fn listing(self, input: &[Literal]) -> Vec<Line> {
        let Self {
            document,
            lifted: Lifted { program, steps, argument_names, inputs, .. },
            at,
            contract,
            ..
        } = self;
        let run = execute(program, contract, Choices::REFERENCE, &Inputs::single(input));
        let sets = Permitted::of_each_value(program, contract, input);
        let open = execute(program, contract, Choices::OPEN, &Inputs::single(input));
        let annotate = |id: ValueId| Annotation {
            reference: match input.get(id.index()) {
                Some(argument) => Shown::new(String::new(), argument),
                None => Shown::computed(&open.value(id).literal(0), contract),
            },
            permitted: PermittedBits::all(&sets[id.index()]),
        };
        let plain = |text: String, depth| Line { text, depth, annotation: None };
        let declarations = self
            .module
            .declarations_for(self.name)
            .into_iter()
            .filter(|_| document.source.is_none());
        let header = declarations.chain([at]).filter_map(|at| Some(plain(self.line(at)?, 0)));
        // Summaries call the arguments x, y and so on.
        let arguments =
            program.values().zip(argument_names).zip(inputs).map(|(((id, _), name), place)| {
                let own = name
                    .and_then(|at| document.line(at).split([' ', '\t', ',', ')', '[', '=']).next());
                let is_in_memory =
                    place.area.holder != Holder::Argument && program.interface().is_some();
                let names = own
                    .map(str::to_owned)
                    .into_iter()
                    .chain(is_in_memory.then(|| place.describe()));
                let text = names
                    .chain([format!("argument {}", Program::param_name(id.index()))])
                    .join(", ");
                Line { text, depth: 1, annotation: Some(annotate(id)) }
            });
        let passed = steps.iter().filter(|step| step.at != at && run.reaches(step.block, 0));
        let passed = passed
            .dedup_by(|a, b| a.at == b.at)
            .filter_map(|step| Some((self.line(step.at)?, step)))
            .collect_vec();
        // A line of source gives many instructions, and is shown with the last of their values.
        let mut lines = passed
            .chunk_by(|a, b| document.source.is_some() && a.0 == b.0)
            .map(|steps| {
                let (text, SourceItem { depth, .. }) = &steps[0];
                let value = steps.iter().rev().find_map(|(_, step)| step.value);
                Line { annotation: value.map(annotate), ..plain(text.clone(), depth + 1) }
            })
            .collect_vec();
        if let Some(excess @ 1..) = lines.len().checked_sub(MAX_LINES) {
            lines.splice(
                MAX_LINES / 2..MAX_LINES / 2 + excess,
                [plain(format!("… {excess} more lines …"), 1)],
            );
        }
        header.chain(arguments).chain(lines).collect()
    }

    /// From a file that a front end compiled, with its number.
    fn line(self, at: usize) -> Option<String> {
        let Some(source) = &self.document.source else {
            return Some(self.document.line(at).to_owned());
        };
        let number = self.module.source_line(at)?;
        Some(format!("{number}: {}", source.get(number.checked_sub(1)?)?.trim()))
    }
}
