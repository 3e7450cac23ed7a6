//! One route's turn: a few batches, and the corpus brought up to date.

use std::{cell::Cell, sync::atomic::Ordering};

use anyhow::{Result, ensure};
use canonball_findings::FailureKind;
use canonball_fuzzer::{Aim, BatchResults, Divergent, Feedback, Fuzzer, Minimizer, Observation};
use canonball_ir::Program;
use canonball_runner::{Batch, Flaky, Obstacles, Pipeline, Workbench, mix, plainest_program};
use fastrand::Rng;
use itertools::Itertools;

use super::{
    Plan, Target,
    schedule::Yield,
    shared::{RouteState, Shared},
};

/// The size and number of a turn's batches. They start small, for early results, and shrink again
/// while tools keep failing on them.
const LEVELS: [(usize, usize); 6] = [(128, 1), (256, 1), (512, 1), (1024, 2), (2048, 4), (4096, 4)];
/// No route climbs to a level whose turn takes more effort than this.
const MOST_EFFORT: u64 = 70_000;
const TOLERATED_FAILURES: usize = 2;

/// One thread's search of one route.
pub(super) struct Explorer {
    thread: usize,
    fuzzer: Fuzzer,
    random: Rng,
    /// How much of the shared corpus it has seen.
    cursor: usize,
}

impl Explorer {
    pub(super) fn new(plan: &Plan, route: usize, thread: usize) -> Result<Self> {
        let Target { pipeline: pipeline @ Pipeline { language, .. }, focus, .. } =
            &plan.targets[route];
        let (language, seed) =
            (*language, plan.seed ^ ((thread * plan.targets.len() + route) as u64) << 40);
        let aim = Aim {
            language,
            focus: focus.clone(),
            has_loops: pipeline.changes_loops(),
            seeds: plan.seeds.written_in(language.dialect()),
        };
        Ok(Self {
            thread,
            fuzzer: Fuzzer::new(aim, seed)?,
            random: Rng::with_seed(seed),
            cursor: 0,
        })
    }
}

pub(super) struct Turn<'a> {
    pub(super) target: &'a Target,
    /// The target's.
    pub(super) pipeline: &'a Pipeline,
    pub(super) state: &'a RouteState,
    pub(super) bench: &'a Workbench,
    pub(super) shared: &'a Shared<'a>,
}

/// A route with its `mix` drawn.
struct Draw {
    pipeline: Pipeline,
    /// How it fails on the plainest program, if it does.
    failure: Option<Divergent>,
}

impl Draw {
    /// A refusal only shows that this release of a tool lacks something that was drawn.
    fn divergence(&self) -> Option<(&Pipeline, Divergent)> {
        let is_refusal = |seen: &Divergent| {
            seen.diagnosis.failure().is_some_and(|how| how.kind == FailureKind::Refusal)
        };
        Some((&self.pipeline, self.failure.clone().filter(|seen| !is_refusal(seen))?))
    }
}

impl<'a> Turn<'a> {
    pub(super) fn new(route: usize, bench: &'a Workbench, shared: &'a Shared<'a>) -> Self {
        let target = &shared.plan.targets[route];
        Self { target, pipeline: &target.pipeline, state: &shared.routes[route], bench, shared }
    }

    pub(super) fn take(&self, explorer: &mut Explorer) -> Result<Yield> {
        let Self { target, pipeline, state, bench, shared } = *self;
        // The probes' findings wait for the route's second turn, so that every route starts early.
        if !shared.plan.search_only {
            self.report_probes()?;
        }
        self.retry_an_obstacle()?;
        let obstacles = &self.obstacles()?;
        self.catch_up(explorer)?;

        let (effort_before, level) = (bench.effort(), state.level.load(Ordering::Relaxed));
        let (size, batches) = LEVELS[level];
        let drawn: Vec<_> = (0..batches).map(|_| self.draw(&mut explorer.random)).try_collect()?;
        let withheld = Cell::new(0);
        let make_batch = || {
            let size = shared.reserve(size);
            let accepts = |program: &Program| {
                pipeline.can_carry(program)
                    && (obstacles.failure_of(program))
                        .inspect(|&kind| {
                            withheld.update(|n| n + u64::from(kind != FailureKind::Refusal))
                        })
                        .is_none()
            };
            let programs = explorer.fuzzer.make_batch(size, &accepts)?;
            ensure!(
                size == 0 || !programs.is_empty(),
                "{} accepts none of the programs that were generated; check --focus",
                pipeline.route
            );
            Ok(programs)
        };
        let pipelines = drawn.iter().map(|draw| match draw {
            Some(Draw { pipeline, failure: None }) => pipeline,
            _ => pipeline,
        });
        let BatchResults {
            mut tally,
            differences,
            failures,
            flaky_steps,
            model_fault,
            observations,
            mut divergences,
        } = BatchResults::gather(pipeline, pipelines, make_batch, obstacles, bench)?;
        divergences.extend(drawn.iter().flatten().filter_map(Draw::divergence));
        tally.withheld += withheld.get();
        flaky_steps.into_iter().try_for_each(|step| self.note_flaky(step, Flaky::Erratic))?;
        model_fault
            .into_iter()
            .try_for_each(|(program, how)| self.note_model_fault(&program, how))?;
        self.adjust_level(level, failures > TOLERATED_FAILURES * batches);
        state.duplicates.lock().earn(bench.effort() - effort_before);

        let Feedback { admitted, behaviours } = self.learn(explorer, observations)?;
        (tally.divergences, tally.behaviours) = (divergences.len() as u64, behaviours);
        shared.sink.record(target, &tally, &admitted);
        let programs = tally.programs;
        shared.tally.lock().add(tally);
        let cells = state.differences.lock().merge(differences, &pipeline.route);
        shared.sink.tabulate(cells)?;
        let known_before = state.archive.novel_findings();
        if !shared.plan.search_only {
            self.reduce(divergences, obstacles)?;
        }
        Ok(Yield {
            effort: bench.effort() - effort_before,
            programs,
            new_behaviours: behaviours,
            new_findings: (state.archive.novel_findings() - known_before) as u64,
        })
    }

    /// For the route itself, or for one of its draws.
    pub(super) fn minimizer<'m>(
        &'m self,
        pipeline: &'m Pipeline,
        obstacles: &'m Obstacles,
    ) -> Minimizer<'m> {
        let (Plan { toolchains, baseline, .. }, archive) = (self.shared.plan, &self.state.archive);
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

    /// The route's first turn queues the stored corpus and the seeds. Each takes in other threads' finds.
    fn catch_up(&self, Explorer { thread, fuzzer, cursor, .. }: &mut Explorer) -> Result<()> {
        fuzzer.enqueue(self.shared.sink.peers_programs(&self.pipeline.route).into_iter());
        // Only a run shows whether a later step makes use of a gap.
        fuzzer.enqueue(self.state.gapped.lock().drain(..));
        let corpus = self.state.corpus.lock();
        if !self.state.has_started.swap(true, Ordering::Relaxed) {
            let seeds = self.shared.plan.seeds.written_in(self.pipeline.language.dialect());
            fuzzer.enqueue(corpus.stored().iter().chain(&*seeds).cloned());
        }
        fuzzer.learn(corpus.news(*thread, cursor))?;
        Ok(())
    }

    /// `None` if the route has no `mix`.
    fn draw(&self, random: &mut Rng) -> Result<Option<Draw>> {
        let Some(route) = mix::draw(&self.pipeline.route, random) else { return Ok(None) };
        let drawn = self.pipeline.rerouted(&route, &self.shared.plan.toolchains)?;
        let probe = plainest_program(drawn.contract());
        let failure = self.bench.compile_alone(&Batch::written(&drawn, [&probe]), 0)?.failure;
        Ok(Some(Draw {
            pipeline: drawn,
            failure: failure.map(|(step, how)| Divergent::failing(probe, step, how)),
        }))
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

    fn learn(&self, explorer: &mut Explorer, observations: Vec<Observation>) -> Result<Feedback> {
        if self.shared.plan.blind {
            return Ok(Feedback::default());
        }
        let lesson = explorer.fuzzer.learn(observations)?;
        let mut corpus = self.state.corpus.lock();
        let size_before = corpus.len();
        corpus.add(explorer.thread, lesson.admitted.clone())?;
        self.shared.tally.lock().corpus += (corpus.len() - size_before) as u64;
        Ok(lesson)
    }
}
