//! What is known of a tool that runs a list of passes.

use anyhow::Result;
use canonball_findings::{PassRecord, Step, is_plain_name};
use canonball_formats::Artifact;
use itertools::Itertools;

use super::Command;
use crate::shell::Shell;

pub(crate) struct Passes {
    /// What comes before a pass's name in the flag that runs it alone.
    pub(super) prefix: &'static str,
    /// Those that reason about floats, and those that set the scene for them. The first is the one
    /// whose folds the others call.
    pub(crate) known: &'static [&'static str],
    /// Whether a flag says which passes to run.
    pub(super) chooses: fn(&str) -> bool,
    pub(super) trace: fn(&Command, &Artifact, &Shell) -> Result<Vec<PassRecord>>,
}

impl Passes {
    /// The `step`, with this pass in place of its own.
    pub(crate) fn alone(&self, pass: &str, step: &Step) -> Step {
        let mut step = self.none(step);
        step.flags.insert(0, format!("{}{pass}", self.prefix));
        step
    }

    /// The `step` without its passes.
    pub(crate) fn none(&self, step: &Step) -> Step {
        let others = step.flags.iter().filter(|flag| *flag != "mix" && !(self.chooses)(flag));
        Step { flags: others.cloned().collect(), ..step.clone() }
    }

    pub(crate) fn only_one_in<'f>(&self, flags: &'f [String]) -> Option<&'f str> {
        let flag = flags.iter().filter(|flag| (self.chooses)(flag)).exactly_one().ok()?;
        let name = flag.strip_prefix(self.prefix)?.trim_end_matches("<no-verify-fixpoint>");
        Some(name).filter(|name| is_plain_name(name) && self.known.contains(name))
    }
}
