//! Jobs as an operator sees them.

use canonball_findings::Table;
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgPool, Result, query_as};
use utoipa::ToSchema;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct JobRecord {
    pub(crate) id: i64,
    #[serde(skip)]
    pub(crate) key: String,
    /// `minimize`, `confirm`, `date`, `retest`, `matrix`, `draw` or `compare`.
    pub(crate) kind: String,
    /// `open`, `done`, `dismissed` or `parked`.
    pub(crate) state: String,
    pub(crate) route: String,
    /// What a worker must have to take it.
    pub(crate) needs: Vec<String>,
    /// Whether it is open, and no present worker may take it.
    pub(crate) is_stuck: bool,
    /// If so, the needs that the nearest worker lacks.
    pub(crate) missing: Vec<String>,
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

/// The `$columns` of the jobs that the `$choice` selects. Both may use `is_stuck` and `kinds`.
macro_rules! query_jobs {
    ($row:ident, $columns:literal, $choice:literal $(, $argument:expr)*) => {
        query_as!(
            $row,
            "WITH kinds AS MATERIALIZED (SELECT * FROM worker_kinds) SELECT " + $columns + " FROM jobs, LATERAL (
                 SELECT state = 'open' AND available <= now()
                    AND NOT EXISTS (SELECT FROM kinds WHERE may_take(kind, needs, origin, abilities, names)) AS is_stuck
             ) standing WHERE " + $choice
            $(, $argument)*
        )
    };
}

macro_rules! query_records {
    ($choice:literal $(, $argument:expr)*) => {
        query_jobs!(
            JobRecord,
            r#"id, key, kind, state, route, needs, attempts, worker, remark, finding, round, created, ended, is_stuck AS "is_stuck!",
               CASE WHEN NOT is_stuck THEN '{}' ELSE coalesce((
                   SELECT lacking FROM (SELECT ARRAY(SELECT need FROM unnest(needs) need WHERE need <> ALL(abilities)) AS lacking FROM kinds) of_each
                   ORDER BY cardinality(lacking) LIMIT 1), needs) END AS "missing!""#,
            $choice
            $(, $argument)*
        )
    };
}

/// The newest first. The `state` may also be `stuck`.
pub(crate) async fn page(
    pool: &PgPool,
    state: Option<String>,
    before: Option<i64>,
    limit: i64,
) -> Result<Vec<JobRecord>> {
    let query = query_records!(
        "($1::text IS NULL OR state = $1 OR $1 = 'stuck' AND is_stuck) AND id < $2 ORDER BY id DESC LIMIT $3",
        state,
        before.unwrap_or(i64::MAX),
        limit
    );
    query.fetch_all(pool).await
}

pub(crate) async fn of_round(pool: &PgPool, round: i64) -> Result<Vec<JobRecord>> {
    query_records!("round = $1 ORDER BY route, id", round).fetch_all(pool).await
}

/// Those of the last request to measure it.
pub(crate) async fn of_table(pool: &PgPool, table: Table) -> Result<Vec<JobRecord>> {
    let query = query_records!(
        "kind = 'matrix' AND route = $1 AND created = (SELECT max(created) FROM jobs WHERE kind = 'matrix' AND route = $1) ORDER BY id",
        table.to_string()
    );
    query.fetch_all(pool).await
}

pub(crate) async fn count_stuck(pool: &PgPool) -> Result<i64> {
    struct Total {
        jobs: i64,
    }
    Ok(query_jobs!(Total, r#"count(*) AS "jobs!""#, "is_stuck").fetch_one(pool).await?.jobs)
}
