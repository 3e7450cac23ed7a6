//! `canonball worker`.

use std::{env, process::ExitCode};

use anyhow::{Result, ensure};
use canonball_protocol::Client;
use canonball_route::is_line;
use canonball_runner::Toolchains;
use canonball_workers::Agent;
use nix::unistd::gethostname;

use crate::{arguments::fleet::Worker, setup, terminal::log_as_service};

pub(crate) fn run(arguments: &Worker) -> Result<ExitCode> {
    let (endpoint, effort) =
        (arguments.credentials.endpoint(&arguments.server)?, &arguments.effort);
    ensure!(
        endpoint.token.is_some(),
        "a worker needs a token; set CANONBALL_TOKEN or --token-file"
    );
    let name = arguments
        .name
        .clone()
        .map_or_else(|| gethostname().map(|name| name.to_string_lossy().into_owned()), Ok)?;
    ensure!(!name.is_empty() && is_line(&name, 200), "--name must be one line of 1 to 200 bytes");
    log_as_service(&arguments.log)?;
    let settings = setup::settings_without_signals(env::temp_dir(), effort.limits)?;
    let drain = settings.stop.child();
    setup::on_signals(vec![drain.clone(), settings.stop.clone()])?;

    let routes = setup::routes(&settings.config, &arguments.routes)?;
    let agent = Agent {
        name,
        client: Client::new(&endpoint)?,
        spool: arguments
            .spool
            .clone()
            .map_or_else(|| setup::data_folder(None).map(|data| data.join("spool")), Ok)?,
        spool_bytes: (arguments.spool_size * f64::from(1 << 20)) as u64,
        allowed: arguments.allow.clone(),
        required_gpus: arguments.required_gpus.clone(),
        threads: effort.threads(),
        seed: effort.seed(),
        seeds: effort.seeds(&Toolchains::discover(&settings)?)?,
        inspection_interval: arguments.inspection_interval,
        routes,
        settings,
        drain,
    };
    agent.run(&Default::default()).map(|()| ExitCode::SUCCESS)
}
