//! `canonball server`.

use std::{process::ExitCode, time::Duration};

use anyhow::{Context, Result, ensure};
use canonball_runner::Stop;
use canonball_server::{Options, Server};
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use crate::{arguments::fleet, setup, terminal::log_as_service};

pub(crate) fn run(arguments: &fleet::Server) -> Result<ExitCode> {
    let fleet::Server { tls_certificate, tls_key, .. } = arguments;
    ensure!(
        tls_certificate.is_some() == tls_key.is_some(),
        "--tls-certificate and --tls-key must be given together"
    );
    let database = setup::database()?
        .context("set DATABASE_URL to postgres://USER:PASSWORD@HOST/NAME, or run `canonball up`")?;
    let options = Options {
        public: arguments.public,
        tls: tls_certificate.clone().zip(tls_key.clone()).map(Into::into),
        reproducers: arguments.reproducers.clone(),
        trackers: setup::trackers(&setup::config()?)?,
        lease: arguments.lease,
        requests_per_second: arguments.requests_per_second,
        max_backlog: arguments.max_backlog,
        comparison_interval: arguments.comparison_interval.0,
        database_connections: arguments.database_connections,
    };
    log_as_service(&arguments.log)?;
    // Each worker keeps a connection or two.
    let (_, most_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most_files, most_files)?;
    let listener = setup::listen(&arguments.listen)?;
    let url = format!(
        "{}://{}",
        if options.tls.is_some() { "https" } else { "http" },
        listener.local_addr()?
    );
    let (_server, stop) = (Server::start(listener, &database, options)?, Stop::default());
    setup::on_signals(vec![stop.clone()])?;
    tracing::info!("serving on {url}");
    stop.wait(Duration::MAX);
    Ok(ExitCode::SUCCESS)
}
