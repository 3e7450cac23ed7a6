//! Tokens and their roles.

use anyhow::{Result, ensure};
use canonball_findings::is_plain_name;
use chrono::{DateTime, Utc};
use serde::Serialize;
use sha2::{Digest, Sha256};
use sqlx::{FromRow, PgPool};
use tokio::runtime::Runtime;
use uuid::Uuid;

use crate::{Database, store::tokens};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    /// Sends results and takes jobs, and reads nothing.
    Worker,
    Reader,
    /// Reads, and acts on findings.
    Triager,
    Admin,
}

impl Role {
    pub(crate) fn includes(self, other: Self) -> bool {
        self == other || self == Self::Admin || (self, other) == (Self::Triager, Self::Reader)
    }
}

#[derive(Serialize, FromRow)]
pub struct TokenRecord {
    pub name: String,
    pub role: String,
    pub created: DateTime<Utc>,
    pub revoked: Option<DateTime<Utc>>,
}

pub(crate) fn hash(token: &str) -> Vec<u8> {
    Sha256::digest(token).to_vec()
}

/// Works on the database itself, since the first token can come from nowhere else.
pub struct Tokens {
    pool: PgPool,
    runtime: Runtime,
}

impl Tokens {
    pub fn open(database: &Database) -> Result<Self> {
        let runtime = Runtime::new()?;
        Ok(Self { pool: runtime.block_on(database.open(1))?, runtime })
    }

    /// The token, which is never shown again.
    pub fn create(&self, name: &str, role: Role) -> Result<String> {
        ensure!(
            is_plain_name(name),
            "a token's name is up to 64 letters, digits, dots, hyphens and underscores"
        );
        let token = format!("cb_{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
        let is_new =
            self.runtime.block_on(tokens::insert(&self.pool, name, role, &hash(&token)))?;
        ensure!(is_new, "there is a token called {name}; revoke it, or choose another name");
        Ok(token)
    }

    /// Says whether there was one.
    pub fn revoke(&self, name: &str) -> Result<bool> {
        Ok(self.runtime.block_on(tokens::revoke(&self.pool, name))?)
    }

    pub fn is_valid(&self, token: &str) -> Result<bool> {
        Ok(self.runtime.block_on(tokens::find(&self.pool, &hash(token)))?.is_some())
    }

    pub fn list(&self) -> Result<Vec<TokenRecord>> {
        Ok(self.runtime.block_on(tokens::all(&self.pool))?)
    }
}
