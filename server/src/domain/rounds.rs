//! Comparison rounds. A worker generates a batch, every kind of device runs it, and the results are
//! judged here as they come. Each forbidden one is queued to be reduced.

use std::{collections::HashMap, time::Duration};

use canonball_findings::{DeviceResults, Specimen};
use canonball_route::{Binary, Executor, Release, Route, Step, Tool};
use itertools::Itertools;
use serde::Serialize;
use sqlx::{PgConnection, PgPool};
use tokio::task::spawn_blocking;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    Error, Result,
    comparison::{Comparison, Forbidden, program_of},
    require,
};
use crate::store::{
    DeviceRun, Disagreement, JobKind, JobRecord, NewJob, Round, StoredTask, cells, job_records,
    jobs, rounds, workers,
};

const MAX_SPECIMENS: usize = 256;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct RoundDetail {
    #[serde(flatten)]
    pub(crate) round: Round,
    /// Those with a forbidden result come first.
    pub(crate) samples: Vec<Disagreement>,
    /// One generates the programs, and one for each device runs them. The rest reduce forbidden results.
    pub(crate) jobs: Vec<JobRecord>,
}

fn job(round: i64, kind: JobKind, subject: String, needs: Vec<String>, task: StoredTask) -> NewJob {
    NewJob {
        kind,
        key: format!("round {round}: {subject}"),
        needs,
        route: subject,
        origin: None,
        finding: None,
        round: Some(round),
        task,
    }
}

/// What a worker must have to run programs on the `device`.
fn needs(device: &str, executor: Executor) -> Vec<String> {
    let compilers = [Binary::Llc, Binary::Cc].into_iter().filter(|_| executor == Executor::Cpu);
    [device.to_owned()].into_iter().chain(compilers.map(|tool| tool.to_string())).collect()
}

fn reduction_key(round: i64, device: &str, program: usize) -> String {
    format!("round {round}: {device}: program {program}")
}

async fn present_devices(db: &mut PgConnection) -> sqlx::Result<Vec<String>> {
    Ok(workers::available_executors(db).await?.iter().map(Release::to_string).collect())
}

async fn open(db: &mut PgConnection, devices: &[String]) -> sqlx::Result<i64> {
    let round = rounds::insert(db, devices).await?;
    let task = StoredTask::Draw { seed: Uuid::new_v4().as_fields().0 };
    let draw = job(round, JobKind::Draw, "its programs".into(), Vec::new(), task);
    jobs::insert(db, &[draw]).await.map(|_| round)
}

pub(crate) async fn start(pool: &PgPool) -> Result<i64> {
    let mut transaction = pool.begin().await?;
    let devices = present_devices(&mut transaction).await?;
    if devices.is_empty() {
        return Err(Error::Conflict("no worker with a device is present".into()));
    }
    let round = open(&mut transaction, &devices).await?;
    transaction.commit().await?;
    Ok(round)
}

/// By itself, a round starts only for at least two kinds of device.
pub(crate) async fn start_if_due(pool: &PgPool, interval: Duration) -> sqlx::Result<()> {
    let mut transaction = pool.begin().await?;
    let devices = present_devices(&mut transaction).await?;
    if devices.len() > 1 && rounds::is_due(&mut transaction, interval, &devices).await? {
        open(&mut transaction, &devices).await?;
    }
    transaction.commit().await
}

pub(crate) async fn distribute(
    db: &mut PgConnection,
    round: i64,
    specimens: Vec<Specimen>,
) -> Result<()> {
    require(specimens.len() <= MAX_SPECIMENS, "a round has at most 256 programs")?;
    specimens.iter().try_for_each(|specimen| specimen.read().map(drop))?;
    rounds::set_specimens(db, round, &specimens).await?;
    let compare = |device: Release| {
        let Tool::Executor(executor) = device.subject.tool else { return None };
        let (subject, bare) = (device.to_string(), Route::new(Vec::new(), executor));
        let route = match executor.api() {
            Some(_) => bare.pinned(0, &device).with_stages(vec![Step::new(Tool::Emit, &[])]),
            None => bare,
        };
        let needs = needs(&subject, executor);
        Some(job(round, JobKind::Compare, subject, needs, StoredTask::Compare { device, route }))
    };
    let all = workers::available_executors(db).await?.into_iter().filter_map(compare).collect_vec();
    Ok(jobs::insert(db, &all).await.map(drop)?)
}

/// Also after the round has ended, as when an operator retries a device that failed.
pub(crate) async fn record(
    db: &mut PgConnection,
    round: i64,
    device: &Release,
    route: Route,
    readings: Vec<Option<DeviceResults>>,
) -> Result<()> {
    let specimens = rounds::specimens(&mut *db, round).await?;
    require(!specimens.is_empty(), "the round's programs are no longer kept")?;
    require(
        specimens.len() == readings.len(),
        "the result must have one entry for each program of the round",
    )?;
    let contract = readings.iter().flatten().find_map(|reading| reading.contract);
    let judge_all = move || {
        let judge = |(specimen, reading): (&Specimen, Option<DeviceResults>)| {
            reading.map_or(Ok(Vec::new()), |reading| specimen.judge(&reading))
        };
        let results: Result<Vec<_>, _> = specimens.iter().zip(readings).map(judge).collect();
        results.map(|results| (specimens, results))
    };
    let (specimens, results) = spawn_blocking(judge_all).await??;
    let run = DeviceRun { device: device.to_string(), route, contract, results };
    rounds::add_run(db, round, &run).await?;
    compare(db, round, specimens).await
}

/// Brings the round's figures, samples, cells and reductions up to date with its runs.
async fn compare(db: &mut PgConnection, round: i64, specimens: Vec<Specimen>) -> Result<()> {
    let runs = rounds::runs(db, round).await?;
    let comparison = spawn_blocking(move || Comparison::of(round, &specimens, &runs)).await?;
    let reduction = |Forbidden { device, program, instructions, divergence }| {
        let (route, needs) =
            (divergence.route.to_string(), needs(&device, divergence.route.executor()));
        let task = StoredTask::Minimize { divergence: divergence.into(), instructions };
        NewJob {
            key: reduction_key(round, &device, program),
            ..job(round, JobKind::Minimize, route, needs, task)
        }
    };
    jobs::insert(db, &comparison.forbidden.into_iter().map(reduction).collect_vec()).await?;
    for cell in comparison.cells.iter().sorted_by_key(|cell| (&cell.column, &cell.row)) {
        cells::insert(db, cell).await?;
    }
    Ok(rounds::summarize(db, &comparison.round, &comparison.samples).await?)
}

pub(crate) async fn close_finished(pool: &PgPool) -> Result<()> {
    let mut transaction = pool.begin().await?;
    if let Some(round) = rounds::end_finished(&mut transaction).await? {
        jobs::give_up_round(&mut transaction, round).await?;
        // Release 0.1 stored a run without comparing it.
        let specimens = rounds::specimens(&mut *transaction, round).await?;
        compare(&mut transaction, round, specimens).await?;
    }
    Ok(transaction.commit().await?)
}

pub(crate) async fn detail(pool: &PgPool, id: i64) -> Result<RoundDetail> {
    let found = rounds::get(pool, id).await?;
    let (round, mut samples) =
        found.ok_or_else(|| Error::NotFound(format!("there is no comparison {id}")))?;
    let jobs = job_records::of_round(pool, id).await?;
    let by_key: HashMap<_, _> = jobs.iter().map(|job| (&job.key, job)).collect();
    for sample in &mut samples {
        let program = program_of(sample);
        for result in sample.results.iter_mut().filter(|result| result.ruled.verdict.is_fileable())
        {
            let job = by_key.get(&reduction_key(id, &result.device, program));
            (result.job, result.finding) = (job.map(|job| job.id), job.and_then(|job| job.finding));
        }
    }
    Ok(RoundDetail { round, samples, jobs })
}
