//! The end of a turn: some of its divergences are chosen and reduced, and the cases go to the sink.

use anyhow::Result;
use canonball_findings::{Divergence, Fault, Symptom};
use canonball_fuzzer::{Divergent, Minimized, search_inputs};
use canonball_ir::Program;
use canonball_runner::{Batch, Dismissal, Obstacle, Obstacles, Pipeline};
use itertools::Itertools;

use super::{Plan, turn::Turn};

/// Of choosing divergences, once the time is up. Each round learns from what the one before it reduced.
const LATE_ROUNDS: usize = 4;
const REDUCED_TOGETHER: usize = 16;

/// With the route that it was seen on, which is the turn's own or one of its draws.
type Seen<'a> = (&'a Pipeline, Divergent);

impl Turn<'_> {
    pub(super) fn reduce(&self, seen: Vec<Seen>, obstacles: &Obstacles) -> Result<()> {
        let (mut seen, filter) = (self.regressions(seen)?, &self.state.duplicates);
        let mut late_rounds = 0;
        loop {
            let chosen = filter.lock().unexplained(&faults(&seen));
            if chosen.is_empty() {
                break;
            }
            late_rounds += usize::from(self.shared.is_late());
            if late_rounds > LATE_ROUNDS {
                for _ in faults(&seen).iter().filter(|one| !filter.lock().explains(one)) {
                    self.skip("the time was up before a divergence that matches no known finding was reduced");
                }
                break;
            }
            self.reduce_chosen(&mut seen, chosen, obstacles)?;
        }
        let (effort_before, known_before) =
            (self.bench.effort(), self.state.archive.novel_findings());
        let chosen = filter.lock().sample(&faults(&seen));
        self.reduce_chosen(&mut seen, chosen, obstacles)?;
        filter.lock().spend(
            self.bench.effort() - effort_before,
            self.state.archive.novel_findings() > known_before,
        );
        Ok(())
    }

    /// Takes those at the `chosen` positions out of the `seen`.
    fn reduce_chosen(
        &self,
        seen: &mut Vec<Seen>,
        chosen: Vec<usize>,
        obstacles: &Obstacles,
    ) -> Result<()> {
        self.shared.tally.lock().reduced += chosen.len() as u64;
        let mut waiting = chosen.into_iter().sorted().rev().map(|at| seen.remove(at)).collect_vec();
        while let Some(&(pipeline, _)) = waiting.first() {
            let on_route = waiting.extract_if(.., |(other, _)| other.route == pipeline.route);
            let group = on_route.take(REDUCED_TOGETHER).map(|(_, one)| one).collect_vec();
            let minimized =
                self.minimizer(pipeline, obstacles).minimize(&group).or_else(|error| {
                    let left = group
                        .iter()
                        .map(|one| (pipeline, one))
                        .chain(waiting.iter().map(|(on, one)| (*on, one)));
                    self.shared
                        .sink
                        .unreduced(left.map(|(on, one)| self.divergence(on, one)).collect())
                        .and(Err(error))
                })?;
            for (seen, minimized) in group.iter().zip(minimized) {
                self.conclude(pipeline, seen, minimized)?;
            }
        }
        Ok(())
    }

    fn conclude(
        &self,
        pipeline: &Pipeline,
        seen: &Divergent,
        Minimized { reduced, outcome }: Minimized,
    ) -> Result<()> {
        if let Err(Dismissal::Flaky(step, how)) = &outcome {
            self.note_flaky(*step, how)?;
        } else {
            let Divergent { program, diagnosis } = reduced;
            for fault in [seen.diagnosis.fault(), diagnosis.fault()] {
                self.state.duplicates.lock().learn(&fault, &program);
            }
            if let Some(failure) = diagnosis.failure() {
                self.avoid(Obstacle::of(diagnosis.culprit.step, program, failure.clone()))?;
            }
        }
        match outcome {
            Ok(case) => self.shared.sink.reduced(self.divergence(pipeline, seen), &case)?,
            Err(dismissal) => self.skip(&format!("a divergence was dismissed: {dismissal}")),
        }
        Ok(())
    }

    fn divergence(
        &self,
        on: &Pipeline,
        Divergent { program, diagnosis }: &Divergent,
    ) -> Divergence {
        Divergence {
            drawn_from: Some(self.pipeline.route.clone()).filter(|own| *own != on.route),
            ..Divergence::new(
                &on.route,
                on.contract(),
                program,
                &diagnosis.input,
                Symptom::of(diagnosis),
            )
        }
    }

    /// Those that the baseline gets right, if there is one.
    fn regressions<'s>(&self, mut seen: Vec<Seen<'s>>) -> Result<Vec<Seen<'s>>> {
        let Plan { baseline: Some(baseline), toolchains, .. } = self.shared.plan else {
            return Ok(seen);
        };
        let mut is_regression = Vec::new();
        for group in seen.chunk_by(|a, b| a.0.route == b.0.route) {
            let inputs = |at: usize| search_inputs(&group[at].1.program, group[0].0);
            let batch =
                Batch::written(group[0].0, group.iter().map(|(_, one)| &one.program)).on(&inputs);
            is_regression.extend(baseline.is_right_on(&batch, toolchains, self.bench)?);
        }
        let mut is_regression = is_regression.into_iter();
        for _ in seen.extract_if(.., |_| is_regression.next() == Some(false)) {
            self.skip("the baseline does not get it right either");
        }
        Ok(seen)
    }

    fn skip(&self, reason: &str) {
        self.shared.tally.lock().skip(reason.to_owned());
    }
}

fn faults<'s>(seen: &'s [Seen]) -> Vec<(Fault, &'s Program)> {
    seen.iter().map(|(_, one)| (one.diagnosis.fault(), &one.program)).collect()
}
