//! A process with all that it starts. They have a limit on memory, and never outlive Canonball.

use std::{
    fs, io,
    os::unix::process::CommandExt,
    process::{Child, Command, ExitStatus, Stdio},
    time::Duration,
};

use anyhow::{Context, Result};
use nix::{
    sys::signal::{Signal, kill, killpg},
    unistd::{Pid, getpgid},
};
use rustix::process::{Resource, Rlimit, prlimit};
use wait_timeout::ChildExt;

/// Its input is a pipe, which the system closes however Canonball ends.
const WARDEN: &str = "read -r _; kill -s KILL 0";
const LAST_WORDS: Duration = Duration::from_millis(200);

pub(super) struct Confined {
    process: Child,
    /// It leads their process group, which is out of reach of the terminal's Ctrl-C. `None` once they have ended.
    warden: Option<Child>,
}

fn group_of(warden: &Child) -> Pid {
    Pid::from_raw(warden.id() as i32)
}

impl Confined {
    pub(super) fn start(command: &mut Command) -> Result<Self> {
        let mut warden = Command::new("/bin/sh")
            .args(["-c", WARDEN])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .context("cannot start /bin/sh")?;
        match command.process_group(warden.id() as i32).spawn() {
            Ok(process) => Ok(Self { process, warden: Some(warden) }),
            Err(error) => {
                warden.wait()?;
                Err(error).with_context(|| format!("cannot start {:?}", command.get_program()))
            }
        }
    }

    /// From now on, a write past so many bytes of a file kills the writer.
    pub(super) fn limit_files(&self, bytes: u64) {
        self.limit(Resource::Fsize, bytes);
    }

    fn limit(&self, resource: Resource, bytes: u64) {
        let limit = Rlimit { current: Some(bytes), maximum: Some(bytes) };
        // That fails only if the process has ended, or has a lower limit.
        let _ = prlimit(Some(rustix::process::Pid::from_child(&self.process)), resource, limit);
    }

    /// Gives the first process, which is still running, a moment for its last words.
    pub(super) fn abort(&mut self) -> io::Result<()> {
        self.limit(Resource::Core, 0);
        kill(Pid::from_raw(self.process.id() as i32), Signal::SIGABRT)?;
        self.wait(LAST_WORDS).map(drop)
    }

    pub(super) fn wait(&mut self, time: Duration) -> io::Result<Option<ExitStatus>> {
        self.process.wait_timeout(time)
    }

    /// Only resident memory of their own counts, since sanitizers and drivers reserve terabytes.
    pub(super) fn uses_more_than(&self, mebibytes: u32) -> bool {
        let group = self.warden.as_ref().map(group_of);
        let kibibytes = |entry: fs::DirEntry| {
            let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?);
            getpgid(Some(id)).ok().filter(|&own| Some(own) == group)?;
            let status = fs::read_to_string(entry.path().join("status")).ok()?;
            let field = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?;
            field.split_whitespace().next()?.parse::<u64>().ok()
        };
        let all = fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(kibibytes);
        all.sum::<u64>() >> 10 > mebibytes.into()
    }

    /// Ends them all, and says how the first ended, which may have been earlier.
    pub(super) fn end(&mut self) -> io::Result<ExitStatus> {
        if let Some(mut warden) = self.warden.take() {
            killpg(group_of(&warden), Signal::SIGKILL)?;
            warden.wait()?;
        }
        // It may have left the group.
        self.process.kill()?;
        self.process.wait()
    }
}

impl Drop for Confined {
    fn drop(&mut self) {
        // There is nobody to tell if even this fails.
        let _ = self.end();
    }
}
