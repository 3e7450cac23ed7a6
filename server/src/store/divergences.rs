//! Divergences as workers saw them, before any reduction.

use canonball_findings::Divergence;
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{FromRow, PgConnection, PgPool, Result, types::Json};
use uuid::Uuid;

/// Of a finding's divergences, the ones that its page and JSON show.
const SHOWN_SAMPLES: i64 = 5;

/// Stores a divergence and queues its minimization, unless its id is known.
pub(crate) async fn insert(
    connection: &mut PgConnection,
    id: Uuid,
    worker: &str,
    divergence: &Divergence,
    instructions: usize,
) -> Result<()> {
    sqlx::query(
        "WITH stored AS (
             INSERT INTO divergences (id, worker, instructions, divergence) VALUES ($1, $2, $3, $4)
             ON CONFLICT DO NOTHING RETURNING id
         )
         INSERT INTO jobs (kind, divergence, route) SELECT 'minimize', id, $5 FROM stored",
    )
    .bind(id)
    .bind(worker)
    .bind(instructions as i32)
    .bind(Json(divergence))
    .bind(divergence.campaign_route().to_string())
    .execute(connection)
    .await
    .map(drop)
}

/// An unreduced divergence, and the job that tied it to its finding.
#[derive(Serialize, FromRow)]
pub(crate) struct Sample {
    pub(crate) received: DateTime<Utc>,
    pub(crate) worker: String,
    pub(crate) instructions: i32,
    pub(crate) program: String,
    pub(crate) minimized_by: String,
    pub(crate) claimed_from: String,
}

pub(crate) async fn samples(pool: &PgPool, finding: i64) -> Result<Vec<Sample>> {
    sqlx::query_as(
        "SELECT d.received, d.worker, d.instructions, d.divergence->>'program' AS program,
                j.worker AS minimized_by, j.claimed_from
         FROM divergences d JOIN jobs j ON j.divergence = d.id AND j.kind = 'minimize'
         WHERE d.finding = $1 ORDER BY d.received, j.id LIMIT $2",
    )
    .bind(finding)
    .bind(SHOWN_SAMPLES)
    .fetch_all(pool)
    .await
}
