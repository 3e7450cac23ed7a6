//! One route's turn: a reduction if one is due, and otherwise a few batches.

use std::{
    cell::Cell,
    sync::{Arc, atomic::Ordering},
};

use anyhow::{Result, ensure};
use canonball_findings::FailureKind;
use canonball_fuzzer::{Aim, BatchResults, Divergent, Fuzzer, Minimizer, Progress, RouteExecutor};
use canonball_ir::Program;
use canonball_runner::{Batch, Flaky, Obstacles, Pipeline, Workbench, mix, plainest_program};
use fastrand::Rng;

use super::{
    Plan, Target,
    shared::{RouteState, Shared},
};

/// The size and number of a turn's batches. They start small, for early results, and shrink again
/// while tools keep failing on them.
const LEVELS: [(usize, usize); 6] = [(128, 1), (256, 1), (512, 1), (1024, 1), (1024, 2), (2048, 2)];
/// No route climbs to a level whose turn takes more effort than this.
const MOST_EFFORT: u64 = 25_000;
const TOLERATED_FAILURES: usize = 2;

/// One thread's search of one route.
pub(super) struct Explorer {
    pub(super) fuzzer: Fuzzer,
    random: Rng,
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
        if !self.reduce(Some(&mut explorer.fuzzer))? {
            self.search(explorer)?;
        }
        Ok(())
    }

    fn search(&self, Explorer { fuzzer, random }: &mut Explorer) -> Result<()> {
        let Self { target, pipeline, state, bench, shared, .. } = *self;
        self.retry_an_obstacle()?;
        let obstacles = &self.obstacles()?;
        self.catch_up(fuzzer);

        let (effort_before, level) = (bench.effort(), state.level.load(Ordering::Relaxed));
        let ((size, batches), drawn) = (LEVELS[level], self.draw(random)?);
        let (withheld, accepted, mut reserved) = (Cell::new(0), Cell::new(false), 0);
        let accepts = |program: &Program| {
            let failure = pipeline.can_carry(program).then(|| obstacles.failure_of(program));
            withheld.update(|n| {
                n + u64::from(failure.flatten().is_some_and(|kind| kind != FailureKind::Refusal))
            });
            accepted.update(|any| any || failure == Some(None));
            failure == Some(None)
        };
        let sizes = (0..batches).map(|_| shared.reserve(size)).inspect(|size| reserved += size);
        let mut executor =
            RouteExecutor::new(drawn.as_deref().unwrap_or(pipeline), pipeline, obstacles, bench);
        // What was judged before an interruption still counts.
        let fuzzed = fuzzer.fuzz(&mut executor, sizes, &accepts);
        let BatchResults { mut tally, differences, failures, flaky_steps, model_fault } =
            executor.results;
        let Progress { admitted, divergences, new_shapes } = fuzzer.take_progress()?;
        (tally.withheld, tally.shapes) = (tally.withheld + withheld.get(), new_shapes);
        tally.behaviours = admitted.len() as u64;
        shared.sink.record(target, &tally, divergences.len(), &admitted);
        shared.add(tally.clone());
        let (fresh, effort) =
            (self.queue(drawn.clone(), divergences)?, bench.effort() - effort_before);
        if let Some(drawn) = drawn.filter(|_| !shared.plan.blind) {
            state.draws.lock().rate(drawn, &tally, fresh, effort);
        }
        if let Some(file) = &mut *state.corpus.lock() {
            file.unwritten += admitted.len();
            if file.is_due() {
                file.write(fuzzer.corpus()?)?;
            }
        }
        fuzzed?;
        ensure!(
            reserved == 0 || accepted.get(),
            "{} accepts none of the programs that were generated; check --focus",
            pipeline.route
        );
        flaky_steps.into_iter().try_for_each(|step| self.note_flaky(step, Flaky::Erratic))?;
        model_fault
            .into_iter()
            .try_for_each(|(program, how)| self.note_model_fault(&program, how))?;
        self.adjust_level(level, failures > TOLERATED_FAILURES * batches);
        shared.duplicates.lock().earn(effort);
        let cells = state.differences.lock().merge(differences, &pipeline.route);
        shared.sink.tabulate(cells)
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

    /// The route's first turn queues the stored corpus and the seeds. Each queues what the fleet has found.
    fn catch_up(&self, fuzzer: &mut Fuzzer) {
        fuzzer.enqueue(self.shared.sink.peers_programs(&self.pipeline.route).into_iter());
        // Only a run shows whether a later step makes use of a gap.
        fuzzer.enqueue(self.state.gapped.lock().drain(..));
        if !self.state.has_started.swap(true, Ordering::Relaxed) {
            let seeds = self.shared.plan.seeds.written_in(self.pipeline.language.dialect());
            let file = self.state.corpus.lock();
            fuzzer.enqueue(file.iter().flat_map(|file| &file.programs).chain(&*seeds).cloned());
        }
    }

    /// `None` if the route has no `mix`, or if what was drawn fails on the plainest program.
    fn draw(&self, random: &mut Rng) -> Result<Option<Arc<Pipeline>>> {
        if let Some(best) = self.state.draws.lock().reuse(random) {
            return Ok(Some(best));
        }
        let Some(route) = mix::draw(&self.pipeline.route, random) else { return Ok(None) };
        let drawn = Arc::new(self.pipeline.rerouted(&route, &self.shared.plan.toolchains)?);
        let probe = plainest_program(drawn.contract());
        let Some((step, how)) =
            self.bench.compile_alone(&Batch::written(&drawn, [&probe]), 0)?.failure
        else {
            return Ok(Some(drawn));
        };
        // A refusal only shows that this release of a tool lacks something that was drawn.
        if how.kind != FailureKind::Refusal {
            self.queue(Some(drawn), vec![Divergent::failing(probe, step, how)])?;
        }
        Ok(None)
    }

    fn adjust_level(&self, level: usize, keeps_failing: bool) {
        let is_affordable = |&(size, batches): &(usize, usize)| {
            self.pipeline.effort(size) * batches as u64 <= MOST_EFFORT
        };
        let next = if keeps_failing {
            level.saturating_sub(1)
        } else {
            level + usize::from(LEVELS.get(level + 1).is_some_and(is_affordable))
        };
        self.state.level.store(next, Ordering::Relaxed);
    }
}
