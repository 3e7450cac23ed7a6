//! Findings and their signatures.

use canonball_findings::{Evidence, FORMAT_VERSION, Finding, SIGNATURE_VERSION};
use canonball_oracle::Verdict;
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{FromRow, PgConnection, PgPool, Result, types::Json};

#[derive(Serialize, FromRow)]
pub(crate) struct StoredFinding {
    pub(crate) id: i64,
    #[serde(flatten)]
    #[sqlx(json)]
    pub(crate) finding: Finding,
    /// The divergences that were reduced to it. Workers send only a sample of those they see.
    pub(crate) sightings: i64,
    pub(crate) first_seen: DateTime<Utc>,
    pub(crate) last_seen: DateTime<Utc>,
    /// The name of its reproducer's folder.
    pub(crate) filed_as: Option<String>,
}

pub(crate) struct Filter {
    pub(crate) verdict: Option<Verdict>,
    /// Words that must all occur, in any letter case.
    pub(crate) text: String,
    pub(crate) after: i64,
    pub(crate) limit: i64,
}

/// Counts a sighting of the finding with this signature, or stores a new one. Says whether it is
/// new.
pub(crate) async fn group(
    connection: &mut PgConnection,
    finding: &Finding,
    evidence: &Evidence,
) -> Result<(i64, bool)> {
    // New findings are rare. Taking turns makes one for each signature, and commits their ids in
    // order, so that a reader who pages by id misses none.
    sqlx::query("LOCK TABLE signatures IN SHARE ROW EXCLUSIVE MODE")
        .execute(&mut *connection)
        .await?;
    let known = sqlx::query_scalar(
        "UPDATE findings SET sightings = sightings + 1, last_seen = now() FROM signatures s
         WHERE s.version = $1 AND s.signature = $2 AND id = s.finding RETURNING id",
    )
    .bind(SIGNATURE_VERSION as i32)
    .bind(&finding.signature)
    .fetch_optional(&mut *connection)
    .await?;
    if let Some(id) = known {
        return Ok((id, false));
    }

    let Finding { summary, route, blame, signature, program, .. } = finding;
    let id = sqlx::query_scalar(
        "WITH stored AS (
             INSERT INTO findings (verdict, search_text, format_version, finding, evidence)
             VALUES ($1, $2, $3, $4, $5) RETURNING id
         )
         INSERT INTO signatures (version, signature, finding) SELECT $6, $7, id FROM stored RETURNING finding",
    )
    .bind(finding.verdict.to_string())
    .bind(format!("{summary}\n{route}\n{blame}\n{signature}\n{program}").to_lowercase())
    .bind(FORMAT_VERSION as i32)
    .bind(Json(finding))
    .bind(Json(evidence))
    .bind(SIGNATURE_VERSION as i32)
    .bind(signature)
    .fetch_one(connection)
    .await?;
    Ok((id, true))
}

/// In the order of their ids, and the id to go on after if there are more.
pub(crate) async fn page(
    pool: &PgPool,
    filter: &Filter,
) -> Result<(Vec<StoredFinding>, Option<i64>)> {
    let mut findings: Vec<StoredFinding> = sqlx::query_as(
        "SELECT id, finding, sightings, first_seen, last_seen, filed_as FROM findings
         WHERE id > $1 AND ($2::text IS NULL OR verdict = $2)
           AND NOT EXISTS (SELECT FROM unnest($3::text[]) word WHERE strpos(search_text, word) = 0)
         ORDER BY id LIMIT $4 + 1",
    )
    .bind(filter.after)
    .bind(filter.verdict.map(|verdict| verdict.to_string()))
    .bind(filter.text.split_whitespace().map(str::to_lowercase).collect::<Vec<_>>())
    .bind(filter.limit)
    .fetch_all(pool)
    .await?;
    let has_more = findings.len() > filter.limit as usize;
    findings.truncate(filter.limit as usize);
    let next = findings.last().map(|last| last.id).filter(|_| has_more);
    Ok((findings, next))
}

pub(crate) async fn get(pool: &PgPool, id: i64) -> Result<Option<StoredFinding>> {
    let query = "SELECT id, finding, sightings, first_seen, last_seen, filed_as FROM findings WHERE id = $1";
    sqlx::query_as(query).bind(id).fetch_optional(pool).await
}

pub(crate) async fn evidence(pool: &PgPool, id: i64) -> Result<Evidence> {
    let query = sqlx::query_scalar("SELECT evidence FROM findings WHERE id = $1");
    query.bind(id).fetch_one(pool).await.map(|Json(evidence)| evidence)
}

pub(crate) async fn count(pool: &PgPool) -> Result<i64> {
    sqlx::query_scalar("SELECT count(*) FROM findings").fetch_one(pool).await
}

pub(crate) async fn lock_unfiled(
    connection: &mut PgConnection,
) -> Result<Option<(i64, Finding, Evidence)>> {
    let row = sqlx::query_as(
        "SELECT id, finding, evidence FROM findings WHERE filed_as IS NULL
         ORDER BY id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED",
    );
    Ok(row
        .fetch_optional(connection)
        .await?
        .map(|(id, Json(finding), Json(evidence))| (id, finding, evidence)))
}

pub(crate) async fn mark_filed(connection: &mut PgConnection, id: i64, folder: &str) -> Result<()> {
    let query = sqlx::query("UPDATE findings SET filed_as = $2 WHERE id = $1");
    query.bind(id).bind(folder).execute(connection).await.map(drop)
}
