//! The history of each finding.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgConnection, PgExecutor, PgPool, Result, query, query_as, query_scalar, types::Json};
use utoipa::ToSchema;

use crate::model::Event;

const MAX_LISTED: i64 = 200;
const MAX_RETEST_RESULTS: i64 = 50;

#[derive(Serialize, ToSchema)]
#[schema(as = Event)]
pub(crate) struct StoredEvent {
    pub(crate) id: i64,
    pub(crate) finding: i64,
    pub(crate) happened: DateTime<Utc>,
    /// A token's name, or `null` for the server itself.
    pub(crate) actor: Option<String>,
    #[serde(rename = "deed")]
    #[schema(value_type = Event)]
    pub(crate) event: Json<Event>,
    pub(crate) undone: bool,
}

impl StoredEvent {
    pub(crate) fn actor(&self) -> &str {
        self.actor.as_deref().unwrap_or("Canonball")
    }
}

impl fmt::Display for StoredEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.actor(), self.event.describe("it"))
    }
}

/// The caller holds the signature lock.
pub(crate) async fn insert(
    db: &mut PgConnection,
    finding: i64,
    actor: Option<&str>,
    event: &Event,
) -> Result<i64> {
    let query = query_scalar!(
        "INSERT INTO events (finding, actor, deed) VALUES ($1, $2, $3) RETURNING id",
        finding,
        actor,
        Json(event) as _,
    );
    query.fetch_one(db).await
}

pub(crate) async fn mark_undone(db: &mut PgConnection, id: i64) -> Result<()> {
    query!("UPDATE events SET undone = true WHERE id = $1", id).execute(db).await.map(drop)
}

/// Marks a finding's approvals as undone, once its report is withdrawn or replaced.
pub(crate) async fn undo_approvals(db: &mut PgConnection, finding: i64) -> Result<()> {
    let query = query!(
        "UPDATE events SET undone = true WHERE finding = $1 AND deed->>'kind' = 'approval'",
        finding
    );
    query.execute(db).await.map(drop)
}

/// Keeps nightly builds from burying a finding's decisions under their results.
pub(crate) async fn prune_retest_results(db: &mut PgConnection, finding: i64) -> Result<()> {
    let query = query!(
        "DELETE FROM events WHERE id IN (
             SELECT id FROM events WHERE finding = $1 AND deed->>'kind' = 'retest-result' ORDER BY id DESC OFFSET $2)",
        finding,
        MAX_RETEST_RESULTS,
    );
    query.execute(db).await.map(drop)
}

/// The id of the newest event of any finding. Events are written under the signature lock, so all
/// that come later have greater ids.
pub(crate) async fn newest(pool: &PgPool) -> Result<i64> {
    query_scalar!(r#"SELECT coalesce(max(id), 0) AS "id!" FROM events"#).fetch_one(pool).await
}

/// A query that gives `StoredEvent`s, oldest first. It takes the SQL that follows `FROM`.
macro_rules! query_events {
    ($source:literal $(, $argument:expr)*) => {
        query_as!(
            StoredEvent,
            r#"SELECT id, finding, happened, actor, deed AS "event: _", undone FROM "# + $source + " ORDER BY id"
            $(, $argument)*
        )
    };
}

/// The finding's latest events.
pub(crate) async fn of(pool: &PgPool, finding: i64) -> Result<Vec<StoredEvent>> {
    let query = query_events!(
        "(SELECT * FROM events WHERE finding = $1 ORDER BY id DESC LIMIT $2) newest",
        finding,
        MAX_LISTED
    );
    query.fetch_all(pool).await
}

/// The finding's events after the one with that `id`.
pub(crate) async fn after(
    db: &mut PgConnection,
    finding: i64,
    id: i64,
) -> Result<Vec<StoredEvent>> {
    query_events!("events WHERE finding = $1 AND id > $2", finding, id).fetch_all(db).await
}

pub(crate) async fn many(db: impl PgExecutor<'_>, ids: &[i64]) -> Result<Vec<StoredEvent>> {
    query_events!("events WHERE id = ANY($1)", ids).fetch_all(db).await
}
