//! The Postgres that the tests share, with a database for each.

use std::{
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::LazyLock,
};

use canonball_server::{PrivatePostgres, installed_postgres};

use crate::support::{canonball, text};

pub(crate) const EMPTY: &str = "template0";
pub(crate) const MIGRATED: &str = "template1";

/// A static is never dropped. So this waits for its input to close, as it does however the tests end.
const CLEAN_UP: &str = r#"read -r _
    lock=$0/postgres/postmaster.pid
    kill -s QUIT "$(head -n 1 "$lock")" && while [ -e "$lock" ]; do sleep 0.1; done
    rm -rf "$0""#;

struct Shared {
    folder: PathBuf,
    _postgres: PrivatePostgres,
    _cleaner: Child,
}

static SHARED: LazyLock<Shared> = LazyLock::new(|| {
    let parent = tempfile::tempdir().unwrap().keep();
    let mut cleaner = Command::new("sh");
    // In a group of its own, Ctrl-C does not reach it.
    cleaner.args(["-c", CLEAN_UP]).arg(&parent).stdin(Stdio::piped()).process_group(0);
    let cleaner = cleaner.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();

    let folder = parent.join("postgres");
    let first = PrivatePostgres::start(&folder).unwrap();
    for setting in ["fsync = off", "max_connections = 1000"] {
        sql(&url(&folder, "postgres"), &format!("ALTER SYSTEM SET {setting}"));
    }
    drop(first);
    let postgres = PrivatePostgres::start(&folder).unwrap();
    // Any command that opens a database migrates it.
    let mut migrate = canonball(&["token", "list"]);
    let output = migrate.env("DATABASE_URL", url(&folder, MIGRATED)).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    Shared { folder, _postgres: postgres, _cleaner: cleaner }
});

/// The URL of a new copy of the `template`.
pub(crate) fn new_database(template: &str) -> String {
    let name = format!("test_{:x}", fastrand::u64(..));
    sql(&url(&SHARED.folder, "postgres"), &format!("CREATE DATABASE {name} TEMPLATE {template}"));
    url(&SHARED.folder, &name)
}

/// Of a database of the private Postgres in `folder`.
pub(crate) fn url(folder: &Path, database: &str) -> String {
    format!("postgres://canonball@localhost:5432/{database}?host={}", folder.display())
}

/// One of Postgres's programs, on the database at `url`.
pub(crate) fn client(program: &str, url: &str) -> Command {
    static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| installed_postgres().remove(0).1);
    let mut command = Command::new(PROGRAMS.join(program));
    command.args(["--dbname", url]);
    command
}

/// The rows, as text.
pub(crate) fn sql(url: &str, query: &str) -> String {
    let output = client("psql", url).args(["-XAt", "-c", query]).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stdout).trim().to_owned()
}
