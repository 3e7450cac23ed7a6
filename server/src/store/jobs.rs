//! The life of a job, from its queue to its end.

use canonball_findings::{Divergence, Table};
use canonball_protocol::Lease;
use canonball_route::{Release, Route};
use chrono::{DateTime, Utc};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgPool, Result, query, query_as, types::Json};

use crate::model::one_line;

/// A job that has been claimed this often without ending is parked.
pub(super) const MAX_ATTEMPTS: i32 = 3;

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
    /// It is sent by itself, or Postgres would print it and parse it again.
    #[serde(skip)]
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
        "INSERT INTO jobs (kind, key, needs, route, origin, finding, round, task)
         SELECT * FROM ROWS FROM (
             jsonb_to_recordset($1) AS (kind text, key text, needs text[], route text, origin text, finding bigint, round bigint),
             unnest($2::jsonb[]))
         ON CONFLICT DO NOTHING",
        Json(&jobs) as _,
        jobs.iter().map(|job| Json(&job.task)).collect_vec() as _,
    );
    Ok(query.execute(db).await?.rows_affected())
}

pub(crate) struct LockedJob {
    pub(crate) is_retest: bool,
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
        r#"SELECT kind = 'retest' AS "is_retest!", state <> 'open' AS "has_ended!", task AS "task: _", finding, round, created, origin, worker AS "worker!"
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
        "UPDATE jobs SET available = now(), token = NULL, remark = $2, failed_on = array_remove(failed_on || claimant, NULL),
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

/// Parks what the devices have not answered. A locked job is skipped, since it is being completed.
pub(crate) async fn give_up_round(db: &mut PgConnection, round: i64) -> Result<()> {
    let query = query!(
        "UPDATE jobs SET state = 'parked', ended = now(), token = NULL, remark = coalesce(remark, 'no worker finished it within an hour')
         WHERE id IN (SELECT id FROM jobs WHERE round = $1 AND state = 'open' AND kind <> 'minimize' FOR NO KEY UPDATE SKIP LOCKED)",
        round,
    );
    query.execute(db).await.map(drop)
}

/// Returns false if the job was neither open nor parked. A worker that holds it has its result refused.
pub(crate) async fn cancel(pool: &PgPool, job: i64, actor: &str) -> Result<bool> {
    let query = query!(
        "UPDATE jobs SET state = 'dismissed', ended = now(), task = NULL, token = NULL, remark = 'cancelled by ' || $2
         WHERE id = $1 AND state IN ('open', 'parked')",
        job,
        actor,
    );
    Ok(query.execute(pool).await?.rows_affected() > 0)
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
        r#"SELECT (SELECT count(*) FROM (SELECT FROM jobs WHERE state = 'open' ORDER BY queue LIMIT $1) open) AS "open!",
                  (SELECT count(*) FROM jobs WHERE state = 'parked') AS "parked!""#,
        i64::from(limit),
    );
    query.map(|row| (row.open, row.parked)).fetch_one(pool).await
}
