//! Tokens, by their hashes.

use sqlx::{PgPool, Result};

use crate::{Role, TokenRecord};

/// Says whether the name was free.
pub(crate) async fn insert(pool: &PgPool, name: &str, role: Role, hash: &[u8]) -> Result<bool> {
    let query = sqlx::query(
        "INSERT INTO tokens (name, role, hash) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
    );
    Ok(query.bind(name).bind(role.to_string()).bind(hash).execute(pool).await?.rows_affected() > 0)
}

pub(crate) async fn revoke(pool: &PgPool, name: &str) -> Result<bool> {
    let query =
        sqlx::query("UPDATE tokens SET revoked = now() WHERE name = $1 AND revoked IS NULL");
    Ok(query.bind(name).execute(pool).await?.rows_affected() > 0)
}

/// Its name and its role, unless it is revoked.
pub(crate) async fn find(pool: &PgPool, hash: &[u8]) -> Result<Option<(String, Role)>> {
    let query = sqlx::query_as("SELECT name, role FROM tokens WHERE hash = $1 AND revoked IS NULL");
    let found: Option<(String, String)> = query.bind(hash).fetch_optional(pool).await?;
    Ok(found.and_then(|(name, role)| Some((name, role.parse().ok()?))))
}

pub(crate) async fn all(pool: &PgPool) -> Result<Vec<TokenRecord>> {
    sqlx::query_as("SELECT name, role, created, revoked FROM tokens ORDER BY id")
        .fetch_all(pool)
        .await
}
