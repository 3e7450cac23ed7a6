//! Connecting to Postgres and migrating it.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use sqlx::{
    Connection, PgConnection, PgPool,
    postgres::{PgConnectOptions, PgPoolOptions},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long to wait for a Postgres that answers but is still replaying its log after a crash.
const RECOVERY_TIMEOUT: Duration = Duration::from_secs(60);
const STARTING_UP: &str = "57P03";

pub struct Database {
    pub(crate) options: PgConnectOptions,
}

impl Database {
    /// Errors never repeat the URL, which may hold a password.
    pub fn at(url: &str) -> Result<Self> {
        let remedy = "write it as postgres://USER:PASSWORD@HOST/NAME";
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(anyhow!("DATABASE_URL is not a Postgres URL; {remedy}"));
        }
        let options = url
            .parse()
            .map_err(|error| anyhow!("DATABASE_URL cannot be read ({error}); {remedy}"))?;
        Ok(Self { options })
    }

    /// The migrator takes a lock in the database, so any number of servers may start at once.
    pub(crate) async fn open(&self, connections: u32) -> Result<PgPool> {
        // A pool would retry a refused connection in silence, so the first one is made without it.
        let mut connection = self.first_connection().await.map_err(|cause| {
            let (host, port) = (self.options.get_host(), self.options.get_port());
            anyhow!(
                "cannot use Postgres at {host}:{port} ({cause}); start it, or correct DATABASE_URL"
            )
        })?;
        sqlx::migrate!("../migrations").run(&mut connection).await.map_err(|error| {
            anyhow!("cannot migrate the database ({error}); use an empty database, or one from this release or an older one")
        })?;
        Ok(PgPoolOptions::new()
            .max_connections(connections)
            // The test would double the round trips. A dead connection fails one request, and the client retries it.
            .test_before_acquire(false)
            .acquire_timeout(CONNECT_TIMEOUT)
            .connect_lazy_with(self.options.clone()))
    }

    async fn first_connection(&self) -> Result<PgConnection, String> {
        let started = Instant::now();
        loop {
            let attempt =
                tokio::time::timeout(CONNECT_TIMEOUT, PgConnection::connect_with(&self.options))
                    .await;
            match attempt.map_err(|_| "it did not answer".to_owned())? {
                Err(sqlx::Error::Database(error))
                    if error.code().as_deref() == Some(STARTING_UP)
                        && started.elapsed() < RECOVERY_TIMEOUT =>
                {
                    tokio::time::sleep(Duration::from_millis(200)).await;
                }
                result => return result.map_err(|error| error.to_string()),
            }
        }
    }
}
