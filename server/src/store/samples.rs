//! Some of a finding's divergences, as workers saw them.

use canonball_findings::Divergence;
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{FromRow, PgConnection, PgPool, Result, types::Json};
use utoipa::ToSchema;

use super::jobs::Held;

const MOST_KEPT: i32 = 16;
/// The ones that a finding's page and JSON show.
const MOST_SHOWN: i64 = 5;

#[derive(Serialize, FromRow, ToSchema)]
pub(crate) struct Sample {
    pub(crate) received: DateTime<Utc>,
    pub(crate) worker: String,
    pub(crate) instructions: i32,
    pub(crate) program: String,
    pub(crate) minimized_by: String,
}

/// It is kept if the finding has room.
pub(crate) async fn offer(
    connection: &mut PgConnection,
    finding: i64,
    job: &Held,
    divergence: &Divergence,
    instructions: usize,
) -> Result<()> {
    let query = sqlx::query(
        "WITH room AS (UPDATE findings SET samples = samples + 1 WHERE id = $1 AND samples < $2 RETURNING samples)
         INSERT INTO samples SELECT $1, samples, $3, $4, $5, $6, $7 FROM room",
    );
    let query =
        query.bind(finding).bind(MOST_KEPT).bind(job.created).bind(&job.origin).bind(&job.worker);
    query.bind(instructions as i32).bind(Json(divergence)).execute(connection).await.map(drop)
}

pub(crate) async fn of(pool: &PgPool, finding: i64) -> Result<Vec<Sample>> {
    let query = sqlx::query_as(
        "SELECT *, divergence->>'program' AS program FROM samples WHERE finding = $1 ORDER BY number LIMIT $2",
    );
    query.bind(finding).bind(MOST_SHOWN).fetch_all(pool).await
}
