//! Starts and stops a server: its database, its listener and its background tasks.

use std::{
    net::{SocketAddr, TcpListener},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, Result};
use axum_server::{Handle, tls_rustls::RustlsConfig};
use tokio::{runtime::Runtime, task::JoinHandle};

use crate::{
    app::{App, Options},
    database::Database,
    domain::{filing, housekeeping, reproducers, review},
    store::findings,
    web,
};

/// How long to wait for a connection's first request, and for unfinished requests at shutdown.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the review of stored findings may delay the start.
const REVIEW_WAIT: Duration = Duration::from_secs(2);

/// Serves on threads of its own until it is dropped.
pub struct Server {
    app: App,
    handle: Handle<SocketAddr>,
    serving: JoinHandle<std::io::Result<()>>,
    runtime: Runtime,
}

impl Server {
    /// Migrates the database and starts serving.
    pub fn start(listener: TcpListener, database: &Database, options: Options) -> Result<Self> {
        let runtime = Runtime::new()?;
        let load = |[chain, key]: &[PathBuf; 2]| {
            let loaded = runtime.block_on(RustlsConfig::from_pem_file(chain, key));
            loaded.with_context(|| format!("cannot use {chain:?} and {key:?} for TLS"))
        };
        let tls = options.tls.as_ref().map(load).transpose()?;
        let pool = runtime.block_on(database.open(options.database_connections))?;
        runtime.block_on(review::regroup(&pool)).context("cannot regroup the findings")?;
        runtime.block_on(findings::index_missing(&pool)).context("cannot index the findings")?;
        let app = App::new(pool, options);

        // A small database is reviewed before anyone reads it, and a large one while it is served.
        let review = runtime.spawn(review::review_all(app.pool.clone()));
        let _ = runtime.block_on(async { tokio::time::timeout(REVIEW_WAIT, review).await });

        listener.set_nonblocking(true)?;
        let (handle, routes) =
            (Handle::new(), web::routes(&app).into_make_service_with_connect_info::<SocketAddr>());
        let entered = runtime.enter();
        let server = axum_server::from_tcp(listener)?
            .handle(handle.clone())
            .first_request_timeout(CLIENT_TIMEOUT);
        let serving = match tls {
            Some(tls) => tokio::spawn(
                server.acceptor(axum_server::tls_rustls::RustlsAcceptor::new(tls)).serve(routes),
            ),
            None => tokio::spawn(server.serve(routes)),
        };
        tokio::spawn(housekeeping::run_forever(app.clone()));
        tokio::spawn(reproducers::write_forever(app.clone()));
        for tracker in &app.options.trackers {
            tokio::spawn(filing::deliver_forever(app.clone(), tracker.clone()));
        }
        drop(entered);
        Ok(Self { app, handle, serving, runtime })
    }

    pub fn finding_count(&self) -> Result<i64> {
        Ok(self.runtime.block_on(findings::count(&self.app.pool))?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.handle.graceful_shutdown(Some(CLIENT_TIMEOUT));
        let _ = self.runtime.block_on(&mut self.serving);
    }
}
