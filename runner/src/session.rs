//! Keeps a driver's process warm, and replaces it when it fails.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock, Weak},
    thread,
    time::Duration,
};

use anyhow::{Result, bail};
use canonball_amdgpu::{DecodedShader, Shader, ShaderInputs};
use canonball_findings::{Ending, Failure, FailureKind};
use canonball_formats::{Artifact, Format};
use parking_lot::Mutex;
use regex::Regex;

use crate::{
    Device, Settings, Stop,
    driver::{Compiled, PciAddress, Process, Request, TIME_TO_OPEN},
    process::ToolResult,
};

/// That bounds the files that a driver writes, and what it leaks.
const MODULES_PER_PROCESS: usize = 256;
/// These are single programs, and RADV writes no files.
const SHADERS_PER_PROCESS: usize = 1 << 14;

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
pub(crate) struct Loadable {
    pub(crate) id: u64,
    pub(crate) artifact: Artifact,
    pub(crate) programs: usize,
}

/// A driver's process, and what it has been given.
struct Warm {
    process: Process,
    device: Device,
    /// That of the session that started it.
    stop: Stop,
    modules: usize,
    /// Those that it has only compiled.
    shaders: usize,
    /// What it showed of the last module that it loaded to run.
    compiled: Compiled,
    /// The id of the module that it holds.
    loaded: Option<u64>,
}

impl Warm {
    fn load(&mut self, format: Format, module: &[u8], time: Duration) -> ToolResult<Compiled> {
        let answer = self.process.ask(&Request::Load(format), module, time, Ending::Diagnostic)?;
        match answer {
            Ok(bytes) => Ok(Ok(postcard::from_bytes(&bytes)?)),
            Err(failure) => Ok(Err(failure)),
        }
    }
}

/// Where a process waits between two requests.
type Seat = Mutex<Option<Warm>>;

/// All sessions on a card that admits one process take turns in one seat, whatever their thread or API.
fn seat_for(device: &Device) -> Arc<Seat> {
    static EXCLUSIVE: LazyLock<Mutex<HashMap<PciAddress, Weak<Seat>>>> =
        LazyLock::new(Mutex::default);
    let Some(card) = device.description.address.filter(|_| device.description.is_exclusive) else {
        return Arc::default();
    };
    let mut seats = EXCLUSIVE.lock();
    let seat = seats.get(&card).and_then(Weak::upgrade).unwrap_or_default();
    seats.insert(card, Arc::downgrade(&seat));
    seat
}

/// One device, for one thread.
pub(crate) struct Session {
    device: Device,
    settings: Settings,
    seat: Arc<Seat>,
    /// Whether the device has ever been opened, and so is worth waiting for.
    has_worked: bool,
    pub(crate) restarts: u64,
}

impl Session {
    pub(crate) fn new(device: &Device, settings: &Settings) -> Self {
        Self {
            device: device.clone(),
            settings: settings.clone(),
            seat: seat_for(device),
            has_worked: false,
            restarts: 0,
        }
    }

    pub(crate) fn is_for(&self, device: &Device) -> bool {
        self.device.is(device)
    }

    /// What the driver has printed since it was given its module.
    pub(crate) fn log(&self) -> Result<String> {
        self.seat.lock().as_ref().map_or(Ok(String::new()), |warm| warm.process.log())
    }

    /// That of the module that was run last, if the driver is RADV and the model can read it.
    pub(crate) fn shader(&self) -> Option<DecodedShader> {
        let (family, seat) = (self.device.description.radv_family.as_deref()?, self.seat.lock());
        let Compiled { nir, assembly } = &seat.as_ref()?.compiled;
        Shader { family, inputs: ShaderInputs::PerInvocation, nir, assembly }.decode().ok()
    }

    /// Runs the module on `cells`, and gives them back unless `is_intact` finds them to be others.
    pub(crate) fn run(
        &mut self,
        module: &Loadable,
        cells: &[u8],
        rows: usize,
        is_intact: impl Fn(&[u8]) -> bool,
    ) -> ToolResult<Vec<u8>> {
        // Some drivers build a module only when it first runs.
        let time = self.time_for(module.programs);
        self.attempt(|warm| {
            if warm.loaded.replace(module.id) != Some(module.id) {
                warm.modules += 1;
                match warm.load(module.artifact.format(), module.artifact.bytes(), time)? {
                    Ok(compiled) => warm.compiled = compiled,
                    Err(failure) => return Ok(Err(failure)),
                }
            }
            let damaged = || Failure::new(Ending::Death, "it returned a stale or damaged buffer");
            let results = warm.process.ask(&Request::Run { rows }, cells, time, Ending::Death)?;
            Ok(results
                .and_then(|results| Some(results).filter(|all| is_intact(all)).ok_or_else(damaged)))
        })
    }

    pub(crate) fn compile(&mut self, shader: &[u8]) -> ToolResult<Compiled> {
        let time = self.time_for(1);
        self.attempt(|warm| {
            (warm.shaders, warm.loaded) = (warm.shaders + 1, None);
            warm.load(Format::Spirv, shader, time)
        })
    }

    fn time_for(&self, programs: usize) -> Duration {
        self.settings.limits.time + TIME_PER_MODULE + TIME_PER_PROGRAM * programs as u32
    }

    /// A process can die of anything, so only what fails in a fresh one too is the work's failure.
    fn attempt<T>(&mut self, work: impl Fn(&mut Warm) -> ToolResult<T>) -> ToolResult<T> {
        let seat = self.seat.clone();
        let mut seat = seat.lock();
        let mut attempt = || {
            let usable = seat.take().filter(|warm| self.can_use(warm));
            let mut process = usable.map_or_else(|| self.open(), Ok)?;
            self.has_worked = true;
            let results = work(&mut process)?;
            self.settings.stop.check()?;
            self.restarts += u64::from(results.as_ref().is_err_and(may_pass));
            *seat = results.is_ok().then_some(process);
            anyhow::Ok(results)
        };
        let results = match attempt()? {
            Err(failure) if may_pass(&failure) => attempt()?,
            settled => return Ok(settled),
        };
        match results {
            Err(Failure { message, .. }) if OUT_OF_MEMORY.is_match(&message) => {
                bail!("{} is out of memory ({message}); free some", self.device.description.kind())
            }
            results => Ok(results),
        }
    }

    fn can_use(&self, warm: &Warm) -> bool {
        warm.device.is(&self.device)
            && !warm.stop.is_requested()
            && warm.modules < MODULES_PER_PROCESS
            && warm.shaders < SHADERS_PER_PROCESS
    }

    fn open(&self) -> Result<Warm> {
        let Device { api, description, ordinal, environment, .. } = &self.device;
        let (request, mut cause) =
            (Request::Open(description.clone().into(), *ordinal), String::new());
        for pause in PAUSES_TO_OPEN.into_iter().take(if self.has_worked { usize::MAX } else { 2 }) {
            thread::sleep(Duration::from_secs(pause));
            self.settings.stop.check()?;
            let mut process = Process::start(*api, environment, &self.settings)?;
            match process.ask(&request, &[], TIME_TO_OPEN, Ending::Death)? {
                Ok(_) => {
                    return Ok(Warm {
                        process,
                        device: self.device.clone(),
                        stop: self.settings.stop.clone(),
                        modules: 0,
                        shaders: 0,
                        compiled: Compiled::default(),
                        loaded: None,
                    });
                }
                Err(failure) => cause = failure.message,
            }
        }
        bail!(
            "cannot open the {api} device {} ({cause}); reset it, or name another",
            self.device.description.kind()
        )
    }
}
