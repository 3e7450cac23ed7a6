//! Runs a confirmed case again, on whichever build, and says what has become of it.

use anyhow::Result;
use canonball_findings::{
    ConfirmedCase, Depth, Diagnosis, Failure, FailureKind, FollowUp, Judgement, Status, Written,
    instructions, judge,
};
use canonball_formats::Format;
use canonball_inputs::inputs_for;
use canonball_oracle::Inputs;
use canonball_report::summary;
use canonball_route::Route;
use itertools::Itertools;

use crate::{Pipeline, Start, SubBatch, Toolchains, Workbench};

/// Tried once the recorded input is right, since a fix can be partial.
const OTHER_ROWS: usize = 1024;

pub struct Trial {
    pub status: Status,
    /// `None` if the build could not be given the program.
    pub(crate) run: Option<(Pipeline, SubBatch)>,
}

impl Trial {
    /// `route` is the case's own but for versions and devices. The rules stay those that it broke.
    pub fn new(
        case: &ConfirmedCase,
        route: &Route,
        toolchains: &Toolchains,
        bench: &Workbench,
    ) -> Result<Self> {
        let ConfirmedCase { program, diagnosis, .. } = case;
        let not_run = |cause: String| Ok(Self { status: Status::not_applicable(cause), run: None });
        let start = Start::under(case.contracts.source).worded(&case.wording, program);
        let pipeline = match Pipeline::unchecked(route, &start, toolchains) {
            Ok(pipeline) => pipeline,
            Err(cause) => return not_run(cause.to_string()),
        };
        if !pipeline.knows(program) || !pipeline.can_carry(program) {
            let usual = || "it lacks an operation or a mode of the program".into();
            return not_run(pipeline.obstacle(program).unwrap_or_else(usual));
        }
        let (sub_batch, judgement) =
            bench.judge_one(&pipeline, program, &Inputs::single(&diagnosis.input))?;
        let status = match on_the_witness(case, &pipeline.route, &sub_batch, &judgement) {
            Status::Good => on_other_inputs(case, &pipeline, &sub_batch, bench)?,
            status => status,
        };
        Ok(Self { status, run: Some((pipeline, sub_batch)) })
    }

    /// Adds what the last blamed tool wrote, if that can be read and is either right or wrong as the case is.
    pub fn add_written(
        &self,
        case: &ConfirmedCase,
        bench: &Workbench,
        follow_up: &mut FollowUp,
    ) -> Result<()> {
        let (Some((pipeline, sub_batch)), Some(step), Some(_), None) = (
            &self.run,
            case.diagnosis.blamed_steps().last(),
            case.diagnosis.wrong_bits(),
            self.status.detail(),
        ) else {
            return Ok(());
        };
        let Some(output) = sub_batch.artifacts().nth(step + 1) else { return Ok(()) };
        let listing = match output.format() {
            Format::Object => bench.assembly_of(pipeline, sub_batch, step)?,
            _ => output.listing(),
        };
        if let Some(listing) = listing {
            let code = instructions(&listing, output.format());
            follow_up.add_written(Written { is_right: self.status == Status::Good, code });
        }
        Ok(())
    }
}

fn on_the_witness(
    ConfirmedCase { program, diagnosis: before, .. }: &ConfirmedCase,
    route: &Route,
    sub_batch: &SubBatch,
    judgement: &Judgement,
) -> Status {
    let runs_away = |diagnosis: &Diagnosis| diagnosis.failure().is_some_and(Failure::is_runaway);
    let is_same = |now: &Diagnosis| {
        now.culprit.step == before.culprit.step
            && (now.verdict() == before.verdict() || runs_away(now) && runs_away(before))
    };
    match (judgement.diagnoses.first(), &sub_batch.failure, &judgement.skipped) {
        _ if judgement.diagnoses.iter().any(is_same) => Status::Failing,
        (_, Some((_, Failure { kind: FailureKind::Refusal, message, .. })), _) => {
            Status::not_applicable(message)
        }
        (Some(now), ..) => Status::changed(summary(route, program, now)),
        (None, _, Some(reason)) if judgement.evaluations == 0 => Status::not_applicable(reason),
        (None, _, Some(reason)) => Status::changed(reason),
        (None, _, None) => Status::Good,
    }
}

fn on_other_inputs(
    ConfirmedCase { program, .. }: &ConfirmedCase,
    pipeline: &Pipeline,
    sub_batch: &SubBatch,
    bench: &Workbench,
) -> Result<Status> {
    let runs = bench.runs(pipeline, sub_batch);
    let others =
        judge(&runs.of(0, program, || inputs_for(program, OTHER_ROWS, 0))?, Depth::Rows(8));
    Ok(others.diagnoses.first().map_or(Status::Good, |now| {
        Status::changed(format!(
            "on the input {}, {}",
            now.input.iter().join(","),
            summary(&pipeline.route, program, now)
        ))
    }))
}
