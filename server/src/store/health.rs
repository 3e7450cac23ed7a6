//! Whether the database answers.

use sqlx::{PgPool, Result, query};

pub(crate) async fn ping(pool: &PgPool) -> Result<()> {
    query!("SELECT").execute(pool).await.map(drop)
}
