//! What the campaigns have done, over time.

use canonball_protocol::Progress;
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgConnection, PgPool, Result, query, query_as, types::Json};
use utoipa::ToSchema;

/// An hour of one campaign, or a day if it is more than 30 days old.
#[derive(Serialize, ToSchema)]
pub(crate) struct Period {
    since: DateTime<Utc>,
    campaign: i64,
    programs: i64,
    evaluations: i64,
    divergences: i64,
    behaviours: i64,
}

pub(crate) async fn add(db: &mut PgConnection, progress: &[Progress]) -> Result<()> {
    if progress.is_empty() {
        return Ok(());
    }
    let query = query!(
        "INSERT INTO statistics AS old
         SELECT date_trunc('hour', now(), 'UTC'), campaign, sum(programs), sum(least(evaluations, 1e12)), sum(divergences), sum(behaviours)
         FROM jsonb_to_recordset($1) AS new (campaign bigint, programs bigint, evaluations numeric, divergences bigint, behaviours bigint)
         WHERE campaign IN (SELECT id FROM campaigns) GROUP BY campaign ORDER BY campaign
         ON CONFLICT (since, campaign) DO UPDATE
         SET programs = old.programs + excluded.programs, evaluations = old.evaluations + excluded.evaluations,
             divergences = old.divergences + excluded.divergences, behaviours = old.behaviours + excluded.behaviours",
        Json(progress) as _,
    );
    query.execute(db).await.map(drop)
}

/// The newest first.
pub(crate) async fn recent(pool: &PgPool, limit: i64) -> Result<Vec<Period>> {
    let query =
        query_as!(Period, "SELECT * FROM statistics ORDER BY since DESC, campaign LIMIT $1", limit);
    query.fetch_all(pool).await
}

/// An hour or a day of the whole service.
#[derive(Serialize, ToSchema)]
pub(crate) struct Activity {
    pub(crate) since: DateTime<Utc>,
    pub(crate) programs: i64,
    /// Programs that did something new. This is Canonball's measure of coverage.
    pub(crate) behaviours: i64,
    /// Findings that were first seen in this period.
    #[schema(value_type = usize)]
    pub(crate) findings: i64,
}

/// The last `count` periods, oldest first. The `unit` is `hour` or `day`.
pub(crate) async fn timeline(pool: &PgPool, unit: &str, count: i32) -> Result<Vec<Activity>> {
    let query = query_as!(
        Activity,
        r#"SELECT start AS "since!", coalesce(sum(programs), 0)::bigint AS "programs!", coalesce(sum(behaviours), 0)::bigint AS "behaviours!",
                  (SELECT count(*) FROM findings WHERE first_seen >= start AND first_seen < start + ('1 ' || $1)::interval) AS "findings!"
           FROM (SELECT date_trunc($1, now() - ago * ('1 ' || $1)::interval, 'UTC') AS start FROM generate_series(0, $2 - 1) ago) periods
           LEFT JOIN statistics ON date_trunc($1, since, 'UTC') = start AND since > now() - $2 * ('1 ' || $1)::interval
           GROUP BY start ORDER BY start"#,
        unit,
        count,
    );
    query.fetch_all(pool).await
}
