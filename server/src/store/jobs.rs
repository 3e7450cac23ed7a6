//! The queue. A remote worker cannot hold a row lock, so it holds a lease that expires, and a token
//! that stops counting once the job has gone to another.

use std::time::Duration;

use canonball_findings::{Divergence, Release, Route, Table};
use canonball_protocol::{Claim, Lease};
use chrono::{DateTime, Utc};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sqlx::{FromRow, PgConnection, PgPool, Result, types::Json};
use utoipa::ToSchema;
use uuid::Uuid;

/// A job that has been claimed this often without ending is parked.
const MAX_ATTEMPTS: i32 = 3;
/// Bounds what a worker that fits none of a long queue costs. Routes that are fuzzed are not held up by it.
const MOST_SEARCHED: i64 = 20_000;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Minimize,
    Confirm,
    Date,
    Retest,
    Matrix,
    Draw,
    Compare,
}

/// A task as it is stored. The evidence and the specimens stay with their finding and their round.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Work {
    Minimize { divergence: Box<Divergence>, instructions: usize },
    Retest { route: Route, release: Option<Release> },
    Matrix { table: Table },
    Draw { seed: u32 },
    Compare { device: Release, route: Route },
}

/// `migrations/0003_fleet.sql` explains the fields.
#[derive(Serialize)]
pub(crate) struct NewJob {
    pub(crate) kind: Kind,
    pub(crate) key: String,
    pub(crate) task: Work,
    pub(crate) needs: Vec<String>,
    pub(crate) route: String,
    pub(crate) origin: Option<String>,
    pub(crate) finding: Option<i64>,
    pub(crate) round: Option<i64>,
}

/// Gives the number that were new.
pub(crate) async fn insert(connection: &mut PgConnection, jobs: &[NewJob]) -> Result<u64> {
    if jobs.is_empty() {
        return Ok(0);
    }
    let query = sqlx::query(
        "INSERT INTO jobs (kind, key, task, needs, route, origin, finding, round)
         SELECT * FROM jsonb_to_recordset($1)
             AS new (kind text, key text, task jsonb, needs text[], route text, origin text, finding bigint, round bigint)
         ON CONFLICT DO NOTHING",
    );
    // Two who queue the same work would deadlock if they took its keys in different orders.
    let jobs = jobs.iter().sorted_by_key(|job| &job.key).collect_vec();
    Ok(query.bind(Json(jobs)).execute(connection).await?.rows_affected())
}

#[derive(FromRow)]
pub(crate) struct Leased {
    pub(crate) id: i64,
    pub(crate) token: Uuid,
    pub(crate) task: Json<Work>,
    pub(crate) finding: Option<i64>,
    pub(crate) round: Option<i64>,
}

/// Completes a query that has chosen the jobs that are `due`.
macro_rules! leasing {
    ($due:literal) => {
        concat!(
            "WITH claimant AS (SELECT profile->>'name' AS name, abilities FROM workers WHERE id = $1), due AS (", $due, "), parked AS (
                 UPDATE jobs SET state = 'parked', ended = now(), token = NULL, remark = 'its worker fell silent'
                 FROM due WHERE jobs.id = due.id AND due.attempts >= $3
             )
             UPDATE jobs SET attempts = jobs.attempts + 1, token = gen_random_uuid(), worker = claimant.name, available = now() + $4
             FROM due, claimant WHERE jobs.id = due.id AND due.attempts < $3
             RETURNING jobs.id, token, task, finding, round"
        )
    };
}

/// Unless it `may_end_leases`, it leaves the jobs whose leases have run out.
pub(crate) async fn claim(
    pool: &PgPool,
    claim: &Claim,
    lease: Duration,
    may_end_leases: bool,
) -> Result<Vec<Leased>> {
    const OF_ROUTE: &str = leasing!(
        "SELECT id, attempts FROM jobs
         WHERE state = 'open' AND kind = 'minimize' AND hashtext(route) = hashtext($6) AND route = $6
           AND available <= now() AND (token IS NULL OR $5)
         ORDER BY id LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED"
    );
    // For the time of a lease, a divergence is left to those who fuzz its route, since they learn from it.
    const OF_ANY_KIND: &str = leasing!(
        "SELECT id, attempts FROM jobs, claimant
         WHERE id IN (SELECT id FROM jobs WHERE state = 'open' ORDER BY kind = 'minimize', id LIMIT $6)
           AND state = 'open' AND needs <@ abilities AND available <= now() AND (token IS NULL OR $5)
           AND (kind <> 'minimize' OR created < now() - $4) AND (kind <> 'confirm' OR origin <> name)
         ORDER BY kind = 'minimize', id LIMIT $2 FOR NO KEY UPDATE OF jobs SKIP LOCKED"
    );
    let query = sqlx::query_as(if claim.route.is_some() { OF_ROUTE } else { OF_ANY_KIND });
    let query = query
        .bind(claim.worker)
        .bind(claim.limit as i64)
        .bind(MAX_ATTEMPTS)
        .bind(lease)
        .bind(may_end_leases);
    match &claim.route {
        Some(route) => query.bind(route.to_string()).fetch_all(pool).await,
        None => query.bind(MOST_SEARCHED).fetch_all(pool).await,
    }
}

/// One that is locked is being completed, and needs no more time.
pub(crate) async fn extend(pool: &PgPool, leases: &[Lease], lease: Duration) -> Result<()> {
    if leases.is_empty() {
        return Ok(());
    }
    let query = sqlx::query(
        "UPDATE jobs SET available = now() + $2 WHERE id IN (
             SELECT id FROM jobs JOIN jsonb_to_recordset($1) AS held (job bigint, token uuid) ON id = job AND jobs.token = held.token
             WHERE state = 'open' FOR NO KEY UPDATE OF jobs SKIP LOCKED)",
    );
    query.bind(Json(leases)).bind(lease).execute(pool).await.map(drop)
}

#[derive(FromRow)]
pub(crate) struct Held {
    pub(crate) has_ended: bool,
    pub(crate) task: Option<Json<Work>>,
    pub(crate) finding: Option<i64>,
    pub(crate) round: Option<i64>,
    pub(crate) created: DateTime<Utc>,
    pub(crate) origin: Option<String>,
    pub(crate) worker: String,
}

/// Locks the job, if `lease` is the last that was given for it.
pub(crate) async fn lock(connection: &mut PgConnection, lease: Lease) -> Result<Option<Held>> {
    let query = sqlx::query_as(
        "SELECT *, state <> 'open' AS has_ended FROM jobs WHERE id = $1 AND token = $2 FOR NO KEY UPDATE",
    );
    query.bind(lease.job).bind(lease.token).fetch_optional(connection).await
}

pub(crate) async fn finish(
    connection: &mut PgConnection,
    job: i64,
    finding: Option<i64>,
) -> Result<()> {
    let query = sqlx::query(
        "UPDATE jobs SET state = 'done', ended = now(), task = NULL, remark = NULL, finding = $2 WHERE id = $1",
    );
    query.bind(job).bind(finding).execute(connection).await.map(drop)
}

fn remark(text: &str) -> String {
    format!("{text:.1000}").replace(char::is_control, " ")
}

pub(crate) async fn dismiss(connection: &mut PgConnection, job: i64, reason: &str) -> Result<()> {
    let query = sqlx::query(
        "UPDATE jobs SET state = 'dismissed', ended = now(), task = NULL, remark = $2 WHERE id = $1",
    );
    query.bind(job).bind(remark(reason)).execute(connection).await.map(drop)
}

/// Ends the lease, and parks the job if that was its last attempt.
pub(crate) async fn fail(connection: &mut PgConnection, job: i64, error: &str) -> Result<()> {
    let query = sqlx::query(
        "UPDATE jobs SET available = now(), token = NULL, remark = $2,
             state = CASE WHEN attempts >= $3 THEN 'parked' ELSE state END, ended = CASE WHEN attempts >= $3 THEN now() END
         WHERE id = $1",
    );
    query.bind(job).bind(remark(error)).bind(MAX_ATTEMPTS).execute(connection).await.map(drop)
}

/// Ends the lease, and takes the attempt back.
pub(crate) async fn release(connection: &mut PgConnection, job: i64) -> Result<()> {
    let query = sqlx::query(
        "UPDATE jobs SET available = now(), token = NULL, attempts = attempts - 1 WHERE id = $1",
    );
    query.bind(job).execute(connection).await.map(drop)
}

pub(crate) async fn give_up_round(connection: &mut PgConnection, round: i64) -> Result<()> {
    let query = sqlx::query(
        "UPDATE jobs SET state = 'dismissed', ended = now(), task = NULL, token = NULL, remark = 'its round ended without it'
         WHERE round = $1 AND state = 'open'",
    );
    query.bind(round).execute(connection).await.map(drop)
}

/// Says whether it was parked.
pub(crate) async fn retry(pool: &PgPool, job: i64) -> Result<bool> {
    let query = sqlx::query(
        "UPDATE jobs SET state = 'open', ended = NULL, attempts = 0, available = now() WHERE id = $1 AND state = 'parked'",
    );
    Ok(query.bind(job).execute(pool).await?.rows_affected() > 0)
}

/// Those that are open, counted up to `most`, and those that are parked.
pub(crate) async fn count(pool: &PgPool, most: u32) -> Result<(i64, i64)> {
    let query = sqlx::query_as(
        "SELECT (SELECT count(*) FROM (SELECT FROM jobs WHERE state = 'open' ORDER BY kind = 'minimize', id LIMIT $1) open),
                (SELECT count(*) FROM jobs WHERE state = 'parked')",
    );
    query.bind(i64::from(most)).fetch_one(pool).await
}

#[derive(Serialize, FromRow, ToSchema)]
pub(crate) struct JobRecord {
    pub(crate) id: i64,
    /// `minimize`, `confirm`, `date`, `retest`, `matrix`, `draw` or `compare`.
    pub(crate) kind: String,
    /// `open`, `done`, `dismissed` or `parked`.
    pub(crate) state: String,
    pub(crate) route: String,
    /// What a worker must have to take it.
    pub(crate) needs: Vec<String>,
    pub(crate) attempts: i32,
    /// The last that held it.
    pub(crate) worker: Option<String>,
    /// Why it was dismissed, or why its last attempt failed.
    pub(crate) remark: Option<String>,
    pub(crate) finding: Option<i64>,
    pub(crate) round: Option<i64>,
    pub(crate) created: DateTime<Utc>,
    pub(crate) ended: Option<DateTime<Utc>>,
}

/// The newest first.
pub(crate) async fn page(
    pool: &PgPool,
    state: Option<String>,
    before: Option<i64>,
    most: i64,
) -> Result<Vec<JobRecord>> {
    let query = sqlx::query_as(
        "SELECT id, kind, state, route, needs, attempts, worker, remark, finding, round, created, ended FROM jobs
         WHERE ($1::text IS NULL OR state = $1) AND id < $2 ORDER BY id DESC LIMIT $3",
    );
    query.bind(state).bind(before.unwrap_or(i64::MAX)).bind(most).fetch_all(pool).await
}
