//! A user's file: the artifact, and the text in which its places are shown.

use crate::{Artifact, Module, Unreadable, unreadable::Result};

pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Both count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

pub struct Document {
    artifact: Artifact,
    /// For a binary, its assembly, and the byte in that at which each instruction starts.
    assembly: Option<(String, Vec<usize>)>,
    line_starts: Vec<usize>,
    /// The lines that a front end made the artifact of, if one did.
    pub source: Option<Vec<String>>,
}

impl Document {
    /// `assembly` is what a binary artifact was made from, if anything.
    pub fn new(artifact: Artifact, assembly: Option<String>) -> Self {
        let binary_language = artifact.format().language().filter(|_| artifact.text().is_none());
        let assembly = binary_language.map(|language| {
            let text = assembly.or_else(|| artifact.listing()).unwrap_or_default();
            let starts = language.instruction_starts(&text);
            (text, starts)
        });
        let mut document = Self { artifact, assembly, line_starts: Vec::new(), source: None };
        let after_breaks = document.text().match_indices('\n').map(|(at, _)| at + 1);
        document.line_starts = [0].into_iter().chain(after_breaks).collect();
        document
    }

    pub const fn artifact(&self) -> &Artifact {
        &self.artifact
    }

    pub fn open(&self) -> Result<Module<'_>> {
        match self.artifact.text().and_then(|text| text.find('\0')) {
            Some(at) => {
                Err(Unreadable::malformed("this is binary data, and text was expected").at(at))
            }
            None => self.artifact.open(),
        }
    }

    /// For a binary, its assembly.
    pub fn text(&self) -> &str {
        self.assembly.as_ref().map(|(text, _)| text.as_str()).or(self.artifact.text()).unwrap_or("")
    }

    /// The byte of the text that `at` refers to, and the index of its line.
    fn locate(&self, at: usize) -> Option<(usize, usize)> {
        let byte =
            self.assembly.as_ref().map_or(Some(at), |(_, starts)| starts.get(at).copied())?;
        Some((byte, self.line_starts.partition_point(|&start| start <= byte) - 1))
    }

    /// For an [`Unreadable::at`]. `None` in a binary that is too broken to disassemble.
    pub fn position(&self, at: usize) -> Option<Position> {
        let (byte, line) = self.locate(at)?;
        Some(Position { line: line + 1, column: byte - self.line_starts[line] + 1 })
    }

    /// From `at` to the end of its line.
    pub fn line(&self, at: usize) -> &str {
        let rest = self.locate(at).and_then(|(byte, _)| self.text().get(byte..));
        rest.and_then(|rest| rest.lines().next()).unwrap_or("").trim_end()
    }
}
