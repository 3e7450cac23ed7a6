//! Runs a confirmed case again, on whichever build, and says what has become of it.

use anyhow::Result;
use canonball_findings::{ConfirmedCase, Depth, Diagnosis, Failure, FailureKind, Status, judge};
use canonball_inputs::inputs_for;
use canonball_oracle::Inputs;
use canonball_report::summary;
use canonball_route::Route;
use itertools::Itertools;

use crate::{Pipeline, Start, Toolchains, Workbench};

/// Tried once the recorded input is right, since a fix can be partial.
const OTHER_ROWS: usize = 1024;

/// `route` is the case's own but for versions and devices. The rules stay those that it broke.
pub fn retest(
    case: &ConfirmedCase,
    route: &Route,
    toolchains: &Toolchains,
    bench: &Workbench,
) -> Result<Status> {
    let ConfirmedCase { program, diagnosis: before, .. } = case;
    let start = Start::under(case.contracts.source).worded(&case.wording, program);
    let pipeline = &match Pipeline::unchecked(route, &start, toolchains) {
        Ok(pipeline) => pipeline,
        Err(cause) => return Ok(Status::not_applicable(cause)),
    };
    if !pipeline.knows(program) || !pipeline.can_carry(program) {
        let obstacle = pipeline.obstacle(program);
        return Ok(Status::not_applicable(
            obstacle.as_deref().unwrap_or("it lacks an operation or a mode of the program"),
        ));
    }
    let (sub_batch, judgement) =
        bench.judge_one(pipeline, program, &Inputs::single(&before.input))?;
    let runs_away = |diagnosis: &Diagnosis| diagnosis.failure().is_some_and(Failure::is_runaway);
    let is_same = |now: &Diagnosis| {
        now.culprit.step == before.culprit.step
            && (now.verdict() == before.verdict() || runs_away(now) && runs_away(before))
    };
    let described = |now| summary(&pipeline.route, program, now);
    match (judgement.diagnoses.first(), &sub_batch.failure, &judgement.skipped) {
        _ if judgement.diagnoses.iter().any(is_same) => return Ok(Status::Failing),
        (_, Some((_, Failure { kind: FailureKind::Refusal, message, .. })), _) => {
            return Ok(Status::not_applicable(message));
        }
        (Some(now), ..) => return Ok(Status::changed(described(now))),
        (None, _, Some(reason)) if judgement.evaluations == 0 => {
            return Ok(Status::not_applicable(reason));
        }
        (None, _, Some(reason)) => return Ok(Status::changed(reason)),
        (None, _, None) => {}
    }
    let runs = bench.runs(pipeline, &sub_batch);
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
