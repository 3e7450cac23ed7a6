//! The job queue. A remote worker cannot hold a row lock, so it holds a lease that expires. The lease's
//! token stops being valid once the job has gone to another worker.

use std::time::Duration;

use canonball_findings::{Divergence, Table};
use canonball_protocol::{Claim, Lease};
use canonball_route::{Release, Route};
use chrono::{DateTime, Utc};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgPool, Result, query, query_as, types::Json};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::model::one_line;

/// A job that has been claimed this often without ending is parked.
const MAX_ATTEMPTS: i32 = 3;
/// Limits the cost of a claim by a worker that can run no job in a long queue. Claims by route have no limit.
const MAX_SEARCHED: i64 = 20_000;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum JobKind {
    Minimize,
    Confirm,
    Date,
    Retest,
    Matrix,
    Draw,
    Compare,
}

/// A task as it is stored. Evidence is stored with its finding, and specimens with their round.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StoredTask {
    Minimize { divergence: Box<Divergence>, instructions: usize },
    Retest { route: Route, release: Option<Release> },
    Matrix { table: Table },
    Draw { seed: u32 },
    Compare { device: Release, route: Route },
}

/// `migrations/0003_fleet.sql` explains the fields.
#[derive(Serialize)]
pub(crate) struct NewJob {
    pub(crate) kind: JobKind,
    pub(crate) key: String,
    pub(crate) task: StoredTask,
    pub(crate) needs: Vec<String>,
    pub(crate) route: String,
    pub(crate) origin: Option<String>,
    pub(crate) finding: Option<i64>,
    pub(crate) round: Option<i64>,
}

/// Returns how many of the jobs were new.
pub(crate) async fn insert(db: &mut PgConnection, jobs: &[NewJob]) -> Result<u64> {
    if jobs.is_empty() {
        return Ok(0);
    }
    // Two transactions that queue the same jobs would deadlock if they took the keys in different orders.
    let jobs = jobs.iter().sorted_by_key(|job| &job.key).collect_vec();
    let query = query!(
        "INSERT INTO jobs (kind, key, task, needs, route, origin, finding, round)
         SELECT * FROM jsonb_to_recordset($1)
             AS new (kind text, key text, task jsonb, needs text[], route text, origin text, finding bigint, round bigint)
         ON CONFLICT DO NOTHING",
        Json(jobs) as _,
    );
    Ok(query.execute(db).await?.rows_affected())
}

pub(crate) struct ClaimedJob {
    pub(crate) id: i64,
    pub(crate) token: Uuid,
    pub(crate) task: Json<StoredTask>,
    pub(crate) finding: Option<i64>,
    pub(crate) round: Option<i64>,
}

/// Jobs whose leases have expired are taken only if the server `may_end_leases`.
pub(crate) async fn claim(
    pool: &PgPool,
    claim: &Claim,
    lease: Duration,
    may_end_leases: bool,
) -> Result<Vec<ClaimedJob>> {
    /// Leases the jobs that the query `$due` selects, or parks those that have had all their attempts.
    macro_rules! lease_jobs {
        ($due:literal, $sixth_argument:expr) => {
            query_as!(
                ClaimedJob,
                "WITH claimant AS (SELECT profile->>'name' AS name, abilities FROM workers WHERE id = $1), due AS (" + $due + r#"), parked AS (
                     UPDATE jobs SET state = 'parked', ended = now(), token = NULL, remark = 'its worker fell silent'
                     FROM due WHERE jobs.id = due.id AND due.attempts >= $3
                 )
                 UPDATE jobs SET attempts = jobs.attempts + 1, token = gen_random_uuid(), worker = claimant.name, available = now() + $4
                 FROM due, claimant WHERE jobs.id = due.id AND due.attempts < $3
                 RETURNING jobs.id, token AS "token!", task AS "task!: _", finding, round"#,
                claim.worker, claim.limit as i64, MAX_ATTEMPTS, lease as _, may_end_leases, $sixth_argument
            )
        };
    }
    if let Some(route) = &claim.route {
        let query = lease_jobs!(
            "SELECT id, attempts FROM jobs
             WHERE state = 'open' AND kind = 'minimize' AND hashtext(route) = hashtext($6) AND route = $6
               AND available <= now() AND (token IS NULL OR $5)
             ORDER BY id LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED",
            route.to_string()
        );
        return query.fetch_all(pool).await;
    }
    let query = lease_jobs!(
        "SELECT id, attempts FROM jobs, claimant
         WHERE id IN (SELECT id FROM jobs WHERE state = 'open' ORDER BY kind = 'minimize', id LIMIT $6)
           AND state = 'open' AND needs <@ abilities AND available <= now() AND (token IS NULL OR $5)
           AND (kind <> 'confirm' OR origin <> name)
         ORDER BY kind = 'minimize', id LIMIT $2 FOR NO KEY UPDATE OF jobs SKIP LOCKED",
        MAX_SEARCHED
    );
    query.fetch_all(pool).await
}

/// A locked job is skipped, since it is being completed and needs no more time.
pub(crate) async fn extend(pool: &PgPool, leases: &[Lease], time: Duration) -> Result<()> {
    if leases.is_empty() {
        return Ok(());
    }
    let query = query!(
        "UPDATE jobs SET available = now() + $2 WHERE id IN (
             SELECT id FROM jobs JOIN jsonb_to_recordset($1) AS held (job bigint, token uuid) ON id = job AND jobs.token = held.token
             WHERE state = 'open' FOR NO KEY UPDATE OF jobs SKIP LOCKED)",
        Json(leases) as _, time as _,
    );
    query.execute(pool).await.map(drop)
}

pub(crate) struct LockedJob {
    pub(crate) has_ended: bool,
    pub(crate) task: Option<Json<StoredTask>>,
    pub(crate) finding: Option<i64>,
    pub(crate) round: Option<i64>,
    pub(crate) created: DateTime<Utc>,
    pub(crate) origin: Option<String>,
    pub(crate) worker: String,
}

/// Locks the job, if `lease` is its latest lease.
pub(crate) async fn lock(db: &mut PgConnection, lease: Lease) -> Result<Option<LockedJob>> {
    let query = query_as!(
        LockedJob,
        r#"SELECT state <> 'open' AS "has_ended!", task AS "task: _", finding, round, created, origin, worker AS "worker!"
           FROM jobs WHERE id = $1 AND token = $2 FOR NO KEY UPDATE"#,
        lease.job,
        lease.token,
    );
    query.fetch_optional(db).await
}

pub(crate) async fn finish(db: &mut PgConnection, job: i64, finding: Option<i64>) -> Result<()> {
    let query = query!(
        "UPDATE jobs SET state = 'done', ended = now(), task = NULL, remark = NULL, finding = $2 WHERE id = $1",
        job,
        finding
    );
    query.execute(db).await.map(drop)
}

pub(crate) async fn dismiss(db: &mut PgConnection, job: i64, reason: &str) -> Result<()> {
    let query = query!(
        "UPDATE jobs SET state = 'dismissed', ended = now(), task = NULL, remark = $2 WHERE id = $1",
        job,
        one_line(reason)
    );
    query.execute(db).await.map(drop)
}

/// Ends the lease, and parks the job if that was its last attempt.
pub(crate) async fn fail(db: &mut PgConnection, job: i64, error: &str) -> Result<()> {
    let query = query!(
        "UPDATE jobs SET available = now(), token = NULL, remark = $2,
             state = CASE WHEN attempts >= $3 THEN 'parked' ELSE state END, ended = CASE WHEN attempts >= $3 THEN now() END
         WHERE id = $1",
        job, one_line(error), MAX_ATTEMPTS,
    );
    query.execute(db).await.map(drop)
}

/// Ends the lease without counting it as an attempt.
pub(crate) async fn release(db: &mut PgConnection, job: i64) -> Result<()> {
    let query = query!(
        "UPDATE jobs SET available = now(), token = NULL, attempts = attempts - 1 WHERE id = $1",
        job
    );
    query.execute(db).await.map(drop)
}

pub(crate) async fn give_up_round(db: &mut PgConnection, round: i64) -> Result<()> {
    let query = query!(
        "UPDATE jobs SET state = 'dismissed', ended = now(), task = NULL, token = NULL, remark = 'its round ended without it'
         WHERE round = $1 AND state = 'open'",
        round,
    );
    query.execute(db).await.map(drop)
}

/// Returns false if the job was not parked.
pub(crate) async fn retry(pool: &PgPool, job: i64) -> Result<bool> {
    let query = query!(
        "UPDATE jobs SET state = 'open', ended = NULL, attempts = 0, available = now() WHERE id = $1 AND state = 'parked'",
        job
    );
    Ok(query.execute(pool).await?.rows_affected() > 0)
}

/// How many jobs are open, counted up to the `limit`, and how many are parked.
pub(crate) async fn count(pool: &PgPool, limit: u32) -> Result<(i64, i64)> {
    let query = query!(
        r#"SELECT (SELECT count(*) FROM (SELECT FROM jobs WHERE state = 'open' ORDER BY kind = 'minimize', id LIMIT $1) open) AS "open!",
                  (SELECT count(*) FROM jobs WHERE state = 'parked') AS "parked!""#,
        i64::from(limit),
    );
    query.map(|row| (row.open, row.parked)).fetch_one(pool).await
}

#[derive(Serialize, ToSchema)]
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
    /// The last worker that claimed it.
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
    limit: i64,
) -> Result<Vec<JobRecord>> {
    let query = query_as!(
        JobRecord,
        "SELECT id, kind, state, route, needs, attempts, worker, remark, finding, round, created, ended FROM jobs
         WHERE ($1::text IS NULL OR state = $1) AND id < $2 ORDER BY id DESC LIMIT $3",
        state, before.unwrap_or(i64::MAX), limit,
    );
    query.fetch_all(pool).await
}
