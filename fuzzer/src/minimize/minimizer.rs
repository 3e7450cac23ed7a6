//! What each step of a minimization works with.

use std::time::Duration;

use anyhow::Result;
use canonball_findings::{ConfirmedCase, FailureKind};
use canonball_inputs::inputs_for;
use canonball_ir::{Literal, Program};
use canonball_oracle::Inputs;
use canonball_runner::{Batch, Build, Dismissal, Obstacles, Pipeline, Toolchains, Workbench};

use super::Archive;
use crate::{Case, Divergent};

/// After this each case stays as small as it has got.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(60);
/// The inputs among which the plainest that shows the fault is sought.
const FINAL_ROWS: usize = 256;

#[derive(Clone, Copy)]
pub struct Minimizer<'a> {
    pub pipeline: &'a Pipeline,
    /// A route with the same tools that a plain program is known to get through.
    pub control: &'a Pipeline,
    pub obstacles: &'a Obstacles,
    pub toolchains: &'a Toolchains,
    /// It must stay right on whatever is tried.
    pub baseline: Option<&'a Build>,
    pub bench: &'a Workbench,
    pub archive: &'a Archive,
}

fn final_inputs(program: &Program, input: &[Literal]) -> Inputs {
    inputs_for(program, FINAL_ROWS, 0).preceded_by(input)
}

impl Minimizer<'_> {
    /// Runs a program alone, and takes the plainest input on which it shows the same fault.
    pub(super) fn confirm(
        &self,
        Divergent { program, diagnosis }: &Divergent,
    ) -> Result<Result<ConfirmedCase, Dismissal>> {
        let (batch, inputs) =
            (Batch::written(self.pipeline, [program]), final_inputs(program, &diagnosis.input));
        match self.bench.confirm(&batch, 0, inputs, Some(&diagnosis.fault()), self.control)? {
            Ok(case) => self.admit(case),
            dismissed => Ok(dismissed),
        }
    }

    /// Dismisses a case whose evidence would be rejected, and a refusal that is no regression.
    pub(super) fn admit(&self, case: ConfirmedCase) -> Result<Result<ConfirmedCase, Dismissal>> {
        let (ConfirmedCase { program, diagnosis, .. }, step) = (&case, case.diagnosis.culprit.step);
        if let Some(refusal) =
            diagnosis.failure().filter(|failure| failure.kind == FailureKind::Refusal)
            && !self.was_accepted(step, program, &diagnosis.input)?
        {
            return Ok(Err(Dismissal::Unsupported { step, message: refusal.message.clone() }));
        }
        Ok(case
            .check_shape()
            .map(|()| case)
            .map_err(|rejection| Dismissal::Because(rejection.to_string())))
    }

    /// Whether the baseline gets right what `step` refuses, or without a baseline, whether an earlier build does.
    pub fn was_accepted(&self, step: usize, program: &Program, input: &[Literal]) -> Result<bool> {
        if self.baseline.is_some() {
            return Ok(self
                .are_regressions(&[&Case { program: program.clone(), input: input.into() }])?[0]);
        }
        let is_right = |earlier: &Pipeline| {
            Ok(earlier.can_carry(program)
                && self.bench.judge_one(earlier, program, &Inputs::single(input))?.1.is_clean())
        };
        Ok(self.pipeline.last_good(step, program, self.toolchains, is_right)?.is_some())
    }

    /// For each case, whether the baseline gets it right, or there is none.
    pub(super) fn are_regressions(&self, cases: &[&Case]) -> Result<Vec<bool>> {
        let Some(baseline) = self.baseline else { return Ok(vec![true; cases.len()]) };
        let inputs_of = |at: usize| final_inputs(&cases[at].program, &cases[at].input);
        let batch =
            Batch::written(self.pipeline, cases.iter().map(|case| &case.program)).on(&inputs_of);
        baseline.is_right_on(&batch, self.toolchains, self.bench)
    }
}
