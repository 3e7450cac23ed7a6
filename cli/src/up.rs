//! `canonball up`: a database, the server and local workers, until Ctrl-C.

use std::{
    fs::{self, File, OpenOptions, TryLockError},
    io::Write,
    net::Ipv4Addr,
    os::unix::fs::OpenOptionsExt,
    path::Path,
    process::ExitCode,
};

use anyhow::{Context, Result, anyhow, bail};
use canonball_protocol::{Client, Endpoint};
use canonball_server::{
    Database, Options, PrivatePostgres, Role, Server, Tokens, Tracker, TrackerSettings,
};
use canonball_workers::{Agent, Plan, usual_routes};
use itertools::Itertools;
use uuid::Uuid;

use crate::{
    arguments::{
        Up,
        fleet::{INSPECTION_INTERVAL, SPOOL_MEBIBYTES},
    },
    campaign, setup,
    terminal::Terminal,
};

pub(crate) fn run(arguments: &Up) -> Result<ExitCode> {
    let (listener, external) = (setup::listen(&arguments.listen)?, setup::database()?);
    let data = setup::data_folder(arguments.data.as_ref())?;
    let _lock = lock(&data)?;
    let scratch = data.join("canonball-scratch");
    // Only a process that was killed leaves any.
    let _ = fs::remove_dir_all(&scratch);
    fs::create_dir(&scratch)?;

    let terminal = Terminal::new()?;
    let settings = setup::settings(scratch, arguments.campaign.effort.tool_timeout)?;
    // A route that cannot run should be an error now, and not a campaign that no worker takes.
    let Plan { threads, seed, seeds, .. } = setup::plan(&arguments.campaign, None, &settings)?;
    let mut trackers = setup::trackers(&settings.config)?;
    if trackers.is_empty() {
        trackers.push(Tracker::new(
            "folder",
            TrackerSettings { folder: Some("reports".into()), ..Default::default() },
            &data,
        )?);
    }
    let private;
    let database = match external {
        Some(database) => database,
        None => {
            private = PrivatePostgres::start(&data.join("postgres"))?;
            private.database()
        }
    };

    let mut address = listener.local_addr()?;
    let reproducers = data.join("reproducers");
    let server = Server::start(
        listener,
        &database,
        Options { reproducers: Some(reproducers.clone()), trackers, ..Options::default() },
    )?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let (url, token_file) = (format!("http://{address}"), data.join("token"));
    let token = admin_token(&database, &token_file)?;
    terminal.print(&format!(
        "Dashboard:   {url}/\nSign in:     {url}/sign-in?token={token}\nToken:       {}\nReproducers: {}",
        token_file.display(),
        reproducers.display()
    ))?;

    let client = Client::new(&Endpoint { url, token: Some(token), authority: None })?;
    let named: Vec<_> =
        arguments.campaign.routes.iter().map(|text| settings.config.route(text)).try_collect()?;
    for route in if named.is_empty() { usual_routes(&settings.config) } else { named.clone() } {
        campaign::create(&client, route, None, arguments.campaign.focus.as_ref())?;
    }
    let agent = Agent {
        name: "local".into(),
        client,
        spool: data.join("spool"),
        spool_bytes: SPOOL_MEBIBYTES << 20,
        allowed: Vec::new(),
        routes: named,
        threads,
        seed,
        seeds,
        inspection_interval: humantime::parse_duration(INSPECTION_INTERVAL)?,
        drain: settings.stop.child(),
        settings,
    };
    terminal.watch(|tally| agent.run(tally), || server.finding_count().ok()?.try_into().ok())?;
    Ok(ExitCode::SUCCESS)
}

/// The one in the `file` while that is valid, so that a browser stays signed in.
fn admin_token(database: &Database, file: &Path) -> Result<String> {
    let (tokens, kept) = (Tokens::open(database)?, fs::read_to_string(file).unwrap_or_default());
    if tokens.is_valid(kept.trim())? {
        return Ok(kept.trim().to_owned());
    }
    let token = tokens.create(&format!("up-{:08x}", Uuid::new_v4().as_fields().0), Role::Admin)?;
    let private = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(file);
    private
        .and_then(|mut private| writeln!(private, "{token}"))
        .with_context(|| format!("cannot write {file:?}"))?;
    Ok(token)
}

/// The system releases the lock when the process ends, however it ends.
fn lock(data: &Path) -> Result<File> {
    let file = fs::create_dir_all(data).and_then(|()| File::create(data.join("canonball.lock")));
    let file = file.map_err(|error| {
        anyhow!("cannot write to {data:?} ({error}); choose another folder with --data")
    })?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            bail!(
                "another `canonball up` is using {data:?}; stop it, or choose another folder with --data"
            )
        }
        Err(TryLockError::Error(error)) => {
            Err(error).with_context(|| format!("cannot lock {data:?}"))
        }
    }
}
