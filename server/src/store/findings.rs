//! Findings and their signatures.

use canonball_findings::{Evidence, FORMAT_VERSION, Finding, SIGNATURE_VERSION, Status};
use canonball_oracle::Verdict;
use canonball_protocol::{Count, Known, KnownFindings};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::{FromRow, PgConnection, PgPool, Result, types::Json};
use utoipa::ToSchema;

const SCHEME: i32 = SIGNATURE_VERSION as i32;

#[derive(Serialize, FromRow, ToSchema)]
pub(crate) struct StoredFinding {
    pub(crate) id: i64,
    #[serde(flatten)]
    #[sqlx(json)]
    pub(crate) finding: Finding,
    /// The divergences that were reduced to it. Workers reduce only a sample of those they see.
    pub(crate) sightings: i64,
    pub(crate) first_seen: DateTime<Utc>,
    pub(crate) last_seen: DateTime<Utc>,
    /// The name of its reproducer's folder.
    pub(crate) filed_as: Option<String>,
    /// An older finding that a later release has grouped it with.
    pub(crate) duplicate_of: Option<i64>,
    #[sqlx(json(nullable))]
    pub(crate) confirmation: Option<Confirmation>,
}

/// What came of a finding on a worker other than its finder.
#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct Confirmation {
    pub(crate) worker: String,
    #[serde(flatten)]
    pub(crate) status: Status,
}

macro_rules! select_stored {
    ($rest:literal) => {
        concat!("SELECT id, finding, sightings, first_seen, last_seen, filed_as, duplicate_of, confirmation FROM findings ", $rest)
    };
}

pub(crate) struct Filter {
    pub(crate) verdict: Option<Verdict>,
    /// Words that must all occur, in any letter case.
    pub(crate) text: String,
    pub(crate) after: i64,
    pub(crate) limit: i64,
}

/// New findings are rare. Taking turns makes one for each signature, and commits their ids in
/// order, so that a reader who pages by id misses none.
async fn take_turn(connection: &mut PgConnection) -> Result<()> {
    sqlx::query("SELECT pg_advisory_xact_lock(hashtext('signatures'))")
        .execute(connection)
        .await
        .map(drop)
}

fn search_text(Finding { summary, route, blame, signature, program, .. }: &Finding) -> String {
    format!("{summary}\n{route}\n{blame}\n{signature}\n{program}").to_lowercase()
}

async fn sight(connection: &mut PgConnection, signature: &str) -> Result<Option<i64>> {
    let query = sqlx::query_scalar(
        "UPDATE findings SET sightings = sightings + 1, last_seen = now() FROM signatures s
         WHERE s.version = $1 AND s.signature = $2 AND id = s.finding RETURNING id",
    );
    query.bind(SCHEME).bind(signature).fetch_optional(connection).await
}

/// Counts a sighting of the finding with this signature, or stores a new one. Says whether it is new.
pub(crate) async fn group(
    connection: &mut PgConnection,
    finding: &Finding,
    evidence: &Evidence,
) -> Result<(i64, bool)> {
    if let Some(id) = sight(connection, &finding.signature).await? {
        return Ok((id, false));
    }
    take_turn(connection).await?;
    if let Some(id) = sight(connection, &finding.signature).await? {
        return Ok((id, false));
    }
    let id = sqlx::query_scalar(
        "WITH stored AS (
             INSERT INTO findings (verdict, search_text, tools, format_version, signature_version, finding, evidence)
             VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id
         )
         INSERT INTO signatures (version, signature, finding) SELECT $5, $8, id FROM stored RETURNING finding",
    )
    .bind(finding.verdict.to_string())
    .bind(search_text(finding))
    .bind(finding.blamed_steps().map(|step| finding.route.step(step).tool.clone()).collect::<Vec<_>>())
    .bind(FORMAT_VERSION as i32)
    .bind(SCHEME)
    .bind(Json(finding))
    .bind(Json(evidence))
    .bind(&finding.signature)
    .fetch_one(connection)
    .await?;
    Ok((id, true))
}

/// Gives the findings of an older scheme this release's signatures. Each keeps its id and all that
/// is known of it; where two now have one signature, the older gets the sightings from here on.
pub(crate) async fn regroup(pool: &PgPool) -> Result<()> {
    loop {
        let mut transaction = pool.begin().await?;
        take_turn(&mut transaction).await?;
        let next = sqlx::query_as(
            "SELECT id, evidence FROM findings WHERE signature_version < $1 ORDER BY id LIMIT 1 FOR NO KEY UPDATE",
        );
        let Some::<(i64, Json<Evidence>)>((id, evidence)) =
            next.bind(SCHEME).fetch_optional(&mut *transaction).await?
        else {
            return Ok(());
        };
        match Finding::derive(&evidence) {
            Ok(finding) => {
                replace(&mut transaction, id, &finding, &evidence).await?;
                let assign = sqlx::query(
                    "WITH holder AS (
                         INSERT INTO signatures (version, signature, finding) VALUES ($2, $3, $1)
                         ON CONFLICT (version, signature) DO UPDATE SET finding = signatures.finding RETURNING finding
                     )
                     UPDATE findings SET duplicate_of = nullif(holder.finding, $1) FROM holder WHERE id = $1",
                );
                assign
                    .bind(id)
                    .bind(SCHEME)
                    .bind(&finding.signature)
                    .execute(&mut *transaction)
                    .await?;
            }
            Err(rejection) => tracing::warn!(
                "finding {id} stays as it was, since this release would not make it: {rejection}"
            ),
        }
        sqlx::query("UPDATE findings SET signature_version = $2 WHERE id = $1")
            .bind(id)
            .bind(SCHEME)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
    }
}

pub(crate) async fn add_sightings(connection: &mut PgConnection, counts: &[Count]) -> Result<()> {
    if counts.is_empty() {
        return Ok(());
    }
    // Locked in order, or two uploads would deadlock. A worker may still know older signatures.
    let query = sqlx::query(
        "WITH added AS (
             SELECT finding, sum(sightings) AS more FROM jsonb_to_recordset($1) AS new (signature text, sightings bigint),
                 LATERAL (SELECT finding FROM signatures WHERE signature = new.signature ORDER BY version DESC LIMIT 1) known
             GROUP BY finding
         ), locked AS (
             SELECT id, more FROM findings JOIN added ON id = added.finding ORDER BY id FOR NO KEY UPDATE OF findings
         )
         UPDATE findings SET sightings = sightings + more, last_seen = now() FROM locked WHERE findings.id = locked.id",
    );
    query.bind(Json(counts)).execute(connection).await.map(drop)
}

/// Those that came after the `stamp`, or `None` if there are none. Ids commit in order, so the last is a stamp.
pub(crate) async fn known_since(
    pool: &PgPool,
    stamp: Option<&str>,
) -> Result<Option<KnownFindings>> {
    const MOST: i64 = 5000;
    let after = stamp
        .and_then(|stamp| stamp.strip_prefix(&format!("{SCHEME}."))?.parse().ok())
        .unwrap_or(0i64);
    let query = sqlx::query_as(
        "SELECT finding, signature FROM signatures WHERE version = $1 AND finding > $2 ORDER BY finding LIMIT $3",
    );
    let rows: Vec<(i64, String)> =
        query.bind(SCHEME).bind(after).bind(MOST).fetch_all(pool).await?;
    let stamp = rows.last().map(|(last, _)| format!("{SCHEME}.{last}"));
    Ok(stamp.map(|stamp| KnownFindings {
        stamp,
        findings: rows.into_iter().map(|(_, signature)| Known { signature }).collect(),
    }))
}

/// Some of those whose ids come `after` one, in their order.
pub(crate) async fn blamed_on(
    connection: &mut PgConnection,
    tool: &str,
    after: i64,
) -> Result<Vec<(i64, Finding)>> {
    let query = sqlx::query_as(
        "SELECT id, finding FROM findings WHERE $1 = ANY(tools) AND id > $2 AND duplicate_of IS NULL ORDER BY id LIMIT 500",
    );
    let rows: Vec<(i64, Json<Finding>)> =
        query.bind(tool).bind(after).fetch_all(connection).await?;
    Ok(rows.into_iter().map(|(id, Json(finding))| (id, finding)).collect())
}

pub(crate) async fn lock_evidence(connection: &mut PgConnection, id: i64) -> Result<Evidence> {
    let query = sqlx::query_scalar("SELECT evidence FROM findings WHERE id = $1 FOR NO KEY UPDATE");
    query.bind(id).fetch_one(connection).await.map(|Json(evidence)| evidence)
}

pub(crate) async fn replace(
    connection: &mut PgConnection,
    id: i64,
    finding: &Finding,
    evidence: &Evidence,
) -> Result<()> {
    let query = sqlx::query(
        "UPDATE findings SET finding = $2, evidence = $3, search_text = $4 WHERE id = $1",
    );
    query
        .bind(id)
        .bind(Json(finding))
        .bind(Json(evidence))
        .bind(search_text(finding))
        .execute(connection)
        .await
        .map(drop)
}

pub(crate) async fn confirm(
    connection: &mut PgConnection,
    id: i64,
    confirmation: &Confirmation,
) -> Result<()> {
    let query = sqlx::query("UPDATE findings SET confirmation = $2 WHERE id = $1");
    query.bind(id).bind(Json(confirmation)).execute(connection).await.map(drop)
}

/// In the order of their ids, and the id to go on after if there are more.
pub(crate) async fn page(
    pool: &PgPool,
    filter: &Filter,
) -> Result<(Vec<StoredFinding>, Option<i64>)> {
    let mut findings: Vec<StoredFinding> = sqlx::query_as(select_stored!(
        "WHERE id > $1 AND ($2::text IS NULL OR verdict = $2)
           AND NOT EXISTS (SELECT FROM unnest($3::text[]) word WHERE strpos(search_text, word) = 0)
         ORDER BY id LIMIT $4 + 1"
    ))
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
    sqlx::query_as(select_stored!("WHERE id = $1")).bind(id).fetch_optional(pool).await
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
