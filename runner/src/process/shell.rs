//! Runs a tool in a scratch folder, within limits on its time, memory and output.

use std::{
    ffi::{OsStr, OsString},
    fs::{self, File},
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use canonball_findings::{Failure, Invocation};
use nix::sys::statvfs::statvfs;
use tempfile::TempDir;

use super::{confined::Confined, failure, pace::Paces};
use crate::{Settings, Stop, ToolLimits};

/// Added to the time limit for each program: over twenty times what the slowest tool needs.
const TIME_PER_PROGRAM: Duration = Duration::from_millis(20);
/// Even in haste, a tool gets this part of the time limit.
const LEAST_PATIENCE: f64 = 0.2;
pub(super) const STOP_POLL: Duration = Duration::from_millis(100);
const MAX_LOG_BYTES: u64 = 1 << 20;
const LOG: &str = "log";

/// In mebibytes, a file that a tool writes may have the least, and so many times the size of its input, up to the most.
const LEAST_OUTPUT: u32 = 8;
const OUTPUT_PER_INPUT: u64 = 16;
pub(crate) const MOST_OUTPUT: u32 = 256;
/// With less than this free, a tool may fail for want of room.
const LEAST_FREE_BYTES: u64 = 1 << 20;

/// The outer error is ours and ends the work. The inner one is the tool's, and is a result.
pub(crate) type ToolResult<T> = Result<Result<T, Failure>>;

#[derive(Clone)]
pub(crate) struct Shell {
    folder: Arc<TempDir>,
    limits: ToolLimits,
    stop: Stop,
    paces: Arc<Paces>,
    has_timed_out: Arc<AtomicBool>,
    is_hasty: bool,
}

pub fn scratch_folder(settings: &Settings) -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("canonball-").tempdir_in(&settings.scratch);
    folder.context("cannot make a scratch folder; point TMPDIR at a writable one")
}

pub(super) fn read_log(mut log: &File) -> io::Result<String> {
    let mut printed = Vec::new();
    log.rewind()?;
    log.take(MAX_LOG_BYTES).read_to_end(&mut printed)?;
    Ok(String::from_utf8_lossy(&printed).into_owned())
}

/// Fails if the disk that holds the folder is full.
pub fn require_room(folder: &Path) -> Result<()> {
    let disk = statvfs(folder).with_context(|| format!("cannot use {folder:?}"))?;
    let is_full =
        disk.blocks() > 0 && disk.blocks_available() * disk.fragment_size() < LEAST_FREE_BYTES;
    ensure!(!is_full, "the disk of {folder:?} is full");
    Ok(())
}

impl Shell {
    pub(crate) fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            folder: scratch_folder(settings)?.into(),
            limits: settings.limits,
            stop: settings.stop.clone(),
            paces: Arc::default(),
            has_timed_out: Arc::default(),
            is_hasty: false,
        })
    }

    /// The same shell. In haste, it takes a run that is overdue by the tool's own pace for a hang.
    pub(crate) fn in_haste(&self, is_hasty: bool) -> Self {
        Self { is_hasty, ..self.clone() }
    }

    pub(crate) fn has_timed_out(&self) -> bool {
        self.has_timed_out.load(Ordering::Relaxed)
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        let path = self.path(name);
        fs::write(&path, contents).with_context(|| format!("cannot write {path:?}"))
    }

    /// Runs `tool` on `programs` programs, and returns all that it printed.
    pub(crate) fn run(
        &self,
        tool: &Path,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        programs: usize,
    ) -> ToolResult<String> {
        self.watch(Command::new(tool).args(arguments), programs, LOG, MOST_OUTPUT)
    }

    /// The exit status of a shell's command. `None` if it was stopped at a limit.
    pub(crate) fn status_of(
        &self,
        command: &str,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
        largest_file_mebibytes: u32,
    ) -> Result<Option<i32>> {
        let mut shell = Command::new("/bin/sh");
        shell.arg("-c").arg(format!("{command} >/dev/null 2>&1; echo $?"));
        // What a killed command leaves behind then goes with this folder.
        shell.envs(variables).env("TMPDIR", self.folder.path());
        let printed = self.watch(&mut shell, 0, LOG, largest_file_mebibytes)?;
        Ok(printed.ok().and_then(|status| status.lines().last()?.parse().ok()))
    }

    pub(crate) fn invoke(
        &self,
        tool: &Path,
        invocation: &Invocation,
        programs: usize,
    ) -> ToolResult<String> {
        let Invocation { input, output, environment, .. } = invocation;
        let variables = environment.iter().filter_map(|setting| setting.split_once('='));
        let most =
            MOST_OUTPUT.min(LEAST_OUTPUT + ((self.size_of(input) * OUTPUT_PER_INPUT) >> 20) as u32);
        let mut command = Command::new(tool);
        let ran = self.watch(
            command.args(invocation.arguments()).envs(variables),
            programs,
            output,
            most,
        )?;
        if ran.is_err() && self.path(output).is_file() {
            // Or a later run could pass it off as its own.
            fs::remove_file(self.path(output))?;
        }
        Ok(ran)
    }

    fn size_of(&self, name: &str) -> u64 {
        fs::metadata(self.path(name)).map_or(0, |file| file.len())
    }

    fn time_limit(&self, tool: &OsStr, programs: u32) -> Duration {
        let whole = self.limits.time + TIME_PER_PROGRAM * programs;
        let overdue = self.paces.overdue_after(tool, programs).filter(|_| self.is_hasty);
        overdue.map_or(whole, |time| time.clamp(self.limits.time.mul_f64(LEAST_PATIENCE), whole))
    }

    fn watch(
        &self,
        command: &mut Command,
        programs: usize,
        output: &str,
        most_mebibytes: u32,
    ) -> ToolResult<String> {
        self.stop.check()?;
        let log_path = self.path(LOG);
        let log = File::create(&log_path).with_context(|| format!("cannot write {log_path:?}"))?;
        let mut tool = Confined::start(
            command
                .current_dir(self.folder.path())
                // Symbolizing a backtrace takes longer than compiling a batch.
                .env("LLVM_DISABLE_SYMBOLIZATION", "1")
                .stdin(Stdio::null())
                .stdout(log.try_clone()?)
                .stderr(log),
        )?;
        let most_bytes = u64::from(most_mebibytes) << 20;
        tool.limit_files(most_bytes + 1);

        let (started, limit) =
            (Instant::now(), self.time_limit(command.get_program(), programs as u32));
        let status = loop {
            let status = tool.wait(STOP_POLL)?;
            self.stop.check()?;
            if self.size_of(LOG).max(self.size_of(output)) > most_bytes {
                return Ok(Err(Failure::too_much_output(most_mebibytes)));
            } else if let Some(status) = status {
                break status;
            } else if tool.uses_more_than(self.limits.mebibytes) {
                return Ok(Err(Failure::too_much_memory(self.limits.mebibytes)));
            } else if started.elapsed() > limit {
                self.has_timed_out.store(true, Ordering::Relaxed);
                // As they abort, LLVM's tools name the function that they were working on.
                tool.abort()?;
                let suspects = failure::suspects(&read_log(&File::open(&log_path)?)?);
                return Ok(Err(Failure { suspects, ..Failure::timeout() }));
            }
        };

        let printed = read_log(&File::open(&log_path)?)?;
        if status.success() {
            self.paces.record(command.get_program(), programs as u32, started.elapsed());
            return Ok(Ok(printed));
        }
        require_room(self.folder.path()).map(|()| Err(failure::of(status, &printed)))
    }
}

#[cfg(test)]
mod tests {
    use canonball_findings::FailureKind;

    use super::*;

    #[test]
    fn in_haste_an_overdue_tool_is_stopped_and_says_where_it_was() {
        let settings = Settings {
            executor_command: Default::default(),
            scratch: std::env::temp_dir(),
            cache: None,
            config: Arc::default(),
            limits: ToolLimits { time: Duration::from_secs(1), mebibytes: 256 },
            stop: Stop::default(),
        };
        let shell = Shell::new(&settings).unwrap().in_haste(true);
        // So many programs that only haste can stop it before it ends by itself.
        let run = |script| shell.run(Path::new("/bin/sh"), ["-c", script], 10_000).unwrap();
        // A first run has no pace to keep.
        assert!(run("sleep 0.3").is_ok() && !shell.has_timed_out());
        let failure = run("trap 'echo in function: f7' ABRT; sleep 100 & wait").unwrap_err();
        assert_eq!(
            (failure.kind, &failure.suspects[..]),
            (FailureKind::Timeout, &["f7".into()][..])
        );
        assert!(shell.has_timed_out());
    }
}
