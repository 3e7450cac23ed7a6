//! Creates, revokes and lists access tokens.

use anyhow::{Result, ensure};
use canonball_route::is_plain_name;
use sha2::{Digest, Sha256};
use sqlx::PgPool;
use tokio::runtime::Runtime;
use uuid::Uuid;

use crate::{
    database::Database,
    model::Role,
    store::{TokenRecord, tokens},
};

pub(crate) fn hash(token: &str) -> Vec<u8> {
    Sha256::digest(token).to_vec()
}

/// Works directly on the database, since the API cannot be used before there is a token.
pub struct Tokens {
    pool: PgPool,
    runtime: Runtime,
}

impl Tokens {
    pub fn open(database: &Database) -> Result<Self> {
        let runtime = Runtime::new()?;
        Ok(Self { pool: runtime.block_on(database.open(1))?, runtime })
    }

    /// Returns the token. Only its hash is stored, so it cannot be shown again.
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

    /// Returns false if there is no such token.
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
