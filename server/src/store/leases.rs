//! Hands jobs out. A remote worker cannot hold a row lock, so it holds a lease that expires. The lease's
//! token stops being valid once the job has gone to another worker.

use std::time::Duration;

use canonball_protocol::{Claim, Lease};
use sqlx::{PgPool, Result, query, query_as, types::Json};
use uuid::Uuid;

use super::jobs::{MAX_ATTEMPTS, StoredTask};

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
        ($due:literal $(, $sixth_argument:expr)?) => {
            query_as!(
                ClaimedJob,
                "WITH claimant AS (SELECT profile->>'name' AS name, abilities FROM workers WHERE id = $1), due AS (" + $due + r#"), parked AS (
                     UPDATE jobs SET state = 'parked', ended = now(), token = NULL, remark = 'its worker fell silent'
                     FROM due WHERE jobs.id = due.id AND due.attempts >= $3
                 )
                 UPDATE jobs SET attempts = jobs.attempts + 1, token = gen_random_uuid(), worker = claimant.name, claimant = $1, available = now() + $4
                 FROM due, claimant WHERE jobs.id = due.id AND due.attempts < $3
                 RETURNING jobs.id, token AS "token!", task AS "task!: _", finding, round"#,
                claim.worker, claim.limit as i64, MAX_ATTEMPTS, lease as _, may_end_leases $(, $sixth_argument)?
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
    // A job that has failed in this worker is left to any other that may take it.
    let query = lease_jobs!(
        "SELECT first.* FROM (
             SELECT queue, name, abilities FROM queues, claimant WHERE needs <@ abilities AND available <= now()
             ORDER BY kind = 'minimize', available
         ) served, LATERAL (
             SELECT id, attempts FROM jobs
             WHERE state = 'open' AND jobs.queue = served.queue AND available <= now() AND (token IS NULL OR $5)
               AND may_take(kind, needs, origin, served.abilities, ARRAY[served.name])
               AND ($1 <> ALL(failed_on) OR NOT EXISTS (
                   SELECT FROM workers other WHERE expires > now() AND other.id <> ALL(failed_on)
                      AND may_take(kind, needs, origin, other.abilities, ARRAY[other.profile->>'name'])))
             ORDER BY available, id LIMIT $2 FOR NO KEY UPDATE OF jobs SKIP LOCKED
         ) first LIMIT $2"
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
