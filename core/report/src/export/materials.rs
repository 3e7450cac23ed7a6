//! What every file of a reproducer is made from.

use std::ops::Range;

use canonball_findings::{ConfirmedCase, Evidence, Invocation, Rejection, artifact_name};
use canonball_formats::{Artifact, llvm, numbered};
use canonball_oracle::{Outcome, Permitted, PermittedRange, Ruling};
use canonball_route::Binary;
use itertools::Itertools;

use super::{
    RootCause,
    offender::Offender,
    portable::on_any_release,
    shell::{RADV_BUILD, shell_lines},
};
use crate::Finding;

/// A finding, with what every form of it needs.
pub(super) struct Materials<'a> {
    pub(super) finding: &'a Finding,
    pub(super) evidence: &'a Evidence,
    pub(super) case: ConfirmedCase,
    pub(super) source: Artifact,
    pub(super) offender: Option<Offender>,
    pub(super) root_cause: Option<&'a RootCause>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(finding: &'a Finding, evidence: &'a Evidence) -> Result<Self, Rejection> {
        let case = evidence.check()?;
        let source = case
            .given_to(0)
            .ok_or(Rejection::Malformed("the program cannot be written for its contract"))?;
        Ok(Self {
            finding,
            evidence,
            offender: Offender::of(&case),
            case,
            source,
            root_cause: None,
        })
    }

    /// From release 23, LLVM ignores the stored spelling of a mode.
    pub(super) fn shown_program(&self) -> String {
        let release = self.case.style().release.max(llvm::Style::STORED.release);
        llvm::write_module(
            &numbered([&self.case.program]),
            llvm::Style { release, ..llvm::Style::STORED },
        )
    }

    /// What `step` was given.
    pub(super) fn given(&self, step: usize) -> Option<&Artifact> {
        step.checked_sub(1)
            .map_or(Some(&self.source), |before| self.case.stages.get(before)?.output.as_ref())
    }

    /// The same, with the name of its file.
    pub(super) fn named(&self, step: usize) -> Option<(String, &Artifact)> {
        let given = self.given(step)?;
        Some((artifact_name(&self.case.route, step.checked_sub(1), given.format()), given))
    }

    /// What the first tool of `step` must be given in place of that, if it has another syntax.
    pub(super) fn respelled(&self, step: usize) -> Option<String> {
        self.case.stages.get(step)?.commands.first()?.respelled(self.given(step)?.text()?)
    }

    /// A stage without commands is Canonball's own, which a script cannot run. So it runs those between
    /// two such stages: the culprit's, or else the last.
    pub(super) fn steps_to_run(&self) -> Range<usize> {
        let (stages, culprit) = (&self.case.stages, self.finding.culprit.step);
        let is_built_in = |&step: &usize| stages[step].commands.is_empty();
        let end = (culprit..stages.len()).find(is_built_in).filter(|&step| step != culprit);
        let end = end.unwrap_or(stages.len());
        (0..end).rfind(is_built_in).map_or(0, |step| step + 1)..end
    }

    /// The steps that a script runs, up to the last that is blamed, with their commands.
    pub(super) fn blamed_steps(&self) -> (Range<usize>, Vec<&Invocation>) {
        let (steps, last) =
            (self.steps_to_run(), self.finding.exposer.as_ref().unwrap_or(&self.finding.culprit));
        let steps = steps.start..steps.end.min(last.steps().end() + 1).max(steps.start);
        (steps.clone(), self.case.stages[steps].iter().flat_map(|stage| &stage.commands).collect())
    }

    /// What to type to take the culprit's input through the blamed tools.
    pub(super) fn commands(&self) -> String {
        let steps = self.finding.culprit.step..self.blamed_steps().0.end;
        let runs = self
            .case
            .stages
            .get(steps)
            .unwrap_or_default()
            .iter()
            .flat_map(|stage| &stage.commands);
        let lines = |run: &Invocation| match run.tool {
            Binary::Radv => [vec![RADV_BUILD.to_owned()], shell_lines(run, "./radv")].concat(),
            Binary::Llc if run.output.ends_with(".o") => {
                shell_lines(&run.writing_assembly().on(&run.input, "-"), "llc")
            }
            _ => shell_lines(&on_any_release(run), run.tool.file_name()),
        };
        runs.flat_map(lines).join("\n")
    }

    fn permitted(&self) -> Option<(Permitted, &Outcome)> {
        let wrong = self.case.diagnosis.wrong_bits()?;
        let (program, contract) = (&wrong.reference.program, wrong.reference.contract);
        Some((Permitted::of(program, contract, &self.case.diagnosis.input), &wrong.observed))
    }

    /// For each lane. Where a driver fails, any result will do.
    pub(super) fn permitted_ranges(&self) -> Vec<Vec<PermittedRange>> {
        let (ty, permitted) = (self.case.program.result_type(), self.permitted());
        let anything =
            PermittedRange { first: 0, last: ty.scalar.mask(), step: 1, ruling: Ruling::default() };
        let of_lane = |lane| permitted.as_ref().map_or(vec![anything], |(all, _)| all.ranges(lane));
        (0..ty.lane_count()).map(of_lane).collect()
    }

    pub(super) fn wrong_lanes(&self) -> Vec<usize> {
        match self.permitted() {
            Some((permitted, Outcome::Value(observed))) => {
                permitted.forbidden_lanes(observed).collect()
            }
            _ => vec![0],
        }
    }

    /// What went wrong, as lines for a comment. They have no colon, so that no test runner takes
    /// a tool's message for a directive.
    pub(super) fn explanation(&self) -> Vec<String> {
        let mut lines = vec![format!("{}.", self.finding.title.replacen(": ", ", ", 1))];
        let rules =
            self.finding.witness.iter().flat_map(|witness| witness.rule.split_inclusive(". "));
        lines.extend(rules.map(|rule| rule.trim_end().to_owned()));
        lines.push("Found by Canonball, a fuzzer.".into());
        lines
            .iter()
            .map(|line| line.replace(':', ",").replace("END.", "END").replace('`', ""))
            .collect()
    }
}

pub(super) fn commented(marker: &str, lines: &[String]) -> String {
    lines.iter().map(|line| format!("{marker} {line}\n")).collect()
}
