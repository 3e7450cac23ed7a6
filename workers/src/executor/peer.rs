//! A process at the other end of a socket, which is its standard input and output.

use std::{
    io::{self, Read, Write},
    os::{
        fd::OwnedFd,
        unix::{
            net::UnixStream,
            process::{CommandExt, ExitStatusExt},
        },
    },
    process::{self, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result};

pub(super) struct Peer {
    process: process::Child,
    pub(super) socket: UnixStream,
}

impl Peer {
    /// A read or a write fails after `timeout`.
    pub(super) fn start(command: &mut Command, timeout: Duration) -> Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))?;
        command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs));
        let process = command.stderr(Stdio::null()).process_group(0).spawn();
        let process =
            process.with_context(|| format!("cannot start {:?}", command.get_program()))?;
        // The command holds their end too, and would keep it open after they die.
        command.stdin(Stdio::null()).stdout(Stdio::null());
        Ok(Self { process, socket })
    }

    /// Sends `request`, and waits for `size` bytes.
    pub(super) fn exchange(&mut self, request: &[u8], size: usize) -> io::Result<Vec<u8>> {
        let mut answer = vec![0; size];
        self.socket.write_all(request)?;
        self.socket.read_exact(&mut answer).map(|()| answer)
    }

    /// Returns the signal that the process died of.
    pub(super) fn end(&mut self) -> Option<i32> {
        // It may be dead already, and then the wait tells how.
        let _ = self.process.kill();
        self.process.wait().ok()?.signal()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.end();
    }
}
