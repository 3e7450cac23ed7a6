//! What a worker is told when it starts.

use std::{path::PathBuf, time::Duration};

use canonball_protocol::Client;
use canonball_route::{Route, Step};
use canonball_runner::{Settings, Stop, require_room};

use super::{RequiredGpu, allowance::Allowance};
use crate::campaign::Seeds;

const ROOM_POLL: Duration = Duration::from_millis(200);

pub struct Agent {
    pub name: String,
    pub client: Client,
    pub spool: PathBuf,
    pub spool_bytes: u64,
    /// Steps whose flags a server may ask for, besides the harmless ones and those of its own routes.
    pub allowed: Vec<Step>,
    /// If there are any, it takes only the campaigns with these routes.
    pub routes: Vec<Route>,
    /// An inspection that does not find each of them ends the worker.
    pub required_gpus: Vec<RequiredGpu>,
    pub threads: usize,
    pub seed: u64,
    pub seeds: Seeds,
    /// Between looks at the tools and tests of the devices.
    pub inspection_interval: Duration,
    /// Its stop ends all work at once.
    pub settings: Settings,
    /// A child of that stop.
    pub drain: Stop,
}

impl Agent {
    /// Whether tools have room for their files. What they did without it would mean nothing.
    pub(super) fn has_room(&self) -> bool {
        require_room(&self.settings.scratch).is_ok()
    }

    /// Says whether work may go on.
    pub(super) fn await_room(&self) -> bool {
        while !self.has_room() && !self.drain.wait(ROOM_POLL) {}
        !self.drain.is_requested()
    }

    pub(super) fn allowance(&self) -> Allowance {
        let own = self.routes.iter().chain(self.settings.config.routes()).flat_map(Route::steps);
        Allowance::with(own.chain(&self.allowed))
    }
}
