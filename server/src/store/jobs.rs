//! The queue. A remote worker cannot hold a row lock, so it holds a lease that expires, and a token
//! that stops counting once the job has gone to another.

use canonball_findings::Divergence;
use canonball_protocol::{Claim, Job, LEASE_SECONDS, Lease};
use sqlx::{FromRow, PgConnection, PgPool, Result, types::Json};
use uuid::Uuid;

/// A job that has been claimed this often without ending is parked.
const MAX_ATTEMPTS: i32 = 3;

pub(crate) async fn claim(pool: &PgPool, claim: &Claim, address: &str) -> Result<Vec<Job>> {
    let rows: Vec<(i64, Uuid, Json<Divergence>)> = sqlx::query_as(
        "WITH due AS (
             SELECT id, attempts FROM jobs
             WHERE state = 'open' AND md5(route) = md5($1) AND route = $1 AND available <= now()
             ORDER BY id LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED
         ), parked AS (
             UPDATE jobs SET state = 'parked' FROM due WHERE jobs.id = due.id AND due.attempts >= $3
         )
         UPDATE jobs SET attempts = jobs.attempts + 1, token = gen_random_uuid(), worker = $4,
                         claimed_from = $5, available = now() + make_interval(secs => $6)
         FROM due, divergences d
         WHERE jobs.id = due.id AND due.attempts < $3 AND d.id = jobs.divergence
         RETURNING jobs.id, jobs.token, d.divergence",
    )
    .bind(claim.route.to_string())
    .bind(claim.limit as i64)
    .bind(MAX_ATTEMPTS)
    .bind(&claim.worker)
    .bind(address)
    .bind(LEASE_SECONDS as f64)
    .fetch_all(pool)
    .await?;
    let job = |(job, token, Json(divergence))| Job { lease: Lease { job, token }, divergence };
    Ok(rows.into_iter().map(job).collect())
}

#[derive(FromRow)]
pub(crate) struct Held {
    pub(crate) has_ended: bool,
    pub(crate) finding: Option<i64>,
    pub(crate) instructions: i32,
    pub(crate) divergence: Json<Divergence>,
}

/// Locks the job, if `lease` is the last that was given for it.
pub(crate) async fn lock(connection: &mut PgConnection, lease: Lease) -> Result<Option<Held>> {
    sqlx::query_as(
        "SELECT j.state IN ('done', 'dismissed') AS has_ended, d.finding, d.instructions, d.divergence
         FROM jobs j JOIN divergences d ON d.id = j.divergence
         WHERE j.id = $1 AND j.token = $2 FOR NO KEY UPDATE",
    )
    .bind(lease.job)
    .bind(lease.token)
    .fetch_optional(connection)
    .await
}

pub(crate) async fn finish(connection: &mut PgConnection, job: i64, finding: i64) -> Result<()> {
    sqlx::query(
        "WITH ended AS (UPDATE jobs SET state = 'done', remark = NULL WHERE id = $1 RETURNING divergence)
         UPDATE divergences SET finding = $2 FROM ended WHERE id = ended.divergence",
    )
    .bind(job)
    .bind(finding)
    .execute(connection)
    .await
    .map(drop)
}

pub(crate) async fn dismiss(connection: &mut PgConnection, job: i64, reason: &str) -> Result<()> {
    let query = sqlx::query("UPDATE jobs SET state = 'dismissed', remark = $2 WHERE id = $1");
    query.bind(job).bind(reason).execute(connection).await.map(drop)
}

/// Ends the lease of a job whose result did not stand.
pub(crate) async fn release(connection: &mut PgConnection, job: i64, reason: &str) -> Result<()> {
    let query =
        sqlx::query("UPDATE jobs SET available = now(), token = NULL, remark = $2 WHERE id = $1");
    query.bind(job).bind(reason).execute(connection).await.map(drop)
}
