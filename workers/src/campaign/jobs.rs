//! The second half of a turn: the route's minimization jobs.

use anyhow::Result;
use canonball_findings::{NoteKind, Route};
use canonball_ir::Program;
use canonball_protocol::{Job, JobResult};
use itertools::Itertools;

use super::{Plan, turn::Turn};
use crate::{
    minimize::{Dismissal, Minimized, Minimizer, Reduced},
    stage::mix,
    support::Support,
    trial::Fault,
};

const JOBS_AT_ONCE: usize = 16;

impl Turn<'_> {
    pub(super) fn do_jobs(&self, support: &Support) -> Result<()> {
        loop {
            let jobs = self.shared.outlet.claim(&self.pipeline.route, JOBS_AT_ONCE)?;
            for route in jobs.iter().map(|job| &job.divergence.route).unique() {
                let group = jobs.iter().filter(|job| job.divergence.route == *route).collect_vec();
                for (job, result) in group.iter().zip(self.minimize(&group, route, support)?) {
                    if let JobResult::Dismissed { reason } = &result {
                        self.shared
                            .tally
                            .lock()
                            .skip(format!("a divergence was dismissed: {reason}"));
                    }
                    self.shared.outlet.complete(job.lease, result)?;
                }
            }
            if jobs.len() < JOBS_AT_ONCE {
                return Ok(());
            }
        }
    }

    fn minimize(&self, jobs: &[&Job], route: &Route, support: &Support) -> Result<Vec<JobResult>> {
        // A job comes from outside, and must not choose what this machine runs.
        if !mix::could_draw(&self.pipeline.route, route) {
            return Ok(jobs
                .iter()
                .map(|_| JobResult::Dismissed { reason: "its route is not this worker's".into() })
                .collect());
        }
        let Plan { toolchains, baseline, .. } = self.shared.plan;
        let pipeline = &self.pipeline.rerouted(route, toolchains)?;
        let minimizer = Minimizer {
            pipeline,
            support,
            toolchains,
            baseline: baseline.as_ref(),
            bench: self.bench,
            archive: &self.knowledge.archive,
        };
        let results = minimizer.minimize(&jobs.iter().map(|job| &job.divergence).collect_vec())?;
        results.into_iter().map(|minimized| self.conclude(minimized)).collect()
    }

    fn conclude(&self, Minimized { reduced, outcome }: Minimized) -> Result<JobResult> {
        reduced.iter().for_each(|reduced| self.remember(reduced));
        let reason = match outcome {
            Ok(evidence) => return Ok(JobResult::Reduced { evidence: Box::new(evidence) }),
            Err(Dismissal::Because(reason)) => reason,
            Err(Dismissal::Flaky(program, rate)) => {
                self.note(
                    NoteKind::Flaky,
                    self.pipeline.route.stages.len(),
                    &program,
                    rate.to_string(),
                )?;
                "it is flaky".into()
            }
            Err(Dismissal::Unsupported { step, program, message }) => {
                self.note(NoteKind::Unsupported, step, &program, message)?;
                "the tool does not support it".into()
            }
        };
        Ok(JobResult::Dismissed { reason })
    }

    fn remember(&self, Reduced { first_fault, fault, case }: &Reduced) {
        for fault in [first_fault, fault] {
            self.knowledge.sieve.lock().learn(fault, &case.program);
        }
        if let Fault::Failed { step, .. } = fault
            && let Some(support) = &mut *self.knowledge.support.lock()
        {
            support.avoid(*step, &case.program);
        }
    }

    fn note(&self, kind: NoteKind, step: usize, program: &Program, detail: String) -> Result<()> {
        self.shared
            .outlet
            .submit(Vec::new(), vec![self.pipeline.note(kind, step, program.expression(), detail)])
    }
}
