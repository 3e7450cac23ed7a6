//! From something that went wrong in a batch to a confirmed case.

use anyhow::Result;
use canonball_findings::{ConfirmedCase, Diagnosis, Fault, Impact, Outputs, Problem, Results};
use canonball_inputs::obscurity;
use canonball_oracle::Inputs;

use crate::{Batch, Flaky, Pipeline, SubBatch, Suspect, Workbench};

/// Why a divergence is no finding.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Dismissal {
    /// With the step that it was seen at.
    #[error("what went wrong is flaky: {1}")]
    Flaky(usize, Flaky),
    #[error("the tool does not support it")]
    Unsupported { step: usize, message: String },
    #[error("{0}")]
    Because(String),
}

impl Workbench {
    /// Runs a `member` of the batch with no other beside it, until it is sure to show the `fault`, or any
    /// if none is given. Of the `inputs` that do, the case has the plainest of the most severe. A plain program is known
    /// to get through the `control` route.
    pub fn confirm(
        &self,
        batch: &Batch,
        member: usize,
        inputs: Inputs,
        fault: Option<&Fault>,
        control: &Pipeline,
    ) -> Result<Result<ConfirmedCase, Dismissal>> {
        let route = &batch.pipeline.route;
        let counts = |seen: &Diagnosis| fault.is_none_or(|fault| seen.fault().is_one_with(fault));
        let (sub_batch, judgement) = self.judge_alone(batch, member, &inputs)?;
        let (program, dialect) = (batch.programs[member], batch.pipeline.contract().dialect());
        let plainest = (judgement.diagnoses.into_iter().filter(counts)).min_by_key(|seen| {
            (Impact::of(program, dialect, seen).order(), obscurity(&seen.input))
        });
        let failed_step = match fault.cloned().or_else(|| plainest.as_ref().map(Diagnosis::fault)) {
            Some(Fault::Failure { step, .. }) if !route.is_driver(step) => Some(step),
            _ => None,
        };
        let flaky = if failed_step.is_some() {
            let suspect = sub_batch.failure.as_ref().filter(|_| plainest.is_some());
            let suspects = Vec::from_iter(suspect.map(|how| Suspect::new(member, how)));
            (self.fail_every_time(batch, &suspects, control)? != [true]).then_some(Flaky::Erratic)
        } else {
            let inputs = plainest.as_ref().map_or(inputs, |seen| Inputs::single(&seen.input));
            let shows =
                || Ok(self.judge_alone(batch, member, &inputs)?.1.diagnoses.iter().any(counts));
            Flaky::measure(route, plainest.is_some(), shows)?
        };
        match flaky {
            Some(how) => Ok(Err(Dismissal::Flaky(failed_step.unwrap_or(route.stages.len()), how))),
            None => self.trace(batch, &sub_batch, plainest.expect("every run showed it")),
        }
    }

    /// Has the tools say what each of their passes did to the one program in the `sub_batch`, and judges it
    /// again with that.
    pub fn trace(
        &self,
        batch: &Batch,
        sub_batch: &SubBatch,
        Diagnosis { input, culprit, problem, .. }: Diagnosis,
    ) -> Result<Result<ConfirmedCase, Dismissal>> {
        let Pipeline { route, contracts, stages, style, start, .. } = batch.pipeline;
        let mut records = sub_batch.stages.clone();
        for ((record, stage), given) in records.iter_mut().zip(stages).zip(sub_batch.artifacts()) {
            if let Some(output) = &record.output {
                record.passes = stage.trace(given, output, &self.shell)?;
            }
        }
        let results = match problem {
            Problem::WrongBits(wrong) => Results::One { row: 0, outcome: wrong.observed },
            Problem::Failure(failure) => Results::Failed(culprit.step, failure),
        };
        let (outputs, program) = (
            Outputs::new(route, contracts, &records, &sub_batch.names),
            batch.programs[sub_batch.members[0]],
        );
        let case =
            ConfirmedCase::new(&outputs, program, &input, results, style.form, &start.wording);
        Ok(case.map_err(|rejection| Dismissal::Because(rejection.to_string())))
    }
}
