//! What the threads of a campaign share.

use std::{
    collections::BTreeSet,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering},
    },
    time::Instant,
};

use anyhow::Result;
use canonball_findings::Note;
use canonball_fuzzer::{Archive, Differences, Tally};
use canonball_ir::Program;
use canonball_route::Step;
use canonball_runner::{FailedProbes, Obstacle, Obstacles};
use foldhash::HashSet;
use itertools::Itertools;
use parking_lot::Mutex;

use super::{Plan, Sink, Target, corpus::Corpus, duplicates::DuplicateFilter, schedule::Schedule};

pub(super) struct Shared<'a> {
    pub(super) plan: &'a Plan,
    pub(super) sink: &'a dyn Sink,
    pub(super) tally: &'a Mutex<Tally>,
    pub(super) routes: Vec<RouteState>,
    pub(super) failed_probes: FailedProbes,
    /// Each with the step that failed on it, and its message.
    pub(super) reported_probes: Mutex<HashSet<(Step, Program, String)>>,
    pub(super) schedule: Mutex<Schedule>,
    deadline: Option<Instant>,
    programs_left: AtomicU64,
}

impl<'a> Shared<'a> {
    pub(super) fn new(plan: &'a Plan, sink: &'a dyn Sink, tally: &'a Mutex<Tally>) -> Result<Self> {
        let state = |Target { pipeline, .. }: &Target| {
            let corpus = Corpus::open(&pipeline.route, plan.corpus.as_deref())?.into();
            anyhow::Ok(RouteState { corpus, ..RouteState::default() })
        };
        Ok(Self {
            plan,
            sink,
            tally,
            routes: plan.targets.iter().map(state).try_collect()?,
            failed_probes: Mutex::default(),
            reported_probes: Mutex::default(),
            schedule: Schedule::new(plan.targets.iter().map(|target| target.weight)).into(),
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
    pub(super) duplicates: Mutex<DuplicateFilter>,
    pub(super) archive: Archive,
    pub(super) corpus: Mutex<Corpus>,
    pub(super) differences: Mutex<Differences>,
    pub(super) has_started: AtomicBool,
    pub(super) level: AtomicUsize,
}
