//! Comparison rounds. A worker generates a batch, every kind of device runs it, and the results are
//! judged and compared here.

use std::{collections::BTreeSet, time::Duration};

use canonball_findings::{Answer, Cell, DeviceResults, Ruled, Specimen, Table, portability_entry};
use canonball_oracle::Verdict;
use canonball_route::{Binary, Release, Route, Step, Tool};
use itertools::Itertools;
use sqlx::{PgConnection, PgPool};
use tokio::task::spawn_blocking;
use uuid::Uuid;

use super::{Result, require};
use crate::store::{
    DeviceResult, DeviceRun, Disagreement, JobKind, NewJob, StoredTask, cells, jobs, rounds,
    workers,
};

const MAX_SPECIMENS: usize = 256;
/// Each sample shows a different mix of verdicts and freedoms.
const SAMPLES_PER_PROGRAM: usize = 3;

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

pub(crate) async fn start(db: &mut PgConnection) -> sqlx::Result<i64> {
    let round = rounds::insert(db).await?;
    let task = StoredTask::Draw { seed: Uuid::new_v4().as_fields().0 };
    let draw = job(round, JobKind::Draw, "its programs".into(), Vec::new(), task);
    jobs::insert(db, &[draw]).await.map(|_| round)
}

/// A round needs at least two kinds of device.
pub(crate) async fn start_if_due(pool: &PgPool, interval: Duration) -> sqlx::Result<()> {
    let mut transaction = pool.begin().await?;
    if rounds::is_due(&mut transaction, interval).await?
        && workers::available_executors(&mut transaction).await?.len() > 1
    {
        start(&mut transaction).await?;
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
        let (route, needs) = match executor.api() {
            Some(_) => (
                bare.pinned(0, &device).with_stages(vec![Step::new(Tool::Emit, &[])]),
                vec![subject.clone()],
            ),
            None => (bare, vec![subject.clone(), Binary::Llc.to_string(), Binary::Cc.to_string()]),
        };
        Some(job(round, JobKind::Compare, subject, needs, StoredTask::Compare { device, route }))
    };
    let all = workers::available_executors(db).await?.into_iter().filter_map(compare).collect_vec();
    Ok(jobs::insert(db, &all).await.map(drop)?)
}

pub(crate) async fn record(
    db: &mut PgConnection,
    round: i64,
    device: &Release,
    route: &Route,
    readings: Vec<Option<DeviceResults>>,
) -> Result<()> {
    let specimens = rounds::specimens(&mut *db, round).await?;
    require(
        specimens.len() == readings.len(),
        "the round must be open, and the result must have one entry for each of its programs",
    )?;
    let judge = |(specimen, reading): (Specimen, Option<DeviceResults>)| {
        reading.map_or(Ok(Vec::new()), |reading| specimen.judge(&reading))
    };
    let pairs = specimens.into_iter().zip(readings);
    let results = spawn_blocking(move || pairs.map(judge).try_collect()).await??;
    let run = DeviceRun { device: device.to_string(), route: route.to_string(), results };
    Ok(rounds::add_run(db, round, &run).await?)
}

pub(crate) async fn close_finished(pool: &PgPool) -> sqlx::Result<()> {
    let mut transaction = pool.begin().await?;
    if let Some(round) = rounds::lock_finished(&mut transaction).await? {
        jobs::give_up_round(&mut transaction, round).await?;
        let specimens = rounds::specimens(&mut *transaction, round).await?;
        let all = rounds::runs(&mut transaction, round).await?;
        let comparison = Comparison::of(&specimens, &all);
        for cell in comparison.cells.iter().sorted_by_key(|cell| (&cell.column, &cell.row)) {
            cells::insert(&mut transaction, cell).await?;
        }
        let devices = all.into_iter().map(|run| run.device).collect_vec();
        let totals = [comparison.compared, comparison.disagreed];
        rounds::close(&mut transaction, round, &devices, totals, &comparison.samples).await?;
    }
    transaction.commit().await
}

#[derive(Default)]
struct Comparison {
    /// Pairs of a program and an input that several devices ran, and those on which their bits differ.
    compared: i32,
    disagreed: i32,
    samples: Vec<Disagreement>,
    cells: Vec<Cell>,
}

impl Comparison {
    fn of(specimens: &[Specimen], all: &[DeviceRun]) -> Self {
        let mut comparison = Self::default();
        for (number, specimen) in specimens.iter().enumerate() {
            let Ok((program, inputs)) = specimen.read() else { continue };
            let mut kinds = BTreeSet::new();
            for (row, input) in inputs.iter().enumerate() {
                let results: Vec<(&DeviceRun, &Ruled)> = all
                    .iter()
                    .filter_map(|run| Some((run, run.results.get(number)?.get(row)?)))
                    .collect();
                comparison.compared += i32::from(results.len() > 1);
                if results.iter().map(|(_, ruled)| &ruled.bits).all_equal() {
                    continue;
                }
                comparison.disagreed += 1;
                let kind = results
                    .iter()
                    .map(|(_, ruled)| (ruled.verdict, ruled.freedoms.clone()))
                    .collect_vec();
                if kinds.len() == SAMPLES_PER_PROGRAM || !kinds.insert(kind) {
                    continue;
                }
                for (DeviceRun { route, .. }, Ruled { bits, freedoms, .. }) in
                    results.iter().filter(|(_, ruled)| ruled.verdict == Verdict::Legal)
                {
                    let entry = portability_entry(&program, input, bits, freedoms);
                    comparison.cells.extend(entry.map(|(row, text)| Cell {
                        table: Table::Portability,
                        row,
                        column: route.clone(),
                        verdict: Answer::Judged(Verdict::Legal),
                        text,
                        command: Table::Portability.command(route),
                        program: Some(specimen.program.clone()),
                    }));
                }
                let result = |&(run, ruled): &(&DeviceRun, &Ruled)| DeviceResult {
                    device: run.device.clone(),
                    ruled: ruled.clone(),
                };
                comparison.samples.push(Disagreement {
                    expression: program.expression(),
                    program: specimen.program.clone(),
                    input: specimen.inputs[row].clone(),
                    results: results.iter().map(result).collect(),
                });
            }
        }
        comparison
    }
}
