//! `canonball up`: a database, the server and local workers, until Ctrl-C.

use std::{
    env,
    fs::{self, File, TryLockError},
    net::{Ipv4Addr, TcpListener},
    path::Path,
    process::{self, ExitCode},
};

use anyhow::{Context, Result, anyhow, bail};
use canonball_server::{Database, PrivatePostgres, Server};
use canonball_workers::{Plan, RemoteOutlet};

use crate::{arguments::Up, setup, terminal::Terminal};

pub(crate) fn run(arguments: &Up) -> Result<ExitCode> {
    let listen = &arguments.listen;
    let listener = TcpListener::bind(listen).map_err(|error| {
        anyhow!("cannot listen on {listen} ({error}); choose another HOST:PORT with --listen")
    })?;
    let external = env::var("DATABASE_URL").ok().filter(|url| !url.is_empty());
    let external = external.map(|url| Database::at(&url)).transpose()?;

    let data = arguments.data.clone().or_else(|| Some(dirs::data_dir()?.join("canonball")));
    let data = std::path::absolute(
        data.context("there is no home folder; name one for the data with --data")?,
    )?;
    let _lock = lock(&data)?;
    let scratch = data.join("canonball-scratch");
    // Only a process that was killed leaves any.
    let _ = fs::remove_dir_all(&scratch);
    fs::create_dir(&scratch)?;

    let terminal = Terminal::new()?;
    let settings = setup::settings(scratch, arguments.campaign.tool_timeout)?;
    let plan = Plan {
        corpus: Some(data.join("corpus")),
        ..setup::plan(&arguments.campaign, None, &settings)?
    };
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
    let server = Server::start(listener, &database, reproducers.clone())?;
    if !address.ip().is_loopback() {
        tracing::warn!("Anyone who can reach {address} can read and submit findings.");
    }
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    terminal.print(&format!(
        "Dashboard:   http://{address}/findings\nReproducers: {}",
        reproducers.display()
    ))?;

    let worker = format!("local-{}", process::id());
    let outlet = RemoteOutlet::new(&format!("http://{address}"), worker, settings.stop.clone());
    terminal.run_campaign(&plan, &outlet, || server.finding_count().ok()?.try_into().ok())?;
    Ok(ExitCode::SUCCESS)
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
