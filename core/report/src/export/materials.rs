//! What every file of a reproducer is made from.

use std::ops::Range;

use canonball_findings::{Evidence, Invocation, Rejection};
use canonball_formats::{Artifact, Wording, expresses, llvm, numbered};
use canonball_ir::{Literal, Program};
use itertools::Itertools;

use crate::Finding;

/// A finding, with what every form of it needs.
pub(super) struct Materials<'a> {
    pub(super) finding: &'a Finding,
    pub(super) evidence: &'a Evidence,
    pub(super) program: Program,
    pub(super) input: Vec<Literal>,
    pub(super) source: Artifact,
}

impl<'a> Materials<'a> {
    pub(super) fn new(finding: &'a Finding, evidence: &'a Evidence) -> Result<Self, Rejection> {
        let ((program, input), dialect) =
            (evidence.divergence.read()?, evidence.divergence.contract.dialect());
        let is_written = !matches!(evidence.wording, Wording::Verbatim { .. });
        if is_written && !expresses(&program, dialect) {
            return Err(Rejection::Malformed("the program cannot be written for its contract"));
        }
        let source = evidence.source(&program);
        Ok(Self { finding, evidence, program, input, source })
    }

    /// For programs that people will paste. From release 23, LLVM ignores the stored spelling of a mode.
    pub(super) fn shown_style(&self) -> llvm::Style {
        let release = self.evidence.style().release.max(llvm::Style::STORED.release);
        llvm::Style { release, ..llvm::Style::STORED }
    }

    pub(super) fn shown(&self, stored: &str) -> String {
        llvm::read_program(stored).map_or_else(
            |_| stored.to_owned(),
            |program| llvm::write_module(&numbered([&program]), self.shown_style()),
        )
    }

    /// What `step` was given.
    pub(super) fn given(&self, step: usize) -> Option<&Artifact> {
        step.checked_sub(1)
            .map_or(Some(&self.source), |before| self.evidence.stages.get(before)?.output.as_ref())
    }

    /// What the first tool of `step` must be given in place of that, if it has another syntax.
    pub(super) fn respelled(&self, step: usize) -> Option<String> {
        self.evidence.stages.get(step)?.commands.first()?.respelled(self.given(step)?.text()?)
    }

    /// The steps that a script runs, up to the last that is blamed, with their commands.
    pub(super) fn blamed_steps(&self) -> (Range<usize>, Vec<&Invocation>) {
        let (steps, last) = (
            steps_to_run(self.finding, self.evidence),
            self.finding.exposer.as_ref().unwrap_or(&self.finding.culprit),
        );
        let steps = steps.start..steps.end.min(last.steps().end() + 1).max(steps.start);
        (
            steps.clone(),
            self.evidence.stages[steps].iter().flat_map(|stage| &stage.commands).collect(),
        )
    }

    /// What went wrong, as lines for a comment. They have no colon, so that no test runner takes
    /// a tool's message for a directive.
    pub(super) fn explanation(&self) -> Vec<String> {
        let mut lines = vec![format!("{}.", self.finding.summary)];
        if let Some(witness) = &self.finding.witness {
            let input = witness
                .input
                .iter()
                .map(|argument| format!("{} = {}", argument.name, argument.bits))
                .join(", ");
            let permitted = witness.permitted.iter().map(|range| &range.bits).unique().join(" or ");
            let result = if input.is_empty() {
                "The result".to_owned()
            } else {
                format!("For {input}, the result")
            };
            lines.push(format!("{result} must be {permitted}, and is {}.", witness.observed.bits));
            lines.push(witness.rule.clone());
        }
        lines.push(format!("Found by Canonball, a fuzzer, on {}.", self.finding.route));
        lines.iter().map(|line| line.replace(':', ",").replace("END.", "END")).collect()
    }
}

pub(super) fn commented(marker: &str, lines: &[String]) -> String {
    lines.iter().map(|line| format!("{marker} {line}\n")).collect()
}

pub struct ReproducerFile {
    pub name: String,
    pub contents: Vec<u8>,
    pub executable: bool,
}

impl ReproducerFile {
    pub(super) fn new(name: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), contents: contents.into(), executable: false }
    }
}

/// A stage without commands is Canonball's own, which a script cannot run. So it runs those between
/// two such stages: the culprit's, or else the last.
pub(super) fn steps_to_run(finding: &Finding, evidence: &Evidence) -> Range<usize> {
    let (stages, culprit) = (&evidence.stages, finding.culprit.step);
    let is_built_in = |&step: &usize| stages[step].commands.is_empty();
    let end = (culprit..stages.len()).find(is_built_in).filter(|&step| step != culprit);
    let end = end.unwrap_or(stages.len());
    (0..end).rfind(is_built_in).map_or(0, |step| step + 1)..end
}
