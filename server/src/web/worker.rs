//! What workers call. Each claim that they make is judged again here.

use std::net::SocketAddr;

use axum::{
    Json,
    extract::{ConnectInfo, State, rejection::JsonRejection},
    http::StatusCode,
};
use canonball_findings::{Cell, Evidence, Finding, reproducer};
use canonball_protocol::{
    Cells, Claim, Claimed, Completed, Completion, JobResult, MAX_ITEMS, Receipt, Rejected,
    Reported, Upload,
};
use tokio::task::spawn_blocking;

use super::error::{Error, Result};
use crate::{
    App,
    store::{
        cells, divergences, findings,
        jobs::{self, Held},
        notes,
    },
};

const MAX_NAME_BYTES: usize = 200;

type Body<T> = Result<Json<T>, JsonRejection>;

fn check_limits(worker: &str, items: usize) -> Result<()> {
    if worker.is_empty() || worker.len() > MAX_NAME_BYTES {
        return Err(Error::bad_request(format!(
            "a worker's name must be 1 to {MAX_NAME_BYTES} bytes"
        )));
    }
    if items > MAX_ITEMS {
        return Err(Error::bad_request(format!(
            "a request may carry or ask for at most {MAX_ITEMS} items"
        )));
    }
    Ok(())
}

pub(super) async fn upload(State(app): State<App>, body: Body<Upload>) -> Result<Json<Receipt>> {
    let Json(Upload { worker, mut divergences, mut notes }) = body?;
    check_limits(&worker, divergences.len().max(notes.len()))?;
    // Overlapping retries would deadlock if they took their keys in different orders.
    divergences.sort_by_key(|reported| reported.id);
    notes.sort();

    let verify = |reported: Reported| {
        let instructions =
            reported.divergence.verify().map(|(program, _)| program.instruction_count());
        (reported, instructions)
    };
    let verified = spawn_blocking(move || divergences.into_iter().map(verify).collect::<Vec<_>>());
    let (verified, mut rejected) = (verified.await.map_err(Error::internal)?, Vec::new());

    let mut transaction = app.pool.begin().await?;
    for (Reported { id, divergence }, instructions) in verified {
        match instructions {
            Ok(count) => {
                divergences::insert(&mut transaction, id, &worker, &divergence, count).await?
            }
            Err(rejection) => rejected.push(Rejected { id, reason: rejection.to_string() }),
        }
    }
    for note in &notes {
        notes::insert(&mut transaction, note).await?;
    }
    transaction.commit().await?;
    Ok(Json(Receipt { rejected }))
}

pub(super) async fn tabulate(State(app): State<App>, body: Body<Cells>) -> Result<Json<()>> {
    let Json(Cells { mut cells }) = body?;
    let is_plain = |cell: &Cell| {
        let limits = [
            (&cell.row, MAX_NAME_BYTES),
            (&cell.column, 2100),
            (&cell.text, 4000),
            (&cell.command, 8000),
        ];
        limits.iter().all(|(text, most)| text.len() <= *most && !text.contains(char::is_control))
    };
    if cells.len() > MAX_ITEMS || !cells.iter().all(is_plain) {
        return Err(Error::bad_request(format!(
            "a request may carry {MAX_ITEMS} cells, whose row, column, text and command are lines of at most 200, 2100, 4000 and 8000 bytes"
        )));
    }
    // Two workers would deadlock if they took their keys in different orders.
    cells
        .sort_by_cached_key(|cell| (cell.table.to_string(), cell.column.clone(), cell.row.clone()));
    let mut transaction = app.pool.begin().await?;
    for cell in &cells {
        cells::insert(&mut transaction, cell).await?;
    }
    Ok(Json(transaction.commit().await?))
}

pub(super) async fn claim(
    State(app): State<App>,
    ConnectInfo(address): ConnectInfo<SocketAddr>,
    body: Body<Claim>,
) -> Result<Json<Claimed>> {
    let Json(claim) = body?;
    check_limits(&claim.worker, claim.limit)?;
    Ok(Json(Claimed { jobs: jobs::claim(&app.pool, &claim, &address.ip().to_string()).await? }))
}

pub(super) async fn complete(
    State(app): State<App>,
    body: Body<Completion>,
) -> Result<Json<Completed>> {
    let Json(Completion { lease, result }) = body?;
    let mut transaction = app.pool.begin().await?;
    let held = jobs::lock(&mut transaction, lease).await?;
    let held =
        held.ok_or_else(|| Error::new(StatusCode::CONFLICT, "this lease is no longer the job's"))?;
    if held.has_ended {
        return Ok(Json(Completed { finding: held.finding }));
    }
    let evidence = match result {
        JobResult::Reduced { evidence } => evidence,
        JobResult::Dismissed { reason } => {
            jobs::dismiss(&mut transaction, lease.job, &format!("{reason:.1000}")).await?;
            transaction.commit().await?;
            return Ok(Json(Completed { finding: None }));
        }
    };

    let checked =
        spawn_blocking(move || check(&held, &evidence).map(|finding| (finding, evidence)));
    let (finding, evidence) = match checked.await.map_err(Error::internal)? {
        Ok(checked) => checked,
        Err(reason) => {
            jobs::release(&mut transaction, lease.job, &reason).await?;
            transaction.commit().await?;
            return Err(Error::new(StatusCode::UNPROCESSABLE_ENTITY, reason));
        }
    };
    let (id, is_new) = findings::group(&mut transaction, &finding, &evidence).await?;
    jobs::finish(&mut transaction, lease.job, id).await?;
    transaction.commit().await?;
    if is_new {
        tracing::info!("finding {id}, {}: {}", finding.verdict, finding.summary);
        app.new_finding.notify_one();
    }
    Ok(Json(Completed { finding: Some(id) }))
}

/// The finding, if `evidence` proves one, can be filed, and could have come of the job.
fn check(job: &Held, evidence: &Evidence) -> Result<Finding, String> {
    let (asked, given) = (&job.divergence.0, &evidence.divergence);
    if !given.route.is_part_of(&asked.route)
        || given.route == asked.route && given.contract != asked.contract
    {
        return Err("the result is for another route or contract than its job".into());
    }
    let finding = Finding::derive(evidence).map_err(|rejection| rejection.to_string())?;
    reproducer(&finding, evidence).map_err(|rejection| rejection.to_string())?;
    if finding.instructions > job.instructions as usize {
        return Err("the result is larger than its job's program".into());
    }
    Ok(finding)
}
