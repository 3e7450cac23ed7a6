//! A process at the other end of a socket, which is its standard input.

use std::{
    fs::File,
    io::{self, ErrorKind, Read, Write},
    os::{
        fd::OwnedFd,
        unix::{net::UnixStream, process::CommandExt},
    },
    process::{self, Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};

use crate::{Stop, shell::STOP_POLL};

/// Reads and writes fail once the time that was last [allowed](Self::allow) is up.
pub(super) struct Peer {
    process: process::Child,
    socket: UnixStream,
    deadline: Instant,
    stop: Stop,
}

impl Peer {
    /// What it prints goes to the `log`. Without one, its standard output is the socket too.
    pub(super) fn start(command: &mut Command, log: Option<File>, stop: &Stop) -> Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(STOP_POLL))?;
        socket.set_write_timeout(Some(STOP_POLL))?;
        match log {
            Some(log) => command.stdout(log.try_clone()?).stderr(log),
            None => command.stdout(OwnedFd::from(theirs.try_clone()?)).stderr(Stdio::null()),
        };
        let process = command.stdin(OwnedFd::from(theirs)).process_group(0).spawn();
        let process =
            process.with_context(|| format!("cannot start {:?}", command.get_program()))?;
        // The command holds their end too, and would keep it open after they die.
        command.stdin(Stdio::null()).stdout(Stdio::null());
        Ok(Self { process, socket, deadline: Instant::now(), stop: stop.clone() })
    }

    pub(super) fn allow(&mut self, time: Duration) -> &mut Self {
        self.deadline = Instant::now() + time;
        self
    }

    /// Sends `request`, and waits for `size` bytes.
    pub(super) fn exchange(&mut self, request: &[u8], size: usize) -> io::Result<Vec<u8>> {
        let mut answer = vec![0; size];
        self.write_all(request)?;
        self.read_exact(&mut answer).map(|()| answer)
    }

    /// Ends it and what it has started, and says how it ended, which may have been earlier.
    pub(super) fn end(&mut self) -> io::Result<ExitStatus> {
        self.process.try_wait()?.map_or_else(
            || {
                killpg(Pid::from_raw(self.process.id() as i32), Signal::SIGKILL)?;
                self.process.wait()
            },
            Ok,
        )
    }

    fn in_time(
        &mut self,
        mut attempt: impl FnMut(&mut UnixStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            match attempt(&mut self.socket) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                done => return done,
            }
            if self.stop.is_requested() || Instant::now() > self.deadline {
                return Err(ErrorKind::TimedOut.into());
            }
        }
    }
}

impl Read for Peer {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.in_time(|socket| socket.read(buffer))
    }
}

impl Write for Peer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.in_time(|socket| socket.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // There is nobody to tell if even this fails.
        let _ = self.end();
    }
}
