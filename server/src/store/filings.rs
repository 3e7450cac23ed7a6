//! Approved reports.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgConnection, PgExecutor, PgPool, Result, query, query_as, query_scalar, types::Json};
use utoipa::ToSchema;
use uuid::Uuid;

use super::events;
use crate::model::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, sqlx::Type, strum::Display)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum FilingState {
    /// The tracker certainly does not have it.
    Waiting,
    /// It was sent, and whether it arrived is not known yet.
    Unsettled,
    Filed,
    /// The tracker will not take this text.
    Refused,
    Withdrawn,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Filing {
    pub(crate) finding: i64,
    #[serde(flatten)]
    #[schema(value_type = Report)]
    pub(crate) report: Json<Report>,
    #[serde(skip)]
    pub(crate) marker: Uuid,
    pub(crate) state: FilingState,
    /// `null` if it was approved automatically.
    pub(crate) approver: Option<String>,
    pub(crate) approved: DateTime<Utc>,
    pub(crate) attempted: Option<DateTime<Utc>>,
    /// What went wrong the last time.
    pub(crate) problem: Option<String>,
    /// Why its tracker takes no report now.
    pub(crate) held_up_by: Option<String>,
    /// When the server turns to its tracker again, while it is waiting or unsettled.
    pub(crate) next_attempt: Option<DateTime<Utc>>,
    /// The issue's address, or its folder.
    pub(crate) location: Option<String>,
}

impl Filing {
    pub(crate) const fn is_pending(&self) -> bool {
        matches!(self.state, FilingState::Waiting | FilingState::Unsettled)
    }

    /// Whether it prevents another approval of the same finding.
    pub(crate) fn is_active(&self) -> bool {
        !matches!(self.state, FilingState::Refused | FilingState::Withdrawn)
    }
}

/// A query that gives `Filing`s. Their columns go between the two parts of the SQL.
macro_rules! query_filings {
    ($start:literal, $rest:literal $(, $argument:expr)*) => {
        query_as!(
            Filing,
            $start + r#" finding, jsonb_build_object('tracker', tracker, 'title', title, 'body', body) AS "report!: Json<Report>",
                         marker, state AS "state: _", approver, approved, attempted, problem, location,
                         (SELECT trackers.problem FROM trackers WHERE name = tracker AND state IN ('waiting', 'unsettled')) AS held_up_by,
                         (SELECT greatest(available, now()) FROM trackers WHERE name = tracker AND state IN ('waiting', 'unsettled')) AS next_attempt "# + $rest
            $(, $argument)*
        )
    };
}

pub(crate) async fn get(db: impl PgExecutor<'_>, finding: i64) -> Result<Option<Filing>> {
    query_filings!("SELECT", "FROM filings WHERE finding = $1", finding).fetch_optional(db).await
}

/// Reports that are not filed yet come first, and then the newest.
pub(crate) async fn recent(pool: &PgPool, limit: i64) -> Result<Vec<Filing>> {
    let query = query_filings!(
        "SELECT",
        "FROM filings WHERE state <> 'withdrawn' ORDER BY state = 'filed', approved DESC LIMIT $1",
        limit
    );
    query.fetch_all(pool).await
}

/// Where the finding's report was delivered.
pub(crate) async fn location(db: &mut PgConnection, finding: i64) -> Result<Option<String>> {
    let query = query_scalar!(
        r#"SELECT coalesce(location, tracker) AS "location!" FROM filings WHERE finding = $1 AND state = 'filed'"#,
        finding
    );
    query.fetch_optional(db).await
}

/// `known` has the names of the server's trackers.
pub(crate) async fn count_with_problems(pool: &PgPool, known: &[String]) -> Result<i64> {
    let query = query_scalar!(
        r#"SELECT count(*) AS "count!" FROM filings LEFT JOIN trackers ON name = tracker
           WHERE state NOT IN ('filed', 'withdrawn') AND (coalesce(filings.problem, trackers.problem) IS NOT NULL OR tracker <> ALL($1))"#,
        known,
    );
    query.fetch_one(pool).await
}

/// Returns false if the finding already has an active filing.
pub(crate) async fn insert(
    db: &mut PgConnection,
    finding: i64,
    report: &Report,
    marker: Uuid,
    approver: Option<&str>,
) -> Result<bool> {
    let query = query!(
        "INSERT INTO filings (finding, tracker, title, body, approver, marker) VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (finding) DO UPDATE SET tracker = $2, title = $3, body = $4, approver = $5, approved = now(), state = 'waiting', problem = NULL
         WHERE filings.state IN ('refused', 'withdrawn')",
        finding, report.tracker, report.title, report.body, approver, marker,
    );
    Ok(query.execute(db).await?.rows_affected() > 0)
}

/// Returns the report's tracker, if it has withdrawn one. An unsettled report is withdrawn only
/// `despite_doubt`, and only once its request has failed or its server must have died.
pub(crate) async fn withdraw(
    db: &mut PgConnection,
    finding: i64,
    despite_doubt: bool,
) -> Result<Option<String>> {
    let query = query_scalar!(
        "UPDATE filings SET state = 'withdrawn' WHERE finding = $1 AND (state IN ('waiting', 'refused')
             OR state = 'unsettled' AND $2 AND (problem IS NOT NULL OR attempted < now() - interval '20 minutes'))
         RETURNING tracker",
        finding,
        despite_doubt,
    );
    let tracker = query.fetch_optional(&mut *db).await?;
    if tracker.is_some() {
        events::undo_approvals(db, finding).await?;
    }
    Ok(tracker)
}

/// The most severe finding that nobody has dealt with, provided that fewer than `per_day` automatic reports
/// are on their way or were sent in the last 24 hours.
pub(crate) async fn next_automatic(
    db: &mut PgConnection,
    tracker: &str,
    per_day: u32,
) -> Result<Option<i64>> {
    let query = query_scalar!(
        "SELECT id FROM findings
         WHERE $2 > (SELECT count(*) FROM filings WHERE tracker = $1 AND approver IS NULL
                     AND (state IN ('waiting', 'unsettled') OR attempted > now() - interval '24 hours'))
           AND triage->>'status' IN ('new', 'confirmed') AND facets && '{muted=no,muted=partly}'
           AND NOT EXISTS (SELECT FROM filings WHERE filings.finding = id)
         ORDER BY rank, id LIMIT 1",
        tracker, i64::from(per_day),
    );
    query.fetch_optional(db).await
}

/// The report to deal with next. One that always fails must not hold up the others.
pub(crate) async fn next(pool: &PgPool, tracker: &str) -> Result<Option<Filing>> {
    let query = query_filings!(
        "SELECT",
        "FROM filings WHERE tracker = $1 AND finding IN (SELECT finding FROM due_filings)
         ORDER BY state = 'waiting', attempted NULLS FIRST, approved LIMIT 1",
        tracker
    );
    query.fetch_optional(pool).await
}

/// Marks the report as unsettled and returns it, if it is still waiting for this tracker.
pub(crate) async fn start_sending(
    db: &mut PgConnection,
    finding: i64,
    tracker: &str,
) -> Result<Option<Filing>> {
    let query = query_filings!(
        "UPDATE filings SET state = 'unsettled', attempted = now(), problem = NULL
         WHERE finding = $1 AND tracker = $2 AND state = 'waiting' RETURNING",
        "",
        finding,
        tracker
    );
    query.fetch_optional(db).await
}

/// Returns false if the report was no longer on its way to this tracker.
pub(crate) async fn set_state(
    db: &mut PgConnection,
    filing: &Filing,
    state: FilingState,
    problem: Option<&str>,
    location: Option<&str>,
) -> Result<bool> {
    let query = query!(
        "UPDATE filings SET state = $3, problem = $4, location = $5
         WHERE finding = $1 AND tracker = $2 AND (state IN ('waiting', 'unsettled') OR state = 'withdrawn' AND $3 = 'filed')",
        filing.finding,
        filing.report.tracker,
        state as _,
        problem,
        location,
    );
    Ok(query.execute(db).await?.rows_affected() > 0)
}
