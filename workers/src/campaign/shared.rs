//! What the threads of a campaign share.

use std::{
    collections::BTreeSet,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::Result;
use canonball_findings::Note;
use canonball_fuzzer::{Archive, Commons, Differences, Tally};
use canonball_ir::Program;
use canonball_route::Step;
use canonball_runner::{FailedProbes, Obstacle, Obstacles};
use foldhash::HashSet;
use itertools::Itertools;
use parking_lot::Mutex;

use super::{
    Plan, Sink, Target, backlog::Backlog, corpus::CorpusFile, draws::Draws,
    duplicates::DuplicateFilter, schedule::Schedule,
};

/// The routes start in their order, each once those before it have had this much more effort.
const START_INTERVAL: u64 = 1000;
/// For so long before the deadline, no divergence waits for others.
const LAST_STRETCH: Duration = Duration::from_secs(5);

pub(super) struct Shared<'a> {
    pub(super) plan: &'a Plan,
    pub(super) sink: &'a dyn Sink,
    pub(super) tally: &'a Mutex<Tally>,
    pub(super) routes: Vec<RouteState>,
    pub(super) failed_probes: FailedProbes,
    /// Each with the step that failed on it, and its message.
    pub(super) reported_probes: Mutex<HashSet<(Step, Program, String)>>,
    pub(super) duplicates: Mutex<DuplicateFilter>,
    pub(super) archive: Archive,
    pub(super) schedule: Mutex<Schedule>,
    pub(super) has_reported: AtomicBool,
    pub(super) ended_threads: AtomicUsize,
    deadline: Option<Instant>,
    programs_left: AtomicU64,
}

impl<'a> Shared<'a> {
    pub(super) fn new(plan: &'a Plan, sink: &'a dyn Sink, tally: &'a Mutex<Tally>) -> Result<Self> {
        let state = |Target { pipeline, .. }: &Target| {
            let open = |folder| CorpusFile::open(&pipeline.route, folder);
            let corpus = plan.corpus.as_deref().map(open).transpose()?.into();
            anyhow::Ok(RouteState { corpus, ..RouteState::default() })
        };
        let start = |(target, at): (&Target, u64)| (target.weight, at * START_INTERVAL);
        Ok(Self {
            plan,
            sink,
            tally,
            routes: plan.targets.iter().map(state).try_collect()?,
            failed_probes: Mutex::default(),
            reported_probes: Mutex::default(),
            duplicates: Mutex::default(),
            archive: Archive::default(),
            schedule: Schedule::new(plan.targets.iter().zip(0..).map(start)).into(),
            has_reported: AtomicBool::new(false),
            ended_threads: AtomicUsize::new(0),
            deadline: plan.time.and_then(|time| Instant::now().checked_add(time)),
            programs_left: AtomicU64::new(plan.programs.unwrap_or(u64::MAX)),
        })
    }

    pub(super) fn is_over(&self) -> bool {
        self.programs_left.load(Ordering::Relaxed) == 0 || self.is_late()
    }

    pub(super) fn is_late(&self) -> bool {
        self.plan.drain.is_requested()
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub(super) fn has_reported(&self) -> bool {
        self.has_reported.load(Ordering::Relaxed)
    }

    pub(super) fn is_ending(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() + LAST_STRETCH >= deadline)
    }

    pub(super) fn add(&self, turn: Tally) {
        let mut tally = self.tally.lock();
        tally.add(turn);
        tally.corpus = self.routes.iter().map(|route| route.commons.corpus_size()).sum();
    }

    /// Takes up to `wanted` programs from the budget.
    pub(super) fn reserve(&self, wanted: usize) -> usize {
        if self.is_over() {
            return 0;
        }
        let take = |left: u64| Some(left.saturating_sub(wanted as u64));
        let left = self.programs_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take);
        left.unwrap_or(0).min(wanted as u64) as usize
    }
}

/// What the threads have learned about one route.
#[derive(Default)]
pub(super) struct RouteState {
    pub(super) obstacles: Mutex<Option<Obstacles>>,
    /// What the probes failed on, until that has been reported.
    pub(super) unreported: Mutex<Vec<Arc<Obstacle>>>,
    /// The probes that showed a gap, until they have been queued.
    pub(super) gapped: Mutex<Vec<Arc<Program>>>,
    pub(super) noted: Mutex<BTreeSet<Note>>,
    pub(super) backlog: Mutex<Backlog>,
    pub(super) draws: Mutex<Draws>,
    pub(super) commons: Arc<Commons>,
    pub(super) corpus: Mutex<Option<CorpusFile>>,
    pub(super) differences: Mutex<Differences>,
    pub(super) has_started: AtomicBool,
    /// Whether any program has come back from it.
    pub(super) has_run: AtomicBool,
    pub(super) level: AtomicUsize,
}
