//! The campaign driver. `canonball fuzz` and the workers of `canonball up` run the same one, and
//! differ only in their [`Outlet`].

mod local;
mod remote;
mod sieve;
mod tally;
pub(crate) mod target;
mod turn;

use std::{
    path::Path,
    sync::atomic::{AtomicU64, AtomicUsize, Ordering},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use canonball_findings::{Cell, Divergence, Note, Route};
use canonball_fuzzer::Campaign;
use canonball_protocol::{Job, JobResult, Lease};
pub use local::LocalOutlet;
use nix::sys::resource::{Resource, setrlimit};
use parking_lot::Mutex;
pub use remote::{RemoteOutlet, send_cells};
pub use tally::{CpuTime, Tally};
use turn::{Knowledge, Turn};

use crate::{Pipeline, Settings, bench::Bench, stop::Interrupted, support::FailedProbes};

/// Where divergences go, and where the jobs to minimize them come from.
pub trait Outlet: Sync {
    fn submit(&self, divergences: Vec<Divergence>, notes: Vec<Note>) -> Result<()>;
    /// For cells that the campaign has gathered.
    fn tabulate(&self, cells: &[Cell]) -> Result<()>;
    fn claim(&self, route: &Route, limit: usize) -> Result<Vec<Job>>;
    fn complete(&self, lease: Lease, result: JobResult) -> Result<()>;
}

pub struct Plan {
    pub pipelines: Vec<Pipeline>,
    pub threads: usize,
    pub seed: u64,
    /// No batch starts after this long.
    pub time: Option<Duration>,
    pub programs: Option<u64>,
}

/// What the threads of a campaign share.
struct Shared<'a> {
    outlet: &'a dyn Outlet,
    tally: &'a Mutex<Tally>,
    knowledge: Vec<Knowledge>,
    failed_probes: FailedProbes,
    cache: Option<&'a Path>,
    turns: AtomicUsize,
    deadline: Option<Instant>,
    programs_left: AtomicU64,
}

impl Shared<'_> {
    /// Takes up to `wanted` programs from the budget. None means that the campaign is over.
    fn reserve(&self, wanted: usize) -> usize {
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return 0;
        }
        let take = |left: u64| Some(left.saturating_sub(wanted as u64));
        let left = self.programs_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take);
        left.unwrap_or(0).min(wanted as u64) as usize
    }
}

/// Gives the routes a batch each in turn, until a limit is reached or `settings.stop` is requested.
pub fn run(
    plan: &Plan,
    settings: &Settings,
    outlet: &dyn Outlet,
    tally: &Mutex<Tally>,
) -> Result<()> {
    // Tools inherit the limit, and are expected to crash.
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    let shared = Shared {
        outlet,
        tally,
        knowledge: plan.pipelines.iter().map(|_| Knowledge::default()).collect(),
        failed_probes: Mutex::default(),
        cache: settings.cache.as_deref(),
        turns: AtomicUsize::new(0),
        deadline: plan.time.and_then(|time| Instant::now().checked_add(time)),
        programs_left: AtomicU64::new(plan.programs.unwrap_or(u64::MAX)),
    };
    let work = |thread| match take_turns(plan, thread, settings, &shared) {
        Err(error) if !error.is::<Interrupted>() => {
            settings.stop.request();
            Err(error)
        }
        _ => Ok(()),
    };
    thread::scope(|scope| {
        let threads: Vec<_> =
            (0..plan.threads).map(|thread| scope.spawn(move || work(thread))).collect();
        threads.into_iter().try_for_each(|thread| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}

fn take_turns(plan: &Plan, thread: usize, settings: &Settings, shared: &Shared) -> Result<()> {
    let mut bench = Bench::new(settings)?;
    let routes = plan.pipelines.len();
    // Each thread has a corpus of its own for each route.
    let seed = |route| plan.seed ^ ((thread * routes + route) as u64) << 40;
    let mut campaigns =
        (0..routes).map(|route| Campaign::new(seed(route))).collect::<Result<Vec<_>, _>>()?;
    loop {
        settings.stop.check()?;
        let route = shared.turns.fetch_add(1, Ordering::Relaxed) % routes;
        let knowledge = &shared.knowledge[route];
        let size = shared.reserve(knowledge.batch_size());
        if size == 0 {
            return Ok(());
        }
        let turn = Turn { pipeline: &plan.pipelines[route], knowledge, bench: &mut bench, shared };
        turn.take(&mut campaigns[route], size)?;
    }
}
