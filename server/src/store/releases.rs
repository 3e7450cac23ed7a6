//! Every version that the fleet has had.

use canonball_findings::Release;
use sqlx::{PgConnection, PgPool, Result, types::Json};

pub(crate) async fn insert(pool: &PgPool, releases: &[Release]) -> Result<()> {
    let query = sqlx::query(
        "INSERT INTO releases (subject, version)
         SELECT * FROM jsonb_to_recordset($1) AS new (subject text, version text) ORDER BY 1, 2 ON CONFLICT DO NOTHING",
    );
    query.bind(Json(releases)).execute(pool).await.map(drop)
}

/// One whose retests the caller must queue in this transaction.
pub(crate) async fn take_new(connection: &mut PgConnection) -> Result<Option<Release>> {
    let query = sqlx::query_as(
        "UPDATE releases SET has_retests = true WHERE (subject, version) =
             (SELECT subject, version FROM releases WHERE NOT has_retests LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
         RETURNING subject, version",
    );
    Ok(query
        .fetch_optional(connection)
        .await?
        .map(|(subject, version)| Release { subject, version }))
}
