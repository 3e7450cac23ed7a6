//! Approved reports.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgConnection, PgPool, Result, query, query_as, query_scalar, types::Json};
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
    /// The issue's address, or its folder.
    pub(crate) location: Option<String>,
}

impl Filing {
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
                         marker, state AS "state: _", approver, approved, attempted, problem, location "# + $rest
            $(, $argument)*
        )
    };
}

pub(crate) async fn get(pool: &PgPool, finding: i64) -> Result<Option<Filing>> {
    query_filings!("SELECT", "FROM filings WHERE finding = $1", finding).fetch_optional(pool).await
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

pub(crate) async fn count_with_problems(pool: &PgPool) -> Result<i64> {
    let query = query_scalar!(
        r#"SELECT count(*) AS "count!" FROM filings WHERE problem IS NOT NULL AND state <> 'withdrawn'"#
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

/// Returns false if there is no report, or it has already been sent.
pub(crate) async fn withdraw(db: &mut PgConnection, finding: i64) -> Result<bool> {
    let query = query!(
        "UPDATE filings SET state = 'withdrawn' WHERE finding = $1 AND state NOT IN ('unsettled', 'filed')",
        finding
    );
    let is_withdrawn = query.execute(&mut *db).await?.rows_affected() > 0;
    if is_withdrawn {
        events::undo_approvals(db, finding).await?;
    }
    Ok(is_withdrawn)
}

/// The oldest finding that nobody has dealt with, provided that fewer than `per_day` automatic reports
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
           AND triage->>'status' IN ('new', 'confirmed') AND triage->>'muted' IS NULL AND triage->>'upstream' IS NULL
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
        "FROM filings WHERE tracker = $1 AND state IN ('waiting', 'unsettled')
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
        "UPDATE filings SET state = 'unsettled', attempted = now()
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
         WHERE finding = $1 AND tracker = $2 AND state IN ('waiting', 'unsettled')",
        filing.finding,
        filing.report.tracker,
        state as _,
        problem,
        location,
    );
    Ok(query.execute(db).await?.rows_affected() > 0)
}
