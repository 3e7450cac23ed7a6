//! The warm child process in which compiled code runs, and both ends of the socket to it. Such code
//! can crash, hang and change the floating-point control register, so it never runs in the worker.

use std::{
    io,
    os::{
        fd::AsFd,
        unix::{net::UnixStream, process::ExitStatusExt},
    },
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;
use canonball_formats::llvm::guest::Processor;
use canonball_route::Api;
use nix::sys::signal::Signal;

use super::native::{Call, Loaded};
use crate::{
    Settings, driver,
    process::{
        Peer, Stdout,
        frames::{receive, send},
    },
};

pub(super) const LACKING: &str = "an instruction that this processor lacks";

/// QEMU dumps core into its working `folder`.
fn emulating((emulator, processor): (&Path, Processor), program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(emulator);
    command.args(processor.emulator_flags()).arg(program).current_dir(folder);
    command
}

pub(super) enum Reply {
    Results(Vec<u8>),
    /// It crashed or hung. The next call starts another.
    Died,
    Unavailable(&'static str),
}

/// The worker's end. A process starts with the first call that needs it.
pub(crate) struct Child {
    settings: Settings,
    /// One on the host's processor, and one on QEMU's.
    native: [Option<Peer>; 2],
    /// With the program that it emulates.
    guest: Option<(PathBuf, Peer)>,
}

impl Child {
    pub(crate) fn new(settings: &Settings) -> Self {
        Self { settings: settings.clone(), native: [None, None], guest: None }
    }

    pub(super) fn call(
        &mut self,
        call: &Call,
        arguments: &[u8],
        emulator: Option<&Path>,
    ) -> Result<Reply> {
        self.settings.stop.check()?;
        let (program, argument) = &self.settings.executor_command;
        let start = || {
            let mut command = match emulator {
                Some(emulator) => emulating(
                    (emulator, Processor::X86_64),
                    &program.canonicalize()?,
                    &self.settings.scratch,
                ),
                None => Command::new(program),
            };
            Peer::start(command.arg(argument), Stdout::Socket, &self.settings)
        };
        let which = usize::from(emulator.is_some());
        let mut peer = self.native[which].take().map_or_else(start, Ok)?;
        let sent =
            send(peer.allow(self.settings.limits.time), &[&postcard::to_stdvec(call)?, arguments]);
        let reply = match sent.and_then(|()| receive(&mut peer)) {
            Ok(results) if results.is_empty() => {
                Reply::Unavailable("a function that is missing from the library")
            }
            Ok(results) if results.len() == call.rows * call.result_size => Reply::Results(results),
            _ => return self.death_of(peer, emulator.is_some()),
        };
        self.native[which] = Some(peer);
        Ok(reply)
    }

    /// Has `emulator` run `program`, and sends that a request whose answer has `size` bytes.
    pub(super) fn ask_guest(
        &mut self,
        emulator: (&Path, Processor),
        program: &Path,
        request: &[u8],
        size: usize,
    ) -> Result<Reply> {
        self.settings.stop.check()?;
        let mut peer = match self.guest.take().filter(|(running, _)| running == program) {
            Some((_, peer)) => peer,
            None => Peer::start(
                &mut emulating(emulator, program, &program.with_file_name("")),
                Stdout::Socket,
                &self.settings,
            )?,
        };
        let Ok(answer) = peer.allow(self.settings.limits.time).exchange(request, size) else {
            return self.death_of(peer, true);
        };
        self.guest = Some((program.to_owned(), peer));
        Ok(Reply::Results(answer))
    }

    fn death_of(&self, mut peer: Peer, is_emulated: bool) -> Result<Reply> {
        self.settings.stop.check()?;
        Ok(match peer.end()?.signal().and_then(|number| Signal::try_from(number).ok()) {
            Some(Signal::SIGILL) => Reply::Unavailable(LACKING),
            // QEMU dies of the same signals as its guest, but then names a line of its own source.
            _ if is_emulated && peer.printed()?.contains(".c:") => {
                Reply::Unavailable("an instruction on which the emulator itself fails")
            }
            _ => Reply::Died,
        })
    }
}

/// The child's end: answers on standard input, which is a socket, until it closes. With an `api` the
/// child is for a driver, and without one for compiled code.
pub fn serve_executor(api: Option<Api>) -> Result<()> {
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    if let Some(api) = api {
        return driver::serve(api, socket);
    }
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
