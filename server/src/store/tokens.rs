//! Access tokens. Only their hashes are stored.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgPool, Result, query, query_as};

use crate::model::Role;

#[derive(Serialize)]
pub struct TokenRecord {
    pub name: String,
    pub role: String,
    pub created: DateTime<Utc>,
    pub revoked: Option<DateTime<Utc>>,
}

/// Returns false if the name is taken.
pub(crate) async fn insert(pool: &PgPool, name: &str, role: Role, hash: &[u8]) -> Result<bool> {
    let query = query!(
        "INSERT INTO tokens (name, role, hash) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        name,
        role.to_string(),
        hash,
    );
    Ok(query.execute(pool).await?.rows_affected() > 0)
}

pub(crate) async fn revoke(pool: &PgPool, name: &str) -> Result<bool> {
    let query =
        query!("UPDATE tokens SET revoked = now() WHERE name = $1 AND revoked IS NULL", name);
    Ok(query.execute(pool).await?.rows_affected() > 0)
}

/// The token's name and role, unless it is unknown or revoked.
pub(crate) async fn find(pool: &PgPool, hash: &[u8]) -> Result<Option<(String, Role)>> {
    let query = query!("SELECT name, role FROM tokens WHERE hash = $1 AND revoked IS NULL", hash);
    Ok(query.fetch_optional(pool).await?.and_then(|row| Some((row.name, row.role.parse().ok()?))))
}

pub(crate) async fn all(pool: &PgPool) -> Result<Vec<TokenRecord>> {
    let query =
        query_as!(TokenRecord, "SELECT name, role, created, revoked FROM tokens ORDER BY id");
    query.fetch_all(pool).await
}
