//! How a tool or a driver came to give no output.

use canonball_ir::Flags;
use canonball_oracle::Verdict;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    pub ending: Ending,
    /// The one line that says most.
    pub message: String,
    /// The start of what it printed, if that is more than the message.
    pub printed: Option<String>,
    /// The functions that the tool named.
    pub suspects: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FailureKind {
    /// It printed an error and left in good order.
    Refusal,
    /// It died, or was stopped for its output or its memory.
    Crash,
    Timeout,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// By a signal, an assertion or a failed selection.
    #[default]
    Death,
    /// It printed an error and left in good order. That is a finding only if an earlier build does not.
    Diagnostic,
    /// It was stopped for writing more than so many mebibytes.
    Output(u32),
    /// It was stopped for using more than so many.
    Memory(u32),
}

impl Ending {
    pub(crate) fn is_death(&self) -> bool {
        *self == Self::Death
    }
}

impl FailureKind {
    pub const fn verdict(self) -> Verdict {
        match self {
            Self::Refusal => Verdict::Unsupported,
            Self::Crash => Verdict::Crash,
            Self::Timeout => Verdict::Timeout,
        }
    }
}

impl Failure {
    pub fn new(ending: Ending, message: impl Into<String>) -> Self {
        let kind =
            if ending == Ending::Diagnostic { FailureKind::Refusal } else { FailureKind::Crash };
        Self { kind, ending, message: message.into(), printed: None, suspects: Vec::new() }
    }

    pub fn refusal(message: impl Into<String>) -> Self {
        Self::new(Ending::Diagnostic, message)
    }

    pub fn timeout() -> Self {
        Self { kind: FailureKind::Timeout, ..Self::new(Ending::Death, "it did not finish") }
    }

    pub fn too_much_output(mebibytes: u32) -> Self {
        Self::new(Ending::Output(mebibytes), format!("it wrote more than {mebibytes} MiB"))
    }

    pub fn too_much_memory(mebibytes: u32) -> Self {
        Self::new(Ending::Memory(mebibytes), format!("it used more than {mebibytes} MiB of memory"))
    }

    /// Whether it was stopped for its time or its memory. An endless loop may reach either limit first.
    pub const fn is_runaway(&self) -> bool {
        matches!(self.kind, FailureKind::Timeout) || matches!(self.ending, Ending::Memory(_))
    }

    /// The kind that each run of the same fault has.
    pub const fn steady_kind(&self) -> FailureKind {
        if self.is_runaway() { FailureKind::Timeout } else { self.kind }
    }

    /// The words of the message, without the numbers and the flags that it repeats from the program.
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        let is_flag = |word| Flags::from_word(word).is_some_and(|flag| flag.modifiers().is_empty());
        let words = self.message.split(|c: char| !c.is_ascii_alphabetic());
        words.filter(move |word| !word.is_empty() && !is_flag(word))
    }

    /// Failures that have the same one count as the same while a program is reduced.
    pub fn gist(&self) -> String {
        self.words().filter(|_| !self.is_runaway()).flat_map(str::chars).take(48).collect()
    }
}
