//! A turn at searching: a few batches, and what follows from their results.

use std::{
    cell::Cell,
    sync::{Arc, atomic::Ordering},
};

use anyhow::{Result, ensure};
use canonball_findings::FailureKind;
use canonball_fuzzer::{BatchResults, Divergent, Fuzzer, Gains, RouteExecutor};
use canonball_ir::Program;
use canonball_runner::{Batch, Flaky, Pipeline, mix, plainest_program};
use fastrand::Rng;

use super::turn::{Explorer, Turn};

/// The size and number of a turn's batches. They start small, for early results, and shrink again
/// while tools keep failing on them.
const LEVELS: [(usize, usize); 6] = [(128, 1), (256, 1), (512, 1), (1024, 1), (1024, 2), (2048, 2)];
/// No route climbs to a level whose turn takes more effort than this.
const MOST_EFFORT: u64 = 25_000;
const TOLERATED_FAILURES: usize = 2;

impl Turn<'_> {
    pub(super) fn search(&self, Explorer { fuzzer, random }: &mut Explorer) -> Result<()> {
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
        let Gains { admitted, divergences, new_shapes } = fuzzer.take_gains()?;
        (tally.withheld, tally.shapes) = (tally.withheld + withheld.get(), new_shapes);
        tally.behaviours = admitted.len() as u64;
        // One of them may have hung a tool.
        if let (Err(_), unfinished @ 1..) =
            (&fuzzed, (reserved as u64).saturating_sub(tally.programs))
        {
            tally
                .skipped
                .insert("the campaign ended while they were on their way".into(), unfinished);
        }
        shared.sink.record(target, &tally, divergences.len(), &admitted);
        state.has_run.fetch_or(tally.programs > 0, Ordering::Relaxed);
        shared.add(tally.clone());
        state.backlog.lock().count_search();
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
        let cells = state.differences.lock().merge(differences, pipeline);
        shared.sink.tabulate(cells)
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
