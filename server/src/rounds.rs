//! Comparison rounds. A worker draws a batch, every kind of device runs it, and the results are
//! judged here and joined.

use std::{collections::BTreeSet, time::Duration};

use canonball_findings::{
    Answer, Cell, Reading, Release, Route, Ruled, Specimen, Step, Table, portability_entry,
};
use canonball_oracle::Verdict;
use itertools::Itertools;
use sqlx::{PgConnection, PgPool};
use tokio::task::spawn_blocking;
use uuid::Uuid;

use crate::{
    store::{
        cells,
        jobs::{self, Kind, NewJob, Work},
        rounds::{self, DeviceResult, Disagreement, Judged},
        workers,
    },
    web::{Error, Result},
};

const MAX_SPECIMENS: usize = 256;
/// Each shows another mix of verdicts and freedoms.
const SAMPLES_PER_PROGRAM: usize = 3;

fn job(round: i64, kind: Kind, subject: String, needs: Vec<String>, task: Work) -> NewJob {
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

pub(crate) async fn start(connection: &mut PgConnection) -> sqlx::Result<i64> {
    let round = rounds::insert(connection).await?;
    let draw = job(
        round,
        Kind::Draw,
        "its programs".into(),
        Vec::new(),
        Work::Draw { seed: Uuid::new_v4().as_fields().0 },
    );
    jobs::insert(connection, &[draw]).await.map(|_| round)
}

/// One device has nothing to be compared with.
pub(crate) async fn start_if_due(pool: &PgPool, interval: Duration) -> sqlx::Result<()> {
    let mut transaction = pool.begin().await?;
    if rounds::is_due(&mut transaction, interval).await?
        && workers::executors_at_hand(&mut transaction).await?.len() > 1
    {
        start(&mut transaction).await?;
    }
    transaction.commit().await
}

pub(crate) async fn distribute(
    connection: &mut PgConnection,
    round: i64,
    specimens: Vec<Specimen>,
) -> Result<()> {
    Error::unless(specimens.len() <= MAX_SPECIMENS, "a round has at most 256 programs")?;
    specimens.iter().try_for_each(|specimen| specimen.read().map(drop))?;
    rounds::set_specimens(connection, round, &specimens).await?;
    let compare = |device: Release| {
        let mut executor =
            Step { tool: device.tool().to_owned(), version: None, flags: Vec::new() };
        let mut needs = vec![device.to_string()];
        let mut stages = Vec::new();
        if device.device().is_some() {
            stages.push(Step { tool: "emit".into(), ..executor.clone() });
            device.pin(&mut executor);
        } else {
            needs.extend(["llc".into(), "cc".into()]);
        }
        job(
            round,
            Kind::Compare,
            device.to_string(),
            needs,
            Work::Compare { device, route: Route { stages, executor } },
        )
    };
    let all = workers::executors_at_hand(connection).await?.into_iter().map(compare).collect_vec();
    Ok(jobs::insert(connection, &all).await.map(drop)?)
}

pub(crate) async fn record(
    connection: &mut PgConnection,
    round: i64,
    device: &Release,
    route: &Route,
    readings: Vec<Option<Reading>>,
) -> Result<()> {
    let specimens = rounds::specimens(&mut *connection, round).await?;
    Error::unless(
        specimens.len() == readings.len(),
        "there is one reading for each program of a round that is open",
    )?;
    let judge = move || {
        let pairs = specimens.iter().zip(readings);
        pairs
            .map(|(specimen, reading)| {
                reading.map_or(Ok(Vec::new()), |reading| specimen.judge(&reading))
            })
            .try_collect()
    };
    let results = spawn_blocking(judge).await.map_err(Error::internal)??;
    Ok(rounds::add(
        connection,
        round,
        &Judged { device: device.to_string(), route: route.to_string(), results },
    )
    .await?)
}

pub(crate) async fn close_finished(pool: &PgPool) -> sqlx::Result<()> {
    let mut transaction = pool.begin().await?;
    if let Some(round) = rounds::lock_finished(&mut transaction).await? {
        jobs::give_up_round(&mut transaction, round).await?;
        let (specimens, all) = (
            rounds::specimens(&mut *transaction, round).await?,
            rounds::judged(&mut transaction, round).await?,
        );
        let joined = Joined::of(&specimens, &all);
        for cell in joined.cells.iter().sorted_by_key(|cell| (&cell.column, &cell.row)) {
            cells::insert(&mut transaction, cell).await?;
        }
        let devices = all.into_iter().map(|judged| judged.device).collect_vec();
        rounds::close(
            &mut transaction,
            round,
            &devices,
            [joined.compared, joined.disagreed],
            &joined.samples,
        )
        .await?;
    }
    transaction.commit().await
}

#[derive(Default)]
struct Joined {
    /// Pairs of a program and an input that several devices ran, and those on which their bits differ.
    compared: i32,
    disagreed: i32,
    samples: Vec<Disagreement>,
    cells: Vec<Cell>,
}

impl Joined {
    fn of(specimens: &[Specimen], all: &[Judged]) -> Self {
        let mut joined = Self::default();
        for (number, specimen) in specimens.iter().enumerate() {
            let Ok((program, inputs)) = specimen.read() else { continue };
            let mut kinds = BTreeSet::new();
            for (row, input) in inputs.iter().enumerate() {
                let results: Vec<(&Judged, &Ruled)> = all
                    .iter()
                    .filter_map(|judged| Some((judged, judged.results.get(number)?.get(row)?)))
                    .collect();
                joined.compared += i32::from(results.len() > 1);
                if results.iter().map(|(_, ruled)| &ruled.bits).all_equal() {
                    continue;
                }
                joined.disagreed += 1;
                let kind = results
                    .iter()
                    .map(|(_, ruled)| (ruled.verdict, ruled.freedoms.clone()))
                    .collect_vec();
                if kinds.len() == SAMPLES_PER_PROGRAM || !kinds.insert(kind) {
                    continue;
                }
                for (Judged { route, .. }, Ruled { bits, freedoms, .. }) in
                    results.iter().filter(|(_, ruled)| ruled.verdict == Verdict::Legal)
                {
                    joined.cells.extend(portability_entry(&program, input, bits, freedoms).map(
                        |(row, text)| Cell {
                            table: Table::Portability,
                            row,
                            column: route.clone(),
                            verdict: Answer::Judged(Verdict::Legal),
                            text,
                            command: Table::Portability.command(route),
                            program: Some(specimen.program.clone()),
                        },
                    ));
                }
                let result = |&(judged, ruled): &(&Judged, &Ruled)| DeviceResult {
                    device: judged.device.clone(),
                    ruled: ruled.clone(),
                };
                joined.samples.push(Disagreement {
                    expression: program.expression(),
                    program: specimen.program.clone(),
                    input: specimen.inputs[row].clone(),
                    results: results.iter().map(result).collect(),
                });
            }
        }
        joined
    }
}
