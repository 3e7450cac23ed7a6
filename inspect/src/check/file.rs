//! A user's file, and a function in it.

use std::path::Path;

use canonball_formats::{Document, Lifted, Module};
use canonball_inputs::{Search, inputs_for};
use canonball_ir::{Area, Holder, Literal, Place};
use canonball_oracle::{Contract, Verdict};
use canonball_report::{Assessment, Source};
use canonball_runner::{FileError, Pipeline, Workbench};
use itertools::Itertools;

/// Without an input, `eval` and the comparison of routes show this many: a value of each class and sign.
pub(super) const PLAIN_ROWS: usize = 12;

/// A user's file, opened.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub(super) path: &'a Path,
    pub(super) document: &'a Document,
    pub(super) module: &'a Module<'a>,
    /// Each file has its own, so that several can be checked at once.
    pub(super) bench: &'a Workbench,
}

/// One result of a function within the subset.
pub(super) struct Function<'a> {
    pub(super) name: &'a str,
    /// The name of what is judged against it.
    pub(super) counterpart: &'a str,
    pub(super) at: usize,
    pub(super) lifted: Lifted,
    pub(super) input: Option<Vec<Literal>>,
}

impl Function<'_> {
    pub(super) fn search(&self, samples: u64, exhaustive: bool, pipeline: &Pipeline) -> Search<'_> {
        let noundef = pipeline.shows_poison().then_some(&self.lifted.noundef[..]);
        Search::new(&self.lifted.program, samples, exhaustive).trying_poison(noundef)
    }

    pub(super) fn shown_inputs(&self) -> Vec<Vec<Literal>> {
        let plain = inputs_for(&self.lifted.program, PLAIN_ROWS, 0);
        self.input.clone().map_or_else(
            || (0..plain.rows()).map(|row| plain.row(row)).unique().collect(),
            |input| vec![input],
        )
    }
}

impl File<'_> {
    /// In the file that the user named, which may be a front end's input.
    pub(super) fn line(self, at: usize) -> Option<usize> {
        match self.document.source {
            Some(_) => self.module.source_line(at),
            None => self.document.position(at).map(|position| position.line),
        }
    }

    pub(super) fn assessment_of(self, Function { name, at, lifted, .. }: &Function) -> Assessment {
        let output = lifted.program.interface().map(|interface| &interface.output);
        let result = output
            .filter(|&place| *place != Area::at(Holder::Result, 0).place(0))
            .map(Place::describe);
        Assessment { result, bounded: lifted.program.has_limits(), ..self.assessment(name, *at) }
    }

    fn assessment(self, function: &str, at: usize) -> Assessment {
        Assessment {
            file: self.path.display().to_string(),
            function: function.to_owned(),
            line: self.line(at),
            read: true,
            ..Assessment::default()
        }
    }

    pub(super) fn skipped(self, function: &str, at: usize, reason: &str) -> Assessment {
        let mut assessment = self.assessment(function, at);
        assessment.overrule(Verdict::Unjudged, reason);
        assessment
    }

    pub(super) fn error(self, message: impl ToString) -> FileError {
        FileError::new(self.path, message)
    }

    pub(super) fn source<'s>(&'s self, function: &'s Function, contract: Contract) -> Source<'s> {
        let (Self { document, module, .. }, Function { name, at, lifted, .. }) = (self, function);
        Source { document, module, name, lifted, at: *at, contract }
    }
}
