//! A private Postgres in a folder, for `canonball up`. It listens only on a socket in that folder,
//! which only its owner can enter.
//!
//! The folder is always named through an open descriptor, as `/proc/self/fd/N`. Postgres refuses to
//! run as root, and the user that it runs as instead could not reach a path under `/root`. It also
//! keeps the socket's path within the 107 bytes that one may have.

use std::{
    cmp::Reverse,
    fs::{self, DirBuilder, File},
    os::{
        fd::AsRawFd,
        unix::{
            fs::{DirBuilderExt, MetadataExt, chown},
            net::UnixStream,
            process::CommandExt,
        },
    },
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, anyhow, bail};
use nix::{
    fcntl::{FcntlArg, FdFlag, fcntl},
    unistd::{User, geteuid},
};
use sqlx::postgres::PgConnectOptions;

use super::connection::Database;

const ROLE: &str = "canonball";
/// Only part of the socket's name, since nothing listens on TCP.
const PORT: u16 = 5432;

/// Each installed Postgres server, as its major version and its folder of programs, newest first.
pub fn installed_postgres() -> Vec<(u32, PathBuf)> {
    // Debian and Red Hat keep the server's programs off the PATH.
    let packaged = ["/usr/lib/postgresql/*/bin/pg_ctl", "/usr/pgsql-*/bin/pg_ctl"];
    let packaged = packaged.into_iter().flat_map(glob::glob).flatten().flatten();
    let describe = |pg_ctl: PathBuf| {
        let banner =
            String::from_utf8(Command::new(&pg_ctl).arg("--version").output().ok()?.stdout).ok()?;
        let major =
            banner.split(|c: char| !c.is_ascii_digit()).find_map(|number| number.parse().ok())?;
        Some((major, pg_ctl.canonicalize().ok()?.parent()?.to_owned()))
    };
    let mut found: Vec<_> =
        which::which("pg_ctl").into_iter().chain(packaged).filter_map(describe).collect();
    found.sort_by_key(|&(major, _)| Reverse(major));
    found.dedup_by_key(|&mut (major, _)| major);
    found
}

/// It runs until it is dropped.
pub struct PrivatePostgres {
    folder: File,
    programs: PathBuf,
}

impl PrivatePostgres {
    /// Creates the cluster if `folder` is not there. One that a killed process left running is
    /// taken over, so the caller must have the folder to itself.
    pub fn start(folder: &Path) -> Result<Self> {
        if !folder.exists() {
            create(folder)?;
        }
        let version = fs::read_to_string(folder.join("PG_VERSION")).with_context(|| {
            format!("{folder:?} holds no database; move it away, or choose another --data")
        })?;
        let postgres = Self::open(folder, &programs(version.trim().parse().ok())?)?;
        postgres.revive().map(|_| postgres)
    }

    /// Starts Postgres if it is not running. Returns whether it had to.
    pub fn revive(&self) -> Result<bool> {
        let path = self.path();
        if self.is_listening() {
            return Ok(false);
        }
        self.unlock_if_dead();
        let options = format!("-c listen_addresses= -k {path} -p {PORT}");
        let started = self
            .run("pg_ctl", &["start", "--wait", "--log", &format!("{path}/log"), "-o", &options]);
        if started.is_err() && !self.is_listening() {
            bail!(
                "the private Postgres did not start; {:?} says why",
                fs::read_link(path)?.join("log")
            );
        }
        Ok(true)
    }

    pub fn database(&self) -> Database {
        Self::database_in(self.path())
    }

    /// The database of a cluster that another process keeps running.
    pub fn database_in(folder: impl AsRef<Path>) -> Database {
        let options = PgConnectOptions::new_without_pgpass().socket(folder).port(PORT);
        Database { options: options.username(ROLE).database("postgres") }
    }

    fn open(folder: &Path, programs: &Path) -> Result<Self> {
        let folder = File::open(folder)
            .with_context(|| format!("cannot open {folder:?}; choose another --data"))?;
        Ok(Self { folder, programs: programs.to_owned() })
    }

    fn path(&self) -> String {
        format!("/proc/self/fd/{}", self.folder.as_raw_fd())
    }

    fn is_listening(&self) -> bool {
        UnixStream::connect(format!("{}/.s.PGSQL.{PORT}", self.path())).is_ok()
    }

    /// In a container nothing may reap a killed Postgres, and the next one would think that its locks are still held.
    fn unlock_if_dead(&self) {
        let locks = ["postmaster.pid".to_owned(), format!(".s.PGSQL.{PORT}.lock")];
        for lock in locks.map(|name| Path::new(&self.path()).join(name)) {
            let holder = fs::read_to_string(&lock).unwrap_or_default();
            let status = format!("/proc/{}/status", holder.lines().next().unwrap_or_default());
            if fs::read_to_string(status).is_ok_and(|status| status.contains("State:\tZ")) {
                // If this fails, Postgres reports the lock.
                let _ = fs::remove_file(lock);
            }
        }
    }

    /// Runs one of Postgres's programs as the folder's owner.
    fn run(&self, program: &str, arguments: &[&str]) -> Result<()> {
        let mut command = Command::new(self.programs.join(program));
        command
            .args(["-D", &self.path()])
            .args(arguments)
            .current_dir("/")
            .stdin(Stdio::null())
            .process_group(0);
        if geteuid().is_root() {
            let owner = self.folder.metadata()?;
            command.uid(owner.uid()).gid(owner.gid());
        }
        // Postgres inherits the descriptor, and the compilers that start later do not.
        fcntl(&self.folder, FcntlArg::F_SETFD(FdFlag::empty()))?;
        let output = command.output();
        fcntl(&self.folder, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;

        let output = output.with_context(|| format!("cannot run {:?}", command.get_program()))?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            bail!("{program} failed with {:?}; fix that, or set DATABASE_URL", message.trim());
        }
        Ok(())
    }
}

impl Drop for PrivatePostgres {
    fn drop(&mut self) {
        if self.is_listening()
            && let Err(error) = self.run("pg_ctl", &["stop", "--wait", "--mode=fast"])
        {
            tracing::warn!("the private Postgres did not stop: {error}");
        }
    }
}

/// A cluster opens only with the major version that made it.
fn programs(wanted: Option<u32>) -> Result<PathBuf> {
    let found = installed_postgres()
        .into_iter()
        .find(|&(major, _)| wanted.is_none_or(|wanted| wanted == major));
    found.map(|(_, programs)| programs).ok_or_else(|| match wanted {
        Some(major) => anyhow!(
            "the database was made by Postgres {major}; install that (Debian: postgresql-{major})"
        ),
        None => anyhow!(
            "no Postgres server was found; install one (Debian: postgresql-15), or set DATABASE_URL"
        ),
    })
}

/// The cluster has a temporary name until it is complete, so that an interrupted start leaves nothing broken.
fn create(folder: &Path) -> Result<()> {
    let (programs, unfinished) = (programs(None)?, folder.with_extension("unfinished"));
    if unfinished.exists() {
        fs::remove_dir_all(&unfinished)?;
    }
    DirBuilder::new()
        .mode(0o700)
        .create(&unfinished)
        .with_context(|| format!("cannot create {unfinished:?}"))?;
    if geteuid().is_root() {
        let user =
            ["postgres", "nobody"].into_iter().find_map(|name| User::from_name(name).ok()?);
        let user = user.context(
            "Postgres cannot run as root; add a user called postgres, or set DATABASE_URL",
        )?;
        chown(&unfinished, Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
    }
    let settings = ["--username", ROLE, "--auth=trust", "--encoding=UTF8", "--locale=C"];
    PrivatePostgres::open(&unfinished, &programs)?.run("initdb", &settings)?;
    Ok(fs::rename(unfinished, folder)?)
}
