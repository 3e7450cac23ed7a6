//! The warm child process in which compiled code runs, and both ends of the socket to it. Such code
//! can crash, hang and change the floating-point control register, so it never runs in the worker.

use std::{
    io::{self, Read, Write},
    os::{
        fd::{AsFd, OwnedFd},
        unix::{
            net::UnixStream,
            process::{CommandExt, ExitStatusExt},
        },
    },
    path::PathBuf,
    process::{self, Command, Stdio},
};

use anyhow::{Context, Result};
use nix::sys::{prctl, signal::Signal};
use serde::{Deserialize, Serialize};

use super::native::Loaded;
use crate::Settings;

/// Followed on the socket by the arguments of each row, and answered by the result of each.
#[derive(Serialize, Deserialize)]
pub(super) struct Call {
    pub(super) library: PathBuf,
    pub(super) function: String,
    pub(super) caller: String,
    pub(super) control_bits: u32,
    pub(super) rows: usize,
    pub(super) result_size: usize,
}

pub(super) enum Reply {
    Results(Vec<u8>),
    /// It crashed or hung. The next call starts another.
    Died,
    Unavailable(&'static str),
}

/// The worker's end. The process starts with the first call.
pub(crate) struct Child {
    settings: Settings,
    running: Option<(process::Child, UnixStream)>,
}

impl Child {
    pub(crate) fn new(settings: &Settings) -> Self {
        Self { settings: settings.clone(), running: None }
    }

    pub(super) fn call(&mut self, call: &Call, arguments: &[u8]) -> Result<Reply> {
        self.settings.stop.check()?;
        let (_, socket) = match &mut self.running {
            Some(running) => running,
            idle => idle.insert(start(&self.settings)?),
        };
        let sent = send(socket, &[&postcard::to_stdvec(call)?, arguments]);
        Ok(match sent.and_then(|()| receive(socket)) {
            Ok(results) if results.is_empty() => {
                Reply::Unavailable("a function that is missing from the library")
            }
            Ok(results) if results.len() == call.rows * call.result_size => Reply::Results(results),
            _ if self.end() == Some(Signal::SIGILL as i32) => {
                Reply::Unavailable("an instruction that this processor lacks")
            }
            _ => Reply::Died,
        })
    }

    /// Returns the signal that the process died of.
    fn end(&mut self) -> Option<i32> {
        let (mut process, _) = self.running.take()?;
        // It may be dead already, and then the wait tells how.
        let _ = process.kill();
        process.wait().ok()?.signal()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.end();
    }
}

fn start(settings: &Settings) -> Result<(process::Child, UnixStream)> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_read_timeout(Some(settings.tool_timeout))?;
    ours.set_write_timeout(Some(settings.tool_timeout))?;
    let (program, argument) = &settings.executor_command;
    let mut command = Command::new(program);
    command
        .arg(argument)
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0);
    Ok((command.spawn().with_context(|| format!("cannot start {program:?}"))?, ours))
}

/// The child's end: answers calls on standard input, which is a socket, until it closes.
pub fn serve_executor() -> Result<()> {
    // Code that hangs would never notice that the worker has gone.
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut loaded: Option<Loaded> = None;
    while let Ok(header) = receive(&mut socket) {
        let (call, arguments): (Call, _) = (postcard::from_bytes(&header)?, receive(&mut socket)?);
        loaded = loaded
            .filter(|loaded| loaded.path() == call.library)
            .or_else(|| Loaded::open(&call.library));
        let results = loaded.as_ref().and_then(|loaded| loaded.run(&call, &arguments));
        send(&mut socket, &[&results.unwrap_or_default()])?;
    }
    Ok(())
}

/// Each frame is its length and its bytes.
fn send(socket: &mut UnixStream, frames: &[&[u8]]) -> io::Result<()> {
    let framed = frames.iter().map(|frame| [&(frame.len() as u32).to_le_bytes(), *frame].concat());
    socket.write_all(&framed.collect::<Vec<_>>().concat())
}

fn receive(socket: &mut UnixStream) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    socket.read_exact(&mut length)?;
    let mut frame = vec![0; u32::from_le_bytes(length) as usize];
    socket.read_exact(&mut frame).map(|()| frame)
}
