//! A process at the other end of a socket, which is its standard input.

use std::{
    fs::File,
    io::{self, ErrorKind, Read, Write},
    os::{fd::OwnedFd, unix::net::UnixStream},
    process::{Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{
    MOST_OUTPUT,
    confined::Confined,
    shell::{STOP_POLL, read_log},
};
use crate::{Settings, Stop};

/// Reads and writes fail once the time that was last [allowed](Self::allow) is up, or it has too much
/// memory or has printed too much.
pub(crate) struct Peer {
    process: Confined,
    socket: UnixStream,
    log: File,
    pub(crate) mebibytes: u32,
    deadline: Instant,
    stop: Stop,
}

/// Where a peer's standard output goes.
#[derive(Clone, Copy)]
pub(crate) enum Stdout {
    Socket,
    WithErrors,
}

impl Peer {
    pub(crate) fn start(
        command: &mut Command,
        stdout: Stdout,
        settings: &Settings,
    ) -> Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(STOP_POLL))?;
        socket.set_write_timeout(Some(STOP_POLL))?;
        // In append mode, what it prints goes to the end, wherever reading has left the position.
        let log = tempfile::Builder::new().append(true).tempfile_in(&settings.scratch)?.into_file();
        match stdout {
            Stdout::WithErrors => command.stdout(log.try_clone()?),
            Stdout::Socket => command.stdout(OwnedFd::from(theirs.try_clone()?)),
        };
        command.stderr(log.try_clone()?);
        let process = Confined::start(command.stdin(OwnedFd::from(theirs)))?;
        // The command holds their end too, and would keep it open after they die.
        command.stdin(Stdio::null()).stdout(Stdio::null());
        let (mebibytes, stop) = (settings.limits.mebibytes, settings.stop.clone());
        Ok(Self { process, socket, log, mebibytes, deadline: Instant::now(), stop })
    }

    pub(crate) fn allow(&mut self, time: Duration) -> &mut Self {
        self.deadline = Instant::now() + time;
        self
    }

    /// Sends `request`, and waits for `size` bytes.
    pub(crate) fn exchange(&mut self, request: &[u8], size: usize) -> io::Result<Vec<u8>> {
        let mut answer = vec![0; size];
        self.write_all(request)?;
        self.read_exact(&mut answer).map(|()| answer)
    }

    /// Ends it and what it has started, and says how it ended, which may have been earlier.
    pub(crate) fn end(&mut self) -> io::Result<ExitStatus> {
        self.process.end()
    }

    /// What it has printed since it started, or since that was last forgotten.
    pub(crate) fn printed(&self) -> io::Result<String> {
        read_log(&self.log)
    }

    pub(crate) fn forget_printed(&self) -> io::Result<()> {
        if self.log.metadata()?.len() > 0 { self.log.set_len(0) } else { Ok(()) }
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
            } else if self.process.uses_more_than(self.mebibytes) {
                return Err(ErrorKind::OutOfMemory.into());
            }
            if self.log.metadata()?.len() >> 20 > MOST_OUTPUT.into() {
                return Err(ErrorKind::FileTooLarge.into());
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
