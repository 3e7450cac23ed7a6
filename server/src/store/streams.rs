//! How far each worker's uploads have got.

use sqlx::{PgConnection, Result};
use uuid::Uuid;

/// Says whether the upload is new. A twin that is under way elsewhere waits here for this one's end.
pub(crate) async fn advance(
    connection: &mut PgConnection,
    stream: Uuid,
    sequence: u64,
) -> Result<bool> {
    let query = sqlx::query(
        "INSERT INTO streams (id, sequence) VALUES ($1, $2)
         ON CONFLICT (id) DO UPDATE SET sequence = $2, seen = now() WHERE streams.sequence < $2",
    );
    Ok(query.bind(stream).bind(sequence as i64).execute(connection).await?.rows_affected() > 0)
}
