//! Runs a tool in a scratch folder, under a watchdog, and says how it failed.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::Read,
    os::unix::process::{CommandExt, ExitStatusExt},
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
    sync::LazyLock,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use canonball_findings::Invocation;
use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};
use regex::Regex;
use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::{Settings, Stop};

/// Added to the time limit for each program: over twenty times what the slowest tool needs.
const TIME_PER_PROGRAM: Duration = Duration::from_millis(20);
pub(crate) const STOP_POLL: Duration = Duration::from_millis(100);
const MAX_LOG_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FailureKind {
    /// It printed an error and left in good order.
    Refusal,
    Crash,
    Timeout,
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub(crate) kind: FailureKind,
    /// The one line that says most.
    pub(crate) message: String,
    /// The functions that the tool named.
    pub(crate) suspects: Vec<String>,
}

/// The outer error is ours and ends the work. The inner one is the tool's, and is a result.
pub(crate) type ToolResult<T> = Result<Result<T, Failure>>;

pub(crate) struct Shell {
    folder: TempDir,
    timeout: Duration,
    stop: Stop,
}

pub(crate) fn scratch_folder(settings: &Settings) -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("canonball-").tempdir_in(&settings.scratch);
    folder.context("cannot make a scratch folder; point TMPDIR at a writable one")
}

pub(crate) fn read_log(path: &Path) -> Result<String> {
    let mut printed = Vec::new();
    File::open(path)?.take(MAX_LOG_BYTES).read_to_end(&mut printed)?;
    Ok(String::from_utf8_lossy(&printed).into_owned())
}

impl Shell {
    pub(crate) fn new(settings: &Settings) -> Result<Self> {
        let folder = scratch_folder(settings)?;
        Ok(Self { folder, timeout: settings.tool_timeout, stop: settings.stop.clone() })
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        let path = self.path(name);
        fs::write(&path, contents).with_context(|| format!("cannot write {path:?}"))
    }

    /// Runs `tool` on a file of `programs` programs, and returns all that it printed.
    pub(crate) fn run(
        &self,
        tool: &Path,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        programs: usize,
    ) -> ToolResult<String> {
        self.watch(Command::new(tool).args(arguments), programs)
    }

    pub(crate) fn invoke(
        &self,
        tool: &Path,
        invocation: &Invocation,
        programs: usize,
    ) -> ToolResult<String> {
        let variables = invocation.environment.iter().filter_map(|setting| setting.split_once('='));
        self.watch(Command::new(tool).args(invocation.arguments()).envs(variables), programs)
    }

    fn watch(&self, command: &mut Command, programs: usize) -> ToolResult<String> {
        self.stop.check()?;
        let log_path = self.path("log");
        let log = File::create(&log_path).with_context(|| format!("cannot write {log_path:?}"))?;
        let mut child = command
            .current_dir(self.folder.path())
            // Symbolizing a backtrace takes longer than compiling a batch.
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log)
            // Out of reach of the terminal's Ctrl-C, which would look like a crash.
            .process_group(0)
            .spawn()
            .with_context(|| format!("cannot start {:?}", command.get_program()))?;

        let deadline = Instant::now() + self.timeout + TIME_PER_PROGRAM * programs as u32;
        let status = loop {
            if let Some(status) = child.wait_timeout(STOP_POLL)? {
                break status;
            }
            if self.stop.is_requested() || Instant::now() > deadline {
                killpg(Pid::from_raw(child.id() as i32), Signal::SIGKILL)?;
                child.wait()?;
                self.stop.check()?;
                return Ok(Err(Failure::timeout()));
            }
        };

        let printed = read_log(&log_path)?;
        Ok(if status.success() { Ok(printed) } else { Err(Failure::of(status, &printed)) })
    }
}

impl Failure {
    pub(crate) fn refusal(message: impl Into<String>) -> Self {
        Self { kind: FailureKind::Refusal, message: message.into(), suspects: Vec::new() }
    }

    pub(crate) fn timeout() -> Self {
        Self { kind: FailureKind::Timeout, ..Self::refusal("it did not finish") }
    }

    pub(crate) fn of(status: ExitStatus, log: &str) -> Self {
        // A wrapper script reports its child's signal as 128 plus the number. ptxas fails with 255.
        let crashed = status.signal().is_some() || matches!(status.code(), Some(129..=192));
        let kind = if crashed { FailureKind::Crash } else { FailureKind::Refusal };
        Self::saying(kind, &if log.trim().is_empty() { status.to_string() } else { log.to_owned() })
    }

    pub(crate) fn saying(kind: FailureKind, log: &str) -> Self {
        const TELLING: [&str; 5] =
            ["Assertion", "UNREACHABLE", "LLVM ERROR", "undefined reference", "undefined symbol"];
        static ADDRESS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\b0x[0-9a-f]{10,12}\b").expect("a valid pattern"));
        static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?:@|function:? ["'`]?)([\w.$]+)"#).expect("a valid pattern")
        });

        let mut lines = log
            .lines()
            .filter(|line| !line.trim().is_empty() && !line.to_lowercase().contains("warn"));
        let line = (TELLING.iter().find_map(|word| log.lines().rfind(|line| line.contains(word))))
            .or_else(|| lines.clone().find(|line| line.to_lowercase().contains("error")))
            .or_else(|| lines.clone().rfind(|line| line.contains("Running pass")))
            .or_else(|| lines.next())
            .unwrap_or(log);
        // What comes before an assertion is the tool's path, and where it was built.
        let line = line.find("Assertion").map_or(line, |start| &line[start..]);
        Self {
            kind,
            // An address differs from run to run.
            message: ADDRESS
                .replace_all(line, "0x…")
                .replace(char::is_control, " ")
                .trim()
                .chars()
                .take(300)
                .collect(),
            suspects: FUNCTION
                .captures_iter(log)
                .take(8)
                .map(|found| found[1].to_owned())
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backtrace_gives_its_message_and_its_function() {
        let log = "LLVM ERROR: unable to legalize instruction: %3:_(s32) = G_FCANONICALIZE (in function: f12)\n\
                   PLEASE submit a bug report\nStack dump:\n2.\tRunning pass 'Legalizer' on function '@f12'\n";
        let failure = Failure::of(ExitStatus::from_raw(Signal::SIGABRT as i32), log);
        assert_eq!((failure.kind, failure.suspects[0].as_str()), (FailureKind::Crash, "f12"));
        assert!(failure.message.starts_with("LLVM ERROR: unable to legalize"));

        let unselected =
            Failure::saying(FailureKind::Crash, "LLVM ERROR: Cannot select: 0x55a5bf93b620: v2f16");
        assert_eq!(unselected.message, "LLVM ERROR: Cannot select: 0x…: v2f16");

        let silent = Failure::of(ExitStatus::from_raw(1 << 8), "");
        assert_eq!(
            (silent.kind, silent.message.as_str()),
            (FailureKind::Refusal, "exit status: 1")
        );
    }
}
