//! Findings, their evidence and their triage.

use canonball_findings::{Evidence, FORMAT_VERSION, Status};
use canonball_protocol::Count;
use canonball_report::Finding;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgExecutor, PgPool, Result, query, query_as, query_scalar, types::Json};
use utoipa::ToSchema;

use super::signatures::SCHEME;
use crate::model::{SearchKeys, Triage};

#[derive(Serialize, ToSchema)]
pub(crate) struct StoredFinding {
    pub(crate) id: i64,
    #[serde(flatten)]
    pub(crate) finding: Finding,
    /// How many divergences were reduced to it. Workers reduce only a sample of those that they see.
    pub(crate) sightings: i64,
    pub(crate) first_seen: DateTime<Utc>,
    pub(crate) last_seen: DateTime<Utc>,
    /// The name of its reproducer's folder.
    pub(crate) filed_as: Option<String>,
    #[serde(flatten)]
    pub(crate) triage: Triage,
    /// A fixed finding that came back as this one.
    pub(crate) regression_of: Option<i64>,
    pub(crate) confirmation: Option<Confirmation>,
}

/// The result of running a finding on a worker other than the one that found it.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Confirmation {
    pub(crate) worker: String,
    #[serde(flatten)]
    pub(crate) status: Status,
}

/// A query that gives `StoredFinding`s. It takes the SQL that follows `FROM findings`.
macro_rules! query_findings {
    ($rest:literal $(, $argument:expr)*) => {
        query!(
            r#"SELECT id, finding AS "finding: Json<Finding>", sightings, first_seen, last_seen, filed_as, triage AS "triage: Json<Triage>",
                      regression_of, confirmation AS "confirmation: Json<Confirmation>" FROM findings "# + $rest
            $(, $argument)*
        )
        .map(|row| StoredFinding {
            id: row.id,
            finding: row.finding.0,
            sightings: row.sightings,
            first_seen: row.first_seen,
            last_seen: row.last_seen,
            filed_as: row.filed_as,
            triage: row.triage.0,
            regression_of: row.regression_of,
            confirmation: row.confirmation.map(|confirmation| confirmation.0),
        })
    };
}

fn blamed_tools(finding: &Finding) -> Vec<String> {
    finding.blamed_steps().map(|step| finding.route.step(step).tool.to_string()).collect()
}

pub(crate) async fn insert(
    db: &mut PgConnection,
    finding: &Finding,
    evidence: &Evidence,
    regression_of: Option<i64>,
) -> Result<i64> {
    let query = query_scalar!(
        "INSERT INTO findings (tools, format_version, signature_version, finding, evidence, regression_of)
         VALUES ($1, $2, $3, $4, $5, $6) RETURNING id",
        &blamed_tools(finding), FORMAT_VERSION as i32, SCHEME, Json(finding) as _, Json(evidence) as _, regression_of,
    );
    let id = query.fetch_one(&mut *db).await?;
    index(db, id).await.map(|()| id)
}

pub(crate) async fn replace(
    db: &mut PgConnection,
    id: i64,
    finding: &Finding,
    evidence: &Evidence,
) -> Result<()> {
    let query = query!(
        "UPDATE findings SET finding = $2, evidence = $3, tools = $4 WHERE id = $1",
        id,
        Json(finding) as _,
        Json(evidence) as _,
        &blamed_tools(finding),
    );
    query.execute(&mut *db).await?;
    index(db, id).await
}

/// Locks them in the order of their ids, as uploads do, or the two would deadlock.
pub(crate) async fn lock_with_duplicates(db: &mut PgConnection, ids: &[i64]) -> Result<()> {
    let query = query!(
        "SELECT FROM findings WHERE id = ANY($1) OR (triage->>'duplicate_of')::bigint = ANY($1) ORDER BY id FOR NO KEY UPDATE",
        ids,
    );
    query.execute(db).await.map(drop)
}

pub(crate) async fn set_triage(db: &mut PgConnection, id: i64, triage: &Triage) -> Result<()> {
    let query = query!("UPDATE findings SET triage = $2 WHERE id = $1", id, Json(triage) as _);
    query.execute(&mut *db).await?;
    index(db, id).await
}

/// Updates the columns that searches read. The caller has locked the row by writing it.
async fn index(db: &mut PgConnection, id: i64) -> Result<()> {
    let stored = get(&mut *db, id).await?;
    set_search_keys(db, stored.as_slice()).await
}

/// Indexes the findings that an older release stored, or that were changed in SQL.
pub(crate) async fn index_missing(pool: &PgPool) -> Result<()> {
    loop {
        let mut transaction = pool.begin().await?;
        let query = query_findings!("WHERE facets IS NULL ORDER BY id LIMIT 500 FOR NO KEY UPDATE");
        let missing = query.fetch_all(&mut *transaction).await?;
        if missing.is_empty() {
            return Ok(());
        }
        set_search_keys(&mut transaction, &missing).await?;
        transaction.commit().await?;
    }
}

async fn set_search_keys(db: &mut PgConnection, all: &[StoredFinding]) -> Result<()> {
    let keys: Vec<_> = all
        .iter()
        .map(|one| SearchKeys::of(one.id, &one.finding, &one.triage, one.regression_of.is_some()))
        .collect();
    let query = query!(
        "UPDATE findings SET (facets, version_names, timelines, search_text, instructions, rank)
                           = (new.facets, new.version_names, new.timelines, new.search_text, new.instructions, new.rank)
         FROM jsonb_populate_recordset(NULL::findings, $1) new WHERE findings.id = new.id",
        Json(keys) as _,
    );
    query.execute(db).await.map(drop)
}

pub(crate) async fn add_sighting(db: &mut PgConnection, id: i64) -> Result<()> {
    let query = query!(
        "UPDATE findings SET sightings = sightings + 1, last_seen = now() WHERE id = $1",
        id
    );
    query.execute(db).await.map(drop)
}

pub(crate) async fn add_sightings(db: &mut PgConnection, counts: &[Count]) -> Result<()> {
    if counts.is_empty() {
        return Ok(());
    }
    // Rows are locked in order, or two uploads would deadlock. A worker may send signatures of an older scheme.
    let query = query!(
        "WITH added AS (
             SELECT finding, sum(sightings) AS more FROM jsonb_to_recordset($1) AS new (signature text, sightings bigint),
                 LATERAL (SELECT finding FROM signatures WHERE signature = new.signature ORDER BY version DESC LIMIT 1) known
             WHERE sightings > 0 GROUP BY finding
         ), locked AS (
             SELECT id, more FROM findings JOIN added ON id = added.finding ORDER BY id FOR NO KEY UPDATE OF findings
         )
         UPDATE findings SET sightings = sightings + more, last_seen = now() FROM locked WHERE findings.id = locked.id",
        Json(counts) as _,
    );
    query.execute(db).await.map(drop)
}

/// The oldest finding whose signature is of an older scheme. The caller must regroup it in this transaction.
pub(crate) async fn take_outdated(db: &mut PgConnection) -> Result<Option<i64>> {
    let query = query_scalar!(
        "UPDATE findings SET signature_version = $1 WHERE id = (SELECT min(id) FROM findings WHERE signature_version < $1) RETURNING id",
        SCHEME,
    );
    query.fetch_optional(db).await
}

pub(crate) async fn confirm(db: &mut PgConnection, id: i64, result: &Confirmation) -> Result<()> {
    let query =
        query!("UPDATE findings SET confirmation = $2 WHERE id = $1", id, Json(result) as _);
    query.execute(db).await.map(drop)
}

pub(crate) async fn get(db: impl PgExecutor<'_>, id: i64) -> Result<Option<StoredFinding>> {
    query_findings!("WHERE id = $1", id).fetch_optional(db).await
}

/// In the order of `ids`.
pub(crate) async fn many(db: impl PgExecutor<'_>, ids: &[i64]) -> Result<Vec<StoredFinding>> {
    query_findings!("WHERE id = ANY($1) ORDER BY array_position($1, id)", ids).fetch_all(db).await
}

/// One page of the findings that blame the `tool`, starting `after` an id.
pub(crate) async fn blamed_on(
    db: &mut PgConnection,
    tool: &str,
    after: i64,
) -> Result<Vec<StoredFinding>> {
    let query =
        query_findings!("WHERE $1 = ANY(tools) AND id > $2 ORDER BY id LIMIT 500", tool, after);
    query.fetch_all(db).await
}

pub(crate) async fn next_id(pool: &PgPool, after: i64) -> Result<Option<i64>> {
    query_scalar!("SELECT min(id) FROM findings WHERE id > $1", after).fetch_one(pool).await
}

pub(crate) async fn duplicates_of(db: &mut PgConnection, id: i64) -> Result<Vec<StoredFinding>> {
    query_findings!("WHERE (triage->>'duplicate_of')::bigint = $1", id).fetch_all(db).await
}

/// The finding's signature, and how many older findings have the same one.
pub(crate) async fn identity(db: &mut PgConnection, id: i64) -> Result<(String, i64)> {
    let query = query!(
        r#"SELECT signature AS "signature!", (SELECT count(*) FROM findings WHERE id < $1 AND finding->>'signature' = signature) AS "older!"
           FROM (SELECT finding->>'signature' AS signature FROM findings WHERE id = $1) own"#,
        id,
    );
    query.map(|row| (row.signature, row.older)).fetch_one(db).await
}

/// The ids of the finding's first 100 duplicates, and of its first 100 regressions.
pub(crate) async fn related(pool: &PgPool, id: i64) -> Result<(Vec<i64>, Vec<i64>)> {
    // `id + 0` keeps the planner from walking the whole primary key.
    let query = query!(
        r#"SELECT ARRAY(SELECT id FROM findings WHERE (triage->>'duplicate_of')::bigint = $1 ORDER BY id + 0 LIMIT 100) AS "duplicates!",
                  ARRAY(SELECT id FROM findings WHERE regression_of = $1 ORDER BY id + 0 LIMIT 100) AS "regressions!""#,
        id,
    );
    query.map(|row| (row.duplicates, row.regressions)).fetch_one(pool).await
}

/// Another finding that probably has the same cause.
#[derive(Serialize, ToSchema)]
pub(crate) struct SuggestedMerge {
    pub(crate) id: i64,
    pub(crate) summary: String,
    /// The likely causes that the two share.
    pub(crate) causes: Vec<String>,
}

/// Up to five, from among the oldest with each of its likely causes. Those that share most come first.
pub(crate) async fn suggested_merges(pool: &PgPool, id: i64) -> Result<Vec<SuggestedMerge>> {
    let query = query_as!(
        SuggestedMerge,
        r#"WITH standing AS NOT MATERIALIZED (SELECT * FROM findings WHERE triage->>'status' NOT IN ('duplicate', 'invalid')),
           shared AS (
               SELECT alike.id, array_agg(cause) AS causes
               FROM standing own, jsonb_array_elements_text(own.likely_causes) cause,
                    LATERAL (SELECT id FROM standing WHERE likely_causes ? cause AND id <> $1 ORDER BY id LIMIT 5) alike
               WHERE own.id = $1 GROUP BY alike.id
           )
           SELECT id AS "id!", finding->>'summary' AS "summary!", causes AS "causes!"
           FROM shared JOIN findings USING (id) ORDER BY cardinality(causes) DESC, id LIMIT 5"#,
        id,
    );
    query.fetch_all(pool).await
}

pub(crate) async fn evidence(db: impl PgExecutor<'_>, id: i64) -> Result<Evidence> {
    let query = query_scalar!(
        r#"SELECT evidence AS "evidence: Json<Evidence>" FROM findings WHERE id = $1"#,
        id
    );
    Ok(query.fetch_one(db).await?.0)
}

pub(crate) async fn count(pool: &PgPool) -> Result<i64> {
    query_scalar!(r#"SELECT count(*) AS "count!" FROM findings"#).fetch_one(pool).await
}

/// Locks the first finding `after` an id that has no reproducer folder and is not invalid.
pub(crate) async fn lock_unfiled(db: &mut PgConnection, after: i64) -> Result<Option<i64>> {
    let query = query_scalar!(
        "SELECT id FROM findings WHERE filed_as IS NULL AND id > $1 AND triage->>'status' <> 'invalid'
         ORDER BY id LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED",
        after,
    );
    query.fetch_optional(db).await
}

pub(crate) async fn mark_filed(db: &mut PgConnection, id: i64, folder: &str) -> Result<()> {
    let query = query!("UPDATE findings SET filed_as = $2 WHERE id = $1", id, folder);
    query.execute(db).await.map(drop)
}
