//! A finding's history.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{FromRow, PgConnection, PgPool, Result, types::Json};
use utoipa::ToSchema;

use crate::triage::Deed;

const MOST_SHOWN: i64 = 200;

#[derive(Serialize, FromRow, ToSchema)]
pub(crate) struct Event {
    pub(crate) id: i64,
    pub(crate) finding: i64,
    pub(crate) happened: DateTime<Utc>,
    /// A token's name, or `null` for the server itself.
    pub(crate) actor: Option<String>,
    #[sqlx(json)]
    pub(crate) deed: Deed,
    pub(crate) undone: bool,
}

pub(crate) async fn insert(
    connection: &mut PgConnection,
    finding: i64,
    actor: Option<&str>,
    deed: &Deed,
) -> Result<i64> {
    let query = sqlx::query_scalar(
        "INSERT INTO events (finding, actor, deed) VALUES ($1, $2, $3) RETURNING id",
    );
    query.bind(finding).bind(actor).bind(Json(deed)).fetch_one(connection).await
}

/// Gives it, unless it was undone before.
pub(crate) async fn mark_undone(connection: &mut PgConnection, id: i64) -> Result<Option<Event>> {
    let query =
        sqlx::query_as("UPDATE events SET undone = true WHERE id = $1 AND NOT undone RETURNING *");
    query.bind(id).fetch_optional(connection).await
}

/// For those whose report has been withdrawn or replaced.
pub(crate) async fn retire_approvals(connection: &mut PgConnection, finding: i64) -> Result<()> {
    let query = sqlx::query(
        "UPDATE events SET undone = true WHERE finding = $1 AND deed->>'kind' = 'approval'",
    );
    query.bind(finding).execute(connection).await.map(drop)
}

/// In the order in which uploads lock them, or the two would deadlock.
pub(crate) async fn lock_findings_of(connection: &mut PgConnection, events: &[i64]) -> Result<()> {
    let query = sqlx::query(
        "SELECT FROM findings WHERE id IN (SELECT finding FROM events WHERE id = ANY($1)) ORDER BY id FOR NO KEY UPDATE",
    );
    query.bind(events).execute(connection).await.map(drop)
}

/// The newest, in their order.
pub(crate) async fn of(pool: &PgPool, finding: i64) -> Result<Vec<Event>> {
    let query = sqlx::query_as(
        "SELECT * FROM (SELECT * FROM events WHERE finding = $1 ORDER BY id DESC LIMIT $2) newest ORDER BY id",
    );
    query.bind(finding).bind(MOST_SHOWN).fetch_all(pool).await
}
