//! The corpus entries that workers share.

use canonball_protocol::{CorpusOffer, CorpusShare, MAX_SHARED_PROGRAMS};
use sqlx::{PgPool, Result};

/// An entry that commits late can be passed over. A corpus can spare it.
pub(crate) async fn exchange(pool: &PgPool, offer: &CorpusOffer) -> Result<CorpusShare> {
    let query = sqlx::query_as(
        "WITH stored AS (
             INSERT INTO corpus (route, worker, program)
             SELECT $1, $2, program FROM unnest($3::text[]) program ORDER BY program ON CONFLICT DO NOTHING
         )
         SELECT id, program FROM corpus WHERE route = $1 AND id > $4 AND worker <> $2 ORDER BY id LIMIT $5",
    );
    let query = query
        .bind(offer.route.without_versions().to_string())
        .bind(offer.worker)
        .bind(&offer.programs);
    let rows: Vec<(i64, String)> =
        query.bind(offer.after).bind(MAX_SHARED_PROGRAMS as i64).fetch_all(pool).await?;
    let cursor = rows.last().map_or(offer.after, |&(id, _)| id);
    Ok(CorpusShare { programs: rows.into_iter().map(|(_, program)| program).collect(), cursor })
}
