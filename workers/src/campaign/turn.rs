//! One route's turn: a reduction if one is due, and otherwise a search.

use std::{cell::Cell, sync::atomic::Ordering};

use anyhow::Result;
use canonball_fuzzer::{Aim, Fuzzer, Minimizer};
use canonball_runner::{Obstacles, Pipeline, Workbench};
use fastrand::Rng;

use super::{
    Plan, Target,
    shared::{RouteState, Shared},
};

/// One thread's search of one route.
pub(super) struct Explorer {
    pub(super) fuzzer: Fuzzer,
    pub(super) random: Rng,
}

pub(super) struct Turn<'a> {
    pub(super) target: &'a Target,
    /// The target's.
    pub(super) pipeline: &'a Pipeline,
    pub(super) state: &'a RouteState,
    pub(super) bench: &'a Workbench,
    pub(super) shared: &'a Shared<'a>,
    pub(super) new_causes: Cell<usize>,
}

impl<'a> Turn<'a> {
    pub(super) fn new(route: usize, bench: &'a Workbench, shared: &'a Shared<'a>) -> Self {
        let (target, state) = (&shared.plan.targets[route], &shared.routes[route]);
        Self { target, pipeline: &target.pipeline, state, bench, shared, new_causes: Cell::new(0) }
    }

    pub(super) fn explorer(&self, seed: u64) -> Result<Explorer> {
        let (plan, language) = (self.shared.plan, self.pipeline.language);
        let aim = Aim {
            language,
            focus: self.target.focus.clone(),
            has_loops: self.pipeline.changes_loops(),
            seeds: plan.seeds.written_in(language.dialect()),
            is_blind: plan.blind,
        };
        let fuzzer = Fuzzer::new(aim, self.state.commons.clone(), seed)?;
        Ok(Explorer { fuzzer, random: Rng::with_seed(seed) })
    }

    pub(super) fn take(&self, explorer: &mut Explorer) -> Result<()> {
        // The probes' findings wait for the route's second turn, so that every route starts early.
        self.queue_probes()?;
        if self.reduce(Some(&mut explorer.fuzzer))? {
            return Ok(());
        }
        let is_first = !self.state.has_run.load(Ordering::Relaxed);
        self.search(explorer)?;
        // A slow route's second turn is far off, and its first search shows its commonest bugs.
        while is_first && self.reduce(None)? {}
        Ok(())
    }

    /// For the route itself, or for one of its draws.
    pub(super) fn minimizer<'m>(
        &'m self,
        pipeline: &'m Pipeline,
        obstacles: &'m Obstacles,
    ) -> Minimizer<'m> {
        let (Plan { toolchains, baseline, .. }, archive) = (self.shared.plan, &self.shared.archive);
        let (control, bench) = (self.pipeline, self.bench);
        Minimizer {
            pipeline,
            control,
            obstacles,
            toolchains,
            baseline: baseline.as_ref(),
            bench,
            archive,
        }
    }
}
