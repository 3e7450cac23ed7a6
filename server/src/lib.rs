//! Ingest, minimization jobs, filing, the API and the dashboard.
//!
//! Postgres is the only state. The server runs no compiler, and takes no worker's word: it judges
//! what it is sent with its own oracle.

mod database;
mod filing;
mod postgres;
mod store;
mod web;

use std::{net::SocketAddr, path::PathBuf, sync::Arc};

use anyhow::Result;
pub use database::Database;
pub use filing::write_reproducer;
pub use postgres::{PrivatePostgres, installed_postgres};
use sqlx::PgPool;
use tokio::{net::TcpListener, runtime::Runtime, sync::Notify};

/// What every request handler shares.
#[derive(Clone)]
struct App {
    pool: PgPool,
    /// Wakes the filer.
    new_finding: Arc<Notify>,
}

/// Serves on threads of its own until it is dropped.
pub struct Server {
    app: App,
    runtime: Runtime,
}

impl Server {
    /// Migrates the database and starts serving. Reproducers are filed under `reproducers`.
    pub fn start(
        listener: std::net::TcpListener,
        database: &Database,
        reproducers: PathBuf,
    ) -> Result<Self> {
        let runtime = Runtime::new()?;
        let app = App { pool: runtime.block_on(database.open())?, new_finding: Arc::default() };
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
        let routes = web::routes(app.clone()).into_make_service_with_connect_info::<SocketAddr>();
        runtime.spawn(async { axum::serve(listener, routes).await });
        runtime.spawn(filing::file_forever(app.clone(), reproducers));
        Ok(Self { app, runtime })
    }

    pub fn finding_count(&self) -> Result<i64> {
        Ok(self.runtime.block_on(store::findings::count(&self.app.pool))?)
    }
}
