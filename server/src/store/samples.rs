//! A few of each finding's divergences, as workers saw them before reduction.

use canonball_findings::Divergence;
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgConnection, PgPool, Result, query, query_as, types::Json};
use utoipa::ToSchema;

const MAX_KEPT: i32 = 16;
const MAX_LISTED: i64 = 5;

#[derive(Serialize, ToSchema)]
pub(crate) struct Sample {
    pub(crate) received: DateTime<Utc>,
    pub(crate) worker: String,
    pub(crate) instructions: i32,
    pub(crate) program: String,
    pub(crate) minimized_by: String,
}

/// When a divergence arrived, and the names of the workers that saw it and reduced it.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub(crate) received: DateTime<Utc>,
    pub(crate) seen_by: &'a str,
    pub(crate) reduced_by: &'a str,
}

/// Stores the divergence, unless the finding has enough samples.
pub(crate) async fn offer(
    db: &mut PgConnection,
    finding: i64,
    Origin { received, seen_by, reduced_by }: Origin<'_>,
    divergence: &Divergence,
    instructions: usize,
) -> Result<()> {
    let query = query!(
        "WITH room AS (UPDATE findings SET samples = samples + 1 WHERE id = $1 AND samples < $2 RETURNING samples)
         INSERT INTO samples SELECT $1, samples, $3, $4, $5, $6, $7 FROM room",
        finding, MAX_KEPT, received, seen_by, reduced_by, instructions as i32, Json(divergence) as _,
    );
    query.execute(db).await.map(drop)
}

pub(crate) async fn of(pool: &PgPool, finding: i64) -> Result<Vec<Sample>> {
    let query = query_as!(
        Sample,
        r#"SELECT received, worker, instructions, divergence->>'program' AS "program!", minimized_by
           FROM samples WHERE finding = $1 ORDER BY number LIMIT $2"#,
        finding,
        MAX_LISTED,
    );
    query.fetch_all(pool).await
}
