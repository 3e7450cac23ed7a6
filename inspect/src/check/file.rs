//! A user's file, and a function in it.

use std::path::Path;

use canonball_formats::{Document, Lifted, Module};
use canonball_inputs::inputs_for;
use canonball_ir::Literal;
use canonball_oracle::{Contract, Verdict};
use canonball_report::{Assessment, Source};
use canonball_runner::FileError;
use itertools::Itertools;

/// Without an input, `eval` and the comparison of routes show this many: a value of each class and sign.
pub(super) const PLAIN_ROWS: usize = 12;

/// A user's file, opened.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub(super) path: &'a Path,
    pub(super) document: &'a Document,
    pub(super) module: &'a Module<'a>,
}

/// A function within the subset.
pub(super) struct Function<'a> {
    pub(super) name: &'a str,
    /// The name of what is judged against it.
    pub(super) counterpart: &'a str,
    pub(super) at: usize,
    pub(super) lifted: Lifted,
    pub(super) input: Option<Vec<Literal>>,
}

impl Function<'_> {
    pub(super) fn shown_inputs(&self) -> Vec<Vec<Literal>> {
        let plain = inputs_for(&self.lifted.program, PLAIN_ROWS, 0);
        self.input.clone().map_or_else(
            || (0..plain.rows()).map(|row| plain.row(row)).unique().collect(),
            |input| vec![input],
        )
    }
}

impl File<'_> {
    pub(super) fn assessment(self, function: &str, at: usize) -> Assessment {
        let line = self.document.position(at).map(|position| position.line);
        Assessment {
            file: self.path.display().to_string(),
            function: function.to_owned(),
            line,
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
