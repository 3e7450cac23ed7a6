//! How far each worker's uploads have got.

use sqlx::{PgConnection, Result, query};
use uuid::Uuid;

/// Returns whether the upload is new. A concurrent copy of it waits here until this transaction ends.
pub(crate) async fn advance(db: &mut PgConnection, stream: Uuid, sequence: u64) -> Result<bool> {
    let query = query!(
        "INSERT INTO streams (id, sequence) VALUES ($1, $2)
         ON CONFLICT (id) DO UPDATE SET sequence = $2, seen = now() WHERE streams.sequence < $2",
        stream,
        sequence as i64,
    );
    Ok(query.execute(db).await?.rows_affected() > 0)
}
