//! The history of each finding.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgConnection, PgPool, Result, query, query_as, query_scalar, types::Json};
use utoipa::ToSchema;

use crate::model::Event;

const MAX_LISTED: i64 = 200;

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

/// Returns the event and its finding, unless it was already undone.
pub(crate) async fn mark_undone(db: &mut PgConnection, id: i64) -> Result<Option<(Event, i64)>> {
    let query = query!(
        r#"UPDATE events SET undone = true WHERE id = $1 AND NOT undone RETURNING deed AS "event: Json<Event>", finding"#,
        id,
    );
    query.map(|row| (row.event.0, row.finding)).fetch_optional(db).await
}

/// Marks a finding's approvals as undone, once its report is withdrawn or replaced.
pub(crate) async fn undo_approvals(db: &mut PgConnection, finding: i64) -> Result<()> {
    let query = query!(
        "UPDATE events SET undone = true WHERE finding = $1 AND deed->>'kind' = 'approval'",
        finding
    );
    query.execute(db).await.map(drop)
}

/// Locks them in the order of their ids, as uploads do, or the two would deadlock.
pub(crate) async fn lock_findings_of(db: &mut PgConnection, events: &[i64]) -> Result<()> {
    let query = query!(
        "SELECT FROM findings WHERE id IN (SELECT finding FROM events WHERE id = ANY($1)) ORDER BY id FOR NO KEY UPDATE",
        events,
    );
    query.execute(db).await.map(drop)
}

/// The latest events, oldest first.
pub(crate) async fn of(pool: &PgPool, finding: i64) -> Result<Vec<StoredEvent>> {
    let query = query_as!(
        StoredEvent,
        r#"SELECT id, finding, happened, actor, deed AS "event: _", undone
           FROM (SELECT * FROM events WHERE finding = $1 ORDER BY id DESC LIMIT $2) newest ORDER BY id"#,
        finding,
        MAX_LISTED,
    );
    query.fetch_all(pool).await
}
