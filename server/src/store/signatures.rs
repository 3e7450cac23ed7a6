//! Which finding each signature belongs to.

use canonball_findings::SIGNATURE_VERSION;
use canonball_protocol::{Count, KnownFinding, KnownFindings};
use sqlx::{PgConnection, PgPool, Result, query, query_scalar, types::Json};

pub(crate) const SCHEME: i32 = SIGNATURE_VERSION as i32;
const MAX_PER_HEARTBEAT: i64 = 5000;

/// Takes the signature lock until the transaction ends. It must come before any lock on a finding.
///
/// New findings and triage decisions are rare, so they all take it. That makes one finding for each
/// signature, and commits ids and revisions in order, so that a reader who pages by them misses none.
pub(crate) async fn lock(db: &mut PgConnection) -> Result<()> {
    query!("SELECT FROM pg_advisory_xact_lock(hashtext('signatures'))").execute(db).await.map(drop)
}

/// A query for what workers are told about signatures. A duplicate is fixed or muted when its original is.
macro_rules! query_known {
    ($condition:literal $(, $argument:expr)*) => {
        query!(
            r#"SELECT own.id, revision,
                      coalesce(original.triage, '{}') || jsonb_strip_nulls(own.triage) || jsonb_build_object('signature', signature) AS "known!: Json<KnownFinding>"
               FROM signatures s JOIN findings own ON own.id = s.finding
               LEFT JOIN findings original ON original.id = (own.triage->>'duplicate_of')::bigint
               WHERE version = $1 AND "# + $condition,
            SCHEME $(, $argument)*
        )
    };
}

/// The finding that has the signature, and whether it is fixed or muted.
pub(crate) async fn owner(
    db: &mut PgConnection,
    signature: &str,
) -> Result<Option<(i64, KnownFinding)>> {
    let query = query_known!("signature = $2", signature);
    query.map(|row| (row.id, row.known.0)).fetch_optional(db).await
}

pub(crate) async fn assign(db: &mut PgConnection, signature: &str, finding: i64) -> Result<()> {
    let query = query!(
        "INSERT INTO signatures (version, signature, finding) VALUES ($1, $2, $3)
         ON CONFLICT (version, signature) DO UPDATE SET finding = $3, revision = DEFAULT",
        SCHEME,
        signature,
        finding,
    );
    query.execute(db).await.map(drop)
}

/// Afterwards, the next divergence with the finding's signature makes a new finding.
pub(crate) async fn release(db: &mut PgConnection, finding: i64) -> Result<()> {
    let query =
        query!("DELETE FROM signatures WHERE version = $1 AND finding = $2", SCHEME, finding);
    query.execute(db).await.map(drop)
}

/// The signatures that belong to no finding in any scheme.
pub(crate) async fn unknown_among(pool: &PgPool, counts: &[Count]) -> Result<Vec<String>> {
    if counts.is_empty() {
        return Ok(Vec::new());
    }
    let given: Vec<_> = counts.iter().map(|count| count.signature.clone()).collect();
    let query = query_scalar!(
        r#"SELECT given AS "given!" FROM unnest($1::text[]) given WHERE NOT EXISTS (SELECT FROM signatures WHERE signature = given)"#,
        &given,
    );
    query.fetch_all(pool).await
}

/// Makes the next heartbeat of each worker tell it again about the finding and its duplicates.
pub(crate) async fn revise(db: &mut PgConnection, finding: i64) -> Result<()> {
    let query = query!(
        "UPDATE signatures SET revision = DEFAULT
         WHERE version = $1 AND finding = ANY($2::bigint || ARRAY(SELECT id FROM findings WHERE (triage->>'duplicate_of')::bigint = $2))",
        SCHEME, finding,
    );
    query.execute(db).await.map(drop)
}

/// Changes whenever the database may have lost data: restoring a dump makes new tables, and any other
/// restore restarts Postgres.
async fn epoch(pool: &PgPool) -> Result<String> {
    let query = query_scalar!(
        r#"SELECT left(md5(concat(extract(epoch FROM pg_postmaster_start_time()), ' ', 'findings'::regclass::oid)), 16) AS "epoch!""#
    );
    query.fetch_one(pool).await
}

/// The signatures that were added or changed after the `stamp`, or `None` if there are none. A stamp
/// from another scheme or epoch starts again from the beginning.
pub(crate) async fn known_since(
    pool: &PgPool,
    stamp: Option<&str>,
) -> Result<Option<KnownFindings>> {
    let prefix = format!("{SCHEME}.{}.", epoch(pool).await?);
    let after: Option<i64> = stamp.and_then(|stamp| stamp.strip_prefix(&prefix)?.parse().ok());
    let query = query_known!(
        "revision > $2 ORDER BY revision LIMIT $3",
        after.unwrap_or(0),
        MAX_PER_HEARTBEAT
    );
    let (rows, is_from_start) = (query.fetch_all(pool).await?, after.is_none());
    let last = rows.last().map(|row| row.revision).or(is_from_start.then_some(0));
    Ok(last.map(|last| KnownFindings {
        stamp: format!("{prefix}{last}"),
        is_from_start,
        findings: rows.into_iter().map(|row| row.known.0).collect(),
    }))
}
