//! A turn at reducing: some of a route's divergences are chosen and reduced, and the cases go to the sink.

use std::sync::{Arc, atomic::Ordering};

use anyhow::Result;
use canonball_findings::{Divergence, Symptom};
use canonball_fuzzer::{Divergent, Fuzzer, Ingredients, Minimized, search_inputs};
use canonball_runner::{Batch, Dismissal, Obstacle, Pipeline};
use itertools::Itertools;

use super::{
    Plan,
    backlog::{Group, Seen},
    duplicates::ToolFault,
    turn::Turn,
};

/// Of a route's divergences that a campaign leaves unreduced, so many go to its sink.
const MOST_HANDED_OVER: usize = 16;

impl Turn<'_> {
    fn pipeline_of<'s>(&'s self, seen: &'s Seen) -> &'s Pipeline {
        seen.drawn.as_deref().unwrap_or(self.pipeline)
    }

    /// They were seen on the route itself, or on that draw of it. Gives the number of kinds among them that
    /// match no known finding.
    pub(super) fn queue(
        &self,
        drawn: Option<Arc<Pipeline>>,
        seen: Vec<Divergent>,
    ) -> Result<usize> {
        self.shared.tally.lock().divergences += seen.len() as u64;
        if self.shared.plan.search_only {
            return Ok(0);
        }
        let seen = self.regressions(drawn.as_deref().unwrap_or(self.pipeline), seen)?;
        let seen =
            seen.into_iter().map(|one| Seen::new(self.pipeline, drawn.clone(), one)).collect_vec();
        let (backlog, filter) = (&mut *self.state.backlog.lock(), &*self.shared.duplicates.lock());
        let fresh = seen
            .iter()
            .filter(|one| !one.is_explained(filter))
            .unique_by(|one| one.fingerprints[0])
            .count();
        for _ in 0..backlog.add(seen, filter) {
            self.skip(
                "too many divergences that match no known finding were waiting to be reduced",
            );
        }
        Ok(fresh)
    }

    /// Reduces one group, and says whether there was any. The `fuzzer` gets what is new, if the search goes on.
    pub(super) fn reduce(&self, mut fuzzer: Option<&mut Fuzzer>) -> Result<bool> {
        let Self { shared, state, bench, .. } = *self;
        let can_wait = fuzzer.is_some() && shared.has_reported() && !shared.is_ending();
        let Group { members, samples } = state.backlog.lock().next_group(
            &mut shared.duplicates.lock(),
            can_wait,
            !shared.is_late(),
        );
        let Some(pipeline) = members.first().map(|first| self.pipeline_of(first)) else {
            return Ok(false);
        };
        let (effort_before, mut done, mut has_sampled_news) = (bench.effort(), 0, false);
        let mut reduce = || {
            let (seen, obstacles) =
                (members.iter().map(|one| one.divergent.clone()).collect_vec(), self.obstacles()?);
            let minimizer = self.minimizer(pipeline, &obstacles);
            for (seen, minimized) in seen.iter().zip(minimizer.minimize(&seen)?) {
                let minimized = minimized?;
                shared.tally.lock().reduced += 1;
                if minimized.is_new_cause {
                    self.new_causes.update(|count| count + 1);
                    has_sampled_news |= done + samples >= members.len();
                    if let Some(fuzzer) = &mut fuzzer {
                        fuzzer.add_finding(&minimized.reduced)?;
                    }
                }
                self.conclude(pipeline, seen, minimized)?;
                done += 1;
            }
            anyhow::Ok(())
        };
        if let Err(error) = reduce() {
            state
                .backlog
                .lock()
                .add(members.into_iter().skip(done).collect(), &shared.duplicates.lock());
            return Err(error);
        }
        if samples > 0 {
            let effort = (bench.effort() - effort_before) * samples as u64 / members.len() as u64;
            shared.duplicates.lock().spend(effort, has_sampled_news);
        }
        Ok(true)
    }

    /// At the end of a campaign. A fleet may still reduce them.
    pub(super) fn give_up_backlog(&self) -> Result<()> {
        let left = self.state.backlog.lock().take_unexplained(&self.shared.duplicates.lock());
        for _ in &left {
            self.skip(
                "the campaign ended before a divergence that matches no known finding was reduced",
            );
        }
        let divergence = |one: &Seen| self.divergence(self.pipeline_of(one), &one.divergent);
        self.shared.sink.unreduced(left.iter().take(MOST_HANDED_OVER).map(divergence).collect())
    }

    fn conclude(
        &self,
        pipeline: &Pipeline,
        seen: &Divergent,
        Minimized { reduced, outcome, .. }: Minimized,
    ) -> Result<()> {
        if let Err(Dismissal::Flaky(step, how)) = &outcome {
            self.note_flaky(*step, how)?;
        } else {
            let Divergent { program, diagnosis } = reduced;
            for bug in Ingredients::of_bug(&seen.program, &program, diagnosis.failure().is_some()) {
                for kind in [&seen.diagnosis, &diagnosis]
                    .map(|own| ToolFault::of(&self.pipeline.route, &pipeline.route, own))
                {
                    self.shared.duplicates.lock().learn(kind, bug.clone());
                }
            }
            if let Some(failure) = diagnosis.failure() {
                let (step, dialect) = (diagnosis.culprit.step, pipeline.contract().dialect());
                self.avoid(Obstacle::of_reduced(step, program, failure.clone(), dialect))?;
            }
        }
        match outcome {
            Ok(case) => {
                self.shared.sink.reduced(self.divergence(pipeline, seen), &case)?;
                self.shared.has_reported.store(true, Ordering::Relaxed);
            }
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
    fn regressions(&self, pipeline: &Pipeline, mut seen: Vec<Divergent>) -> Result<Vec<Divergent>> {
        let Plan { baseline: Some(baseline), toolchains, .. } = self.shared.plan else {
            return Ok(seen);
        };
        let inputs = |at: usize| search_inputs(&seen[at].program, pipeline);
        let batch = Batch::written(pipeline, seen.iter().map(|one| &one.program)).on(&inputs);
        let is_regression = baseline.is_right_on(&batch, toolchains, self.bench)?;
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
