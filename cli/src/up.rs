//! `canonball up`: a database, the server and local workers, until Ctrl-C.

use std::{
    fs::{self, File, TryLockError},
    io::Write,
    net::Ipv4Addr,
    path::Path,
    process::ExitCode,
    thread,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use canonball_protocol::{Client, Endpoint};
use canonball_runner::{Stop, usual_routes};
use canonball_server::{
    Database, Options, PrivatePostgres, Role, Server, Tokens, Tracker, TrackerSettings,
};
use canonball_workers::{Agent, Plan};
use uuid::Uuid;

use crate::{
    arguments::{
        Up,
        fleet::{INSPECTION_INTERVAL, SPOOL_MEBIBYTES},
    },
    campaign, local_token, setup,
    terminal::Terminal,
};

const POSTGRES_POLL: Duration = Duration::from_secs(1);
/// The processes of a killed Postgres take a moment to go, and a new one does not start until then.
const POSTGRES_ATTEMPTS: u32 = 10;

pub(crate) fn run(arguments: &Up) -> Result<ExitCode> {
    let (listener, external) = (setup::listen(&arguments.listen)?, setup::database()?);
    let data = setup::data_folder(arguments.data.as_ref())?;
    let _lock = lock(&data)?;
    let scratch = data.join("canonball-scratch");
    // Only a process that was killed leaves any.
    let _ = fs::remove_dir_all(&scratch);
    fs::create_dir(&scratch)?;

    let terminal = Terminal::new()?;
    let settings = setup::settings_without_signals(scratch, arguments.campaign.effort.limits)?;
    setup::on_signals(vec![settings.stop.clone()])?;
    // A route that cannot run should be an error now, and not a campaign that no worker takes.
    let Plan { threads, seed, seeds, .. } = setup::plan(&arguments.campaign, None, &settings)?;
    let mut trackers = setup::trackers(&settings.config)?;
    if trackers.is_empty() {
        let folder = TrackerSettings { folder: Some("reports".into()), ..Default::default() };
        trackers.push(Tracker::new("folder", folder, &data)?);
    }
    let private =
        external.is_none().then(|| PrivatePostgres::start(&data.join("postgres"))).transpose()?;
    let database = external.or_else(|| private.as_ref().map(PrivatePostgres::database));
    let database = database.expect("it is the one or the other");

    let mut address = listener.local_addr()?;
    let reproducers = data.join("reproducers");
    let options = Options {
        public: arguments.public,
        reproducers: Some(reproducers.clone()),
        trackers,
        // A round makes findings on every device, and whoever names routes wants only theirs.
        comparison_interval: Options::default()
            .comparison_interval
            .filter(|_| arguments.campaign.routes.is_empty()),
        ..Options::default()
    };
    let server = Server::start(listener, &database, options)?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let (url, token_file) = (format!("http://{address}"), data.join("token"));
    let token = admin_token(&database, &token_file)?;
    let _offer = local_token::offer(address, &token).inspect_err(|error| {
        tracing::warn!("`query` and `export` will need --token-file: {error:#}")
    });
    terminal.print(&format!(
        "Dashboard:   {url}/\nSign in:     {url}/sign-in?token={token}\nToken:       {}\nReproducers: {}",
        token_file.display(),
        reproducers.display()
    ))?;

    let client = Client::new(&Endpoint { url, token: Some(token), authority: None })?;
    let named = setup::routes(&settings.config, &arguments.campaign.routes)?;
    let routes = if named.is_empty() { usual_routes(&settings.config) } else { named.clone() };
    campaign::create(&client, &settings.config, routes, None, arguments.campaign.focus.as_ref())?;
    let agent = Agent {
        name: "local".into(),
        client,
        spool: data.join("spool"),
        spool_bytes: SPOOL_MEBIBYTES << 20,
        allowed: Vec::new(),
        routes: named,
        required_gpus: Vec::new(),
        threads,
        seed,
        seeds,
        inspection_interval: humantime::parse_duration(INSPECTION_INTERVAL)?,
        drain: settings.stop.child(),
        settings,
    };
    let stop = &agent.settings.stop;
    thread::scope(|scope| {
        let keeper =
            scope.spawn(|| private.iter().try_for_each(|postgres| keep_running(postgres, stop)));
        let worked = terminal
            .watch(|tally| agent.run(tally), || server.finding_count().ok()?.try_into().ok());
        stop.request();
        keeper.join().expect("it does not panic").and(worked)
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Until the `stop`, which it requests itself if Postgres cannot be started again.
fn keep_running(postgres: &PrivatePostgres, stop: &Stop) -> Result<()> {
    let mut failures = 0;
    while !stop.wait(POSTGRES_POLL) {
        match postgres.revive() {
            Ok(was_down) => {
                failures = 0;
                if was_down {
                    tracing::warn!("the private Postgres had stopped, and was started again");
                }
            }
            Err(_) if failures < POSTGRES_ATTEMPTS => failures += 1,
            Err(error) => {
                stop.request();
                return Err(error);
            }
        }
    }
    Ok(())
}

/// The one in the `file` while that is valid, so that a browser stays signed in.
fn admin_token(database: &Database, file: &Path) -> Result<String> {
    let (tokens, kept) = (Tokens::open(database)?, fs::read_to_string(file).unwrap_or_default());
    if tokens.is_valid(kept.trim())? {
        return Ok(kept.trim().to_owned());
    }
    let token = tokens.create(&format!("up-{:08x}", Uuid::new_v4().as_fields().0), Role::Admin)?;
    local_token::create_private(file)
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
