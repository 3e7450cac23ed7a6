//! The tools and devices of this machine, and which of the devices can be trusted.

use std::{collections::HashMap, env::consts::ARCH, mem::take, time::Instant};

use anyhow::Result;
use canonball_protocol::{DeviceState, Profile};
use canonball_route::{Api, Binary, Release, Subject, Tool, to_line};
use canonball_runner::{Device, Toolchains, require_room, self_test};
use itertools::Itertools;
use parking_lot::Mutex;
use strum::{IntoEnumIterator, VariantArray};

use super::Agent;

/// Between two inspections. A bug that hangs a driver is avoided once it is reduced, so it stays below this.
const MOST_HANGS: u64 = 8;

pub(super) struct Inventory<'a> {
    agent: &'a Agent,
    profile: Mutex<Profile>,
    hangs: Mutex<HashMap<Release, u64>>,
    /// `None` if the next is due now.
    inspected: Mutex<Option<Instant>>,
}

impl<'a> Inventory<'a> {
    pub(super) fn take(agent: &'a Agent) -> Result<Self> {
        let inventory = Self {
            agent,
            profile: Mutex::default(),
            hangs: Mutex::default(),
            inspected: Mutex::default(),
        };
        inventory.inspect().map(|_| inventory)
    }

    pub(super) fn profile(&self) -> Profile {
        self.profile.lock().clone()
    }

    pub(super) fn suspect(&self) {
        *self.inspected.lock() = None;
    }

    pub(super) fn count_hangs(&self, device: Release, count: u64) {
        if *self.hangs.lock().entry(device).and_modify(|sum| *sum += count).or_insert(count)
            >= MOST_HANGS
        {
            self.suspect();
        }
    }

    pub(super) fn is_due(&self) -> bool {
        self.inspected.lock().is_none_or(|last| last.elapsed() >= self.agent.inspection_interval)
    }

    /// Looks for the tools afresh, and tests every device. One that is set aside gets another chance each time.
    pub(super) fn inspect(&self) -> Result<Toolchains> {
        let Agent { name, threads, settings, .. } = self.agent;
        let (toolchains, hangs) = (Toolchains::discover(settings)?, take(&mut *self.hangs.lock()));
        let stages = Tool::iter().chain(settings.config.declared_tools());
        let helpers = Binary::iter()
            .filter(|binary| Tool::iter().all(|tool| tool.binary().as_ref() != Some(binary)));
        let helpers = helpers
            .flat_map(|binary| toolchains.all(&binary))
            .map(|build| Subject::from(build.binary.to_string()).at(&build.version));
        let state = |device: Device| {
            let release = device.release();
            let problem = match hangs.get(&release) {
                Some(count @ MOST_HANGS..) => Some(format!("it hung on {count} programs")),
                _ => self_test(&device, &toolchains).err().map(|error| to_line(error, 300)),
            };
            DeviceState { release, gpu: device.description.is_gpu, problem }
        };
        let devices = Api::VARIANTS
            .iter()
            .flat_map(|&api| toolchains.devices(api))
            .flatten()
            .map(state)
            .collect_vec();
        if settings.stop.is_requested() {
            return Ok(toolchains);
        }
        // Or a full disk would pass for missing tools and broken devices.
        require_room(&settings.scratch)?;
        for DeviceState { release, problem, .. } in &devices {
            problem.iter().for_each(|problem| tracing::warn!("{release} is set aside: {problem}"));
        }
        let profile = Profile {
            name: name.clone(),
            version: env!("CARGO_PKG_VERSION").into(),
            processor: ARCH.into(),
            threads: *threads,
            tools: stages.flat_map(|tool| toolchains.releases_of(&tool)).chain(helpers).collect(),
            devices,
            ..Profile::default()
        };
        self.agent.required_gpus.iter().try_for_each(|gpu| gpu.check(&profile, &toolchains))?;
        *self.profile.lock() = profile;
        *self.inspected.lock() = Some(Instant::now());
        Ok(toolchains)
    }
}
