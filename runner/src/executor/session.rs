//! Keeps a driver's process warm, and replaces it when it fails.

use std::{sync::LazyLock, thread, time::Duration};

use anyhow::{Result, bail};
use canonball_findings::{Ending, Failure, FailureKind};
use canonball_formats::Artifact;
use regex::Regex;

use crate::{
    Device, Settings,
    driver::{Process, Request, TIME_TO_OPEN},
    process::ToolResult,
};

/// That bounds the files that a driver writes, and what it leaks.
const MODULES_PER_PROCESS: usize = 256;

/// Before each attempt. A device that was lost needs a while to be reset.
const PAUSES_TO_OPEN: [u64; 4] = [0, 1, 4, 16];
/// Besides the tool timeout, to build a module. A driver is a whole compiler, and links a library too.
const TIME_PER_MODULE: Duration = Duration::from_secs(5);
const TIME_PER_PROGRAM: Duration = Duration::from_millis(100);

/// As each API says it. A full device is no fault of the module's.
static OUT_OF_MEMORY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("OUT_OF_(HOST_|DEVICE_)?MEMORY|ALLOCATION_FAILURE|memory allocation has failed")
        .expect("a valid pattern")
});

/// Whether a fresh process might fare better.
fn may_pass(failure: &Failure) -> bool {
    failure.kind != FailureKind::Refusal || OUT_OF_MEMORY.is_match(&failure.message)
}

/// A module as a driver is given it.
pub(super) struct Loadable {
    pub(super) id: u64,
    pub(super) artifact: Artifact,
    pub(super) programs: usize,
}

/// A driver's process, and what it has been given.
struct Warm {
    process: Process,
    modules: usize,
    /// The id of the module that it holds.
    loaded: Option<u64>,
}

/// One device, for one thread.
pub(crate) struct Session {
    device: Device,
    settings: Settings,
    process: Option<Warm>,
    /// Whether the device has ever been opened, and so is worth waiting for.
    has_worked: bool,
    pub(crate) restarts: u64,
}

impl Session {
    pub(crate) fn new(device: &Device, settings: &Settings) -> Self {
        Self {
            device: device.clone(),
            settings: settings.clone(),
            process: None,
            has_worked: false,
            restarts: 0,
        }
    }

    pub(crate) fn is_for(&self, device: &Device) -> bool {
        let Device { api, index, environment, .. } = &self.device;
        (api, index, environment) == (&device.api, &device.index, &device.environment)
    }

    /// What the driver has printed since it was given its module.
    pub(crate) fn log(&self) -> Result<String> {
        self.process.as_ref().map_or(Ok(String::new()), |warm| warm.process.log())
    }

    /// Runs the module on `cells`, and gives them back unless `is_intact` finds them to be others. A
    /// process can die of anything, so only what fails in a fresh one too is the module's failure.
    pub(super) fn run(
        &mut self,
        module: &Loadable,
        cells: &[u8],
        rows: usize,
        is_intact: impl Fn(&[u8]) -> bool,
    ) -> ToolResult<Vec<u8>> {
        let mut attempt = || {
            let mut process = self.process()?;
            let results =
                self.run_in(&mut process, module, cells, rows)?.and_then(
                    |results| match is_intact(&results) {
                        true => Ok(results),
                        false => Err(Failure::new(
                            Ending::Death,
                            "it returned a stale or damaged buffer",
                        )),
                    },
                );
            self.settings.stop.check()?;
            self.restarts += u64::from(results.as_ref().is_err_and(may_pass));
            self.process = results.is_ok().then_some(process);
            anyhow::Ok(results)
        };
        let results = match attempt()? {
            Err(failure) if may_pass(&failure) => attempt()?,
            settled => return Ok(settled),
        };
        match results {
            Err(Failure { message, .. }) if OUT_OF_MEMORY.is_match(&message) => {
                bail!("{} is out of memory ({message}); free some", self.device.short_name())
            }
            results => Ok(results),
        }
    }

    fn run_in(
        &self,
        Warm { process, modules, loaded }: &mut Warm,
        module: &Loadable,
        cells: &[u8],
        rows: usize,
    ) -> ToolResult<Vec<u8>> {
        let Loadable { id, artifact, programs } = module;
        // Some drivers build a module only when it first runs.
        let time =
            self.settings.limits.time + TIME_PER_MODULE + TIME_PER_PROGRAM * *programs as u32;
        if loaded.replace(*id) != Some(*id) {
            *modules += 1;
            let load = Request::Load(artifact.format());
            if let Err(failure) = process.ask(&load, artifact.bytes(), time, Ending::Diagnostic)? {
                return Ok(Err(failure));
            }
        }
        process.ask(&Request::Run { rows }, cells, time, Ending::Death)
    }

    fn process(&mut self) -> Result<Warm> {
        if let Some(process) =
            self.process.take().filter(|process| process.modules < MODULES_PER_PROCESS)
        {
            return Ok(process);
        }
        let (Device { api, ordinal, environment, .. }, mut cause) = (&self.device, String::new());
        for pause in PAUSES_TO_OPEN.into_iter().take(if self.has_worked { usize::MAX } else { 2 }) {
            thread::sleep(Duration::from_secs(pause));
            self.settings.stop.check()?;
            let mut process = Process::start(*api, environment, &self.settings)?;
            match process.ask(&Request::Open(*ordinal), &[], TIME_TO_OPEN, Ending::Death)? {
                Ok(_) => {
                    self.has_worked = true;
                    return Ok(Warm { process, modules: 0, loaded: None });
                }
                Err(failure) => cause = failure.message,
            }
        }
        bail!(
            "cannot open the {api} device {} ({cause}); reset it, or name another",
            self.device.short_name()
        )
    }
}
