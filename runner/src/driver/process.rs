//! The worker's end of a driver's process.

use std::{
    env,
    ffi::OsString,
    fs,
    io::{BufReader, ErrorKind},
    os::unix::ffi::OsStrExt,
    path::PathBuf,
    process::Command,
    time::Duration,
};

use anyhow::{Result, bail};
use canonball_findings::{Ending, Failure};
use canonball_route::Api;
use tempfile::TempDir;

use super::{Description, Request, serve::Answer};
use crate::{
    Settings,
    process::{MOST_OUTPUT, Peer, Stdout, ToolResult, failure, frames, scratch_folder},
};

/// Those that a driver's process is given, besides the worker's own.
pub(crate) type Variables = Vec<(OsString, OsString)>;

/// Every module is new, so a cache would only fill the disk.
const NO_CACHES: [(&str, &str); 7] = [
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("POCL_KERNEL_CACHE", "0"),
    ("CUDA_CACHE_DISABLE", "1"),
    ("__GL_SHADER_DISK_CACHE", "0"),
    ("NEO_CACHE_PERSISTENT", "0"),
    ("AMD_COMGR_CACHE", "0"),
    ("AMD_VK_USE_PIPELINE_CACHE", "false"),
];
/// Whatever a driver still writes, it writes to a folder that goes with its process.
const FOLDERS: [&str; 3] = ["TMPDIR", "XDG_CACHE_HOME", "POCL_CACHE_DIR"];
/// A cold GPU can take many seconds to wake.
pub(crate) const TIME_TO_OPEN: Duration = Duration::from_secs(60);

pub(crate) struct Process {
    peer: Peer,
    _folder: TempDir,
}

impl Process {
    pub(crate) fn start(api: Api, environment: &Variables, settings: &Settings) -> Result<Self> {
        let folder = scratch_folder(settings)?;
        let (program, argument) = &settings.executor_command;
        let loader = dynamic_loader(environment);
        let mut command = Command::new(loader.as_ref().unwrap_or(program));
        command.args(loader.map(|_| program));
        command.arg(argument).arg(api.to_string()).current_dir(&folder);
        command
            .envs(NO_CACHES)
            .envs(FOLDERS.map(|name| (name, folder.path())))
            .envs(environment.iter().cloned());
        let peer = Peer::start(&mut command, Stdout::WithErrors, settings)?;
        Ok(Self { peer, _folder: folder })
    }

    /// What it has printed since the last request other than a run.
    pub(crate) fn log(&self) -> Result<String> {
        Ok(self.peer.printed()?)
    }

    /// An error that the driver itself reports is a failure with the ending `if_refused`.
    pub(crate) fn ask(
        &mut self,
        request: &Request,
        bytes: &[u8],
        time: Duration,
        if_refused: Ending,
    ) -> ToolResult<Vec<u8>> {
        if !matches!(request, Request::Run { .. }) {
            self.peer.forget_printed()?;
        }
        let peer = self.peer.allow(time);
        let sent = frames::send(peer, &[&postcard::to_stdvec(request)?, bytes]);
        // Nothing follows the answer, so nothing is lost with the buffer.
        let peer = &mut BufReader::new(peer);
        Ok(match sent.and_then(|()| Ok([frames::receive(peer)?, frames::receive(peer)?])) {
            Ok([answer, bytes]) => {
                let answer: Answer = postcard::from_bytes(&answer)?;
                answer.map(|()| bytes).map_err(|message| failure::saying(if_refused, &message))
            }
            Err(error) => Err(match error.kind() {
                ErrorKind::TimedOut => Failure::timeout(),
                ErrorKind::OutOfMemory => Failure::too_much_memory(self.peer.mebibytes),
                ErrorKind::FileTooLarge => Failure::too_much_output(MOST_OUTPUT),
                _ => failure::ended(Ending::Death, self.peer.end()?, &self.log()?),
            }),
        })
    }
}

/// A driver from a newer distribution brings its own C library, which works only with its own loader.
pub(crate) fn dynamic_loader(environment: &Variables) -> Option<PathBuf> {
    let (_, folders) = environment.iter().rfind(|(name, _)| name == "LD_LIBRARY_PATH")?;
    let folder = env::split_paths(folders).find(|folder| folder.join("libc.so.6").exists())?;
    let mut files = fs::read_dir(folder).ok()?.flatten();
    files.find(|file| file.file_name().as_bytes().starts_with(b"ld-linux")).map(|file| file.path())
}

/// The devices that a process sees in `environment`, or why it sees none.
pub(crate) fn list_devices(
    api: Api,
    environment: &Variables,
    settings: &Settings,
) -> Result<Vec<Description>> {
    match Process::start(api, environment, settings)?.ask(
        &Request::List,
        &[],
        TIME_TO_OPEN,
        Ending::Diagnostic,
    )? {
        Ok(bytes) => Ok(postcard::from_bytes(&bytes)?),
        Err(failure) => bail!(failure.message),
    }
}
