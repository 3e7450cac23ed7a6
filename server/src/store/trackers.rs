//! The leases by which servers share a tracker, and the reports that each tracker is known to have.

use std::time::Duration;

use chrono::{DateTime, Utc};
use sqlx::{PgConnection, PgPool, Result, query, query_as, query_scalar};
use uuid::Uuid;

/// One server's exclusive use of a tracker.
pub(crate) struct TrackerLease {
    name: String,
    /// Rises with each lease, so that a server whose lease has expired records nothing.
    number: i64,
    pub(crate) failures: i32,
    pub(crate) started: DateTime<Utc>,
    pub(crate) read_until: Option<DateTime<Utc>>,
}

/// Leases the tracker for a `time`, if a report is on its way there or it has not been read for a day.
pub(crate) async fn claim(
    pool: &PgPool,
    name: &str,
    time: Duration,
) -> Result<Option<TrackerLease>> {
    let query = query_as!(
        TrackerLease,
        r#"INSERT INTO trackers AS old (name, available) SELECT $1, now() + $2
           WHERE EXISTS (SELECT FROM due_filings WHERE tracker = $1)
              OR NOT EXISTS (SELECT FROM trackers WHERE name = $1 AND read_until > now() - interval '1 day')
           ON CONFLICT (name) DO UPDATE SET available = now() + $2, turn = old.turn + 1 WHERE old.available <= now()
           RETURNING name, turn AS number, failures, now() AS "started!", read_until"#,
        name,
        time as _,
    );
    query.fetch_optional(pool).await
}

/// Keeps all servers off the tracker for a `time`. Returns false if another server has leased it since.
pub(crate) async fn hold(
    db: &mut PgConnection,
    lease: &TrackerLease,
    time: Duration,
    failures: i32,
    problem: Option<&str>,
) -> Result<bool> {
    let query = query!(
        "UPDATE trackers SET available = now() + $3, failures = $4, problem = $5 WHERE name = $1 AND turn = $2",
        lease.name,
        lease.number,
        time as _,
        failures,
        problem,
    );
    Ok(query.execute(db).await?.rows_affected() > 0)
}

/// Records the `reports`, which must be all that the tracker had when the lease started.
pub(crate) async fn remember(
    pool: &PgPool,
    lease: &TrackerLease,
    reports: Vec<(Uuid, String)>,
) -> Result<()> {
    let (markers, locations): (Vec<_>, Vec<_>) = reports.into_iter().unzip();
    let query = query!(
        "WITH progress AS (UPDATE trackers SET read_until = greatest(read_until, $2) WHERE name = $1)
         INSERT INTO tracker_issues SELECT $1, * FROM unnest($3::uuid[], $4::text[]) ON CONFLICT DO NOTHING",
        lease.name, lease.started, &markers, &locations,
    );
    query.execute(pool).await.map(drop)
}

pub(crate) async fn location(pool: &PgPool, tracker: &str, marker: Uuid) -> Result<Option<String>> {
    let query = query_scalar!(
        "SELECT location FROM tracker_issues WHERE tracker = $1 AND marker = $2",
        tracker,
        marker
    );
    query.fetch_optional(pool).await
}
