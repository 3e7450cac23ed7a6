//! The corpus entries that workers share.

use canonball_protocol::{CorpusOffer, CorpusShare, MAX_SHARED_PROGRAMS};
use sqlx::{PgPool, Result, query};

/// A reader can miss an entry that commits late. That is harmless in a corpus.
pub(crate) async fn exchange(pool: &PgPool, offer: &CorpusOffer) -> Result<CorpusShare> {
    let query = query!(
        "WITH stored AS (
             INSERT INTO corpus (route, worker, program)
             SELECT $1, $2, program FROM unnest($3::text[]) program ORDER BY program ON CONFLICT DO NOTHING
         )
         SELECT id, program FROM corpus WHERE route = $1 AND id > $4 AND worker <> $2 ORDER BY id LIMIT $5",
        offer.route.without_versions().to_string(), offer.worker, &offer.programs, offer.after, MAX_SHARED_PROGRAMS as i64,
    );
    let rows = query.fetch_all(pool).await?;
    let cursor = rows.last().map_or(offer.after, |row| row.id);
    Ok(CorpusShare { programs: rows.into_iter().map(|row| row.program).collect(), cursor })
}
