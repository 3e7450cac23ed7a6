//! Servers and workers as processes of their own, on a real Postgres.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus},
};

use canonball_server::PrivatePostgres;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;
use tempfile::TempDir;

use crate::{
    postgres,
    support::{Site, canonball, text, wait_for},
};

/// Killed when it is dropped.
pub(crate) struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    /// Its log goes into the `folder`.
    pub(crate) fn start(command: &mut Command, folder: &Path) -> Self {
        let log = folder.join(format!("{:x}.log", fastrand::u64(..)));
        let file = File::create(&log).unwrap();
        Self { child: command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap(), log }
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// The first line of its log that has `part`.
    pub(crate) fn says(&mut self, part: &str) -> String {
        wait_for(part, || {
            let has_ended = self.child.try_wait().unwrap().is_some();
            let line = self.log().lines().find(|line| line.contains(part)).map(str::to_owned);
            assert!(line.is_some() || !has_ended, "{}", self.log());
            line
        })
    }

    pub(crate) fn end(&mut self, signal: Signal) -> ExitStatus {
        if self.child.try_wait().unwrap().is_none() {
            kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
        }
        self.child.wait().unwrap()
    }

    pub(crate) fn site(&mut self) -> Site {
        let line = self.says("serving on ");
        Site::at(line.split("serving on ").last().unwrap().split('"').next().unwrap().to_owned())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end(Signal::SIGKILL);
        if std::thread::panicking() {
            eprintln!("{:?}:\n{}", self.log, self.log());
        }
    }
}

/// Dropped in this order.
pub(crate) struct Service {
    pub(crate) url: String,
    pub(crate) own_postgres: Option<PrivatePostgres>,
    pub(crate) folder: TempDir,
}

impl Service {
    pub(crate) fn new() -> Self {
        Self::from_template(postgres::MIGRATED)
    }

    pub(crate) fn from_template(template: &str) -> Self {
        let url = postgres::new_database(template);
        Self { url, own_postgres: None, folder: tempfile::tempdir().unwrap() }
    }

    /// For a test that kills or restores it.
    pub(crate) fn with_own_postgres() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let cluster = folder.path().join("postgres");
        let own_postgres = Some(PrivatePostgres::start(&cluster).unwrap());
        Self { url: postgres::url(&cluster, "postgres"), own_postgres, folder }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = canonball(arguments);
        command
            .env("DATABASE_URL", &self.url)
            .env("TMPDIR", self.folder.path())
            .current_dir(&self.folder);
        command
    }

    pub(crate) fn start(&self, command: &mut Command) -> Process {
        Process::start(command, self.folder.path())
    }

    /// Anyone may read it.
    pub(crate) fn server(&self, options: &[&str]) -> Process {
        self.private_server(&[&["--public"], options].concat())
    }

    pub(crate) fn private_server(&self, options: &[&str]) -> Process {
        self.start(
            self.command(&["server", "--listen=127.0.0.1:0", "--comparison-interval=never"])
                .args(options),
        )
    }

    /// Writes `ca.pem`, and `server.pem` with `server.key`, which that authority issues for loopback.
    pub(crate) fn issue_certificates(&self) {
        let certificates = "key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
        openssl req -x509 $key -subj /CN=authority -keyout ca.key -out ca.pem
        openssl req -x509 $key -subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        assert!(
            Command::new("sh")
                .args(["-ec", certificates])
                .current_dir(&self.folder)
                .output()
                .unwrap()
                .status
                .success()
        );
    }

    /// Its name is its role.
    pub(crate) fn token(&self, role: &str) -> String {
        let output = self.command(&["token", "create", role, "--role", role]).output().unwrap();
        assert!(output.status.success(), "{}", text(&output.stderr));
        text(&output.stdout).trim().to_owned()
    }

    /// With the `tools` of one folder, and no driver.
    pub(crate) fn worker(
        &self,
        name: &str,
        url: &str,
        token: &str,
        tools: impl AsRef<Path>,
    ) -> Command {
        let mut command =
            self.command(&["worker", "--jobs=1", "--server", url, "--name", name, "--spool", name]);
        crate::support::without_drivers(
            command
                .env("CANONBALL_TOKEN", token)
                .env("PATH", tools.as_ref())
                .env_remove("DATABASE_URL"),
        );
        command
    }

    pub(crate) fn campaign(&self, site: &Site, token: &str, arguments: &[&str]) -> Value {
        let mut command = self.command(&["campaign", "--server", &site.0]);
        crate::support::json_lines(command.args(arguments).env("CANONBALL_TOKEN", token))
            .0
            .remove(0)
    }

    /// Runs one of Postgres's programs on this database, in the folder.
    pub(crate) fn postgres_tool(&self, program: &str, arguments: &[&str]) {
        let mut command = postgres::client(program, &self.url);
        assert!(command.args(arguments).current_dir(&self.folder).status().unwrap().success());
    }

    pub(crate) fn back_up(&self) {
        self.postgres_tool("pg_dump", &["--format=custom", "--file=backup"]);
    }

    /// No server may be running.
    pub(crate) fn restore(&self) {
        self.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
        self.postgres_tool("pg_restore", &["--no-owner", "backup"]);
    }

    pub(crate) fn sql(&self, query: &str) -> String {
        postgres::sql(&self.url, query)
    }

    pub(crate) fn count(&self, query: &str) -> u64 {
        self.sql(query).parse().unwrap_or(0)
    }
}

/// With all its processes at once, as a machine that loses power would.
pub(crate) fn kill_postgres(folder: &Path) {
    let lock = fs::read_to_string(folder.join("postmaster.pid")).unwrap();
    let main = lock.lines().next().unwrap();
    let send = |id: &str, signal| kill(Pid::from_raw(id.parse().unwrap()), signal);
    send(main, Signal::SIGSTOP).unwrap();
    let children = fs::read_to_string(format!("/proc/{main}/task/{main}/children")).unwrap();
    for id in children.split_whitespace().chain([main]) {
        send(id, Signal::SIGKILL).unwrap_or_default();
    }
}
