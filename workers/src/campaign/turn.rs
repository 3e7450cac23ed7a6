//! One route's turn: a batch, its divergences sent off, and the route's minimization jobs done.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail};
use canonball_findings::{Divergence, NoteKind, Symptom};
use canonball_fuzzer::Campaign;
use canonball_ir::Program;
use canonball_oracle::Verdict;
use canonball_protocol::JobResult;
use itertools::Itertools;
use parking_lot::Mutex;

use super::{Shared, sieve::Sieve, target};
use crate::{
    Pipeline,
    bench::Bench,
    matrix::{Differences, refusal_cells},
    minimize::{Dismissal, Minimized, Minimizer},
    support::{Support, survey},
    trial::Fault,
};

/// Batches start small, for early results, and shrink again while tools keep failing on them.
const BATCH_SIZES: [usize; 4] = [128, 256, 512, 1024];
const TOLERATED_FAILURES: usize = 2;
const JOBS_PER_TURN: usize = 16;

/// What the threads have learned about one route.
#[derive(Default)]
pub(super) struct Knowledge {
    support: Mutex<Option<Support>>,
    sieve: Mutex<Sieve>,
    differences: Mutex<Differences>,
    batch_level: AtomicUsize,
}

impl Knowledge {
    pub(super) fn batch_size(&self) -> usize {
        BATCH_SIZES[self.batch_level.load(Ordering::Relaxed)]
    }

    fn adjust_batch_size(&self, failures: usize) {
        let level = self.batch_level.load(Ordering::Relaxed);
        let level = if failures > TOLERATED_FAILURES { level.saturating_sub(1) } else { level + 1 };
        self.batch_level.store(level.min(BATCH_SIZES.len() - 1), Ordering::Relaxed);
    }
}

pub(super) struct Turn<'a> {
    pub(super) pipeline: &'a Pipeline,
    pub(super) knowledge: &'a Knowledge,
    pub(super) bench: &'a mut Bench,
    pub(super) shared: &'a Shared<'a>,
}

impl Turn<'_> {
    pub(super) fn take(mut self, campaign: &mut Campaign, size: usize) -> Result<()> {
        let support = self.support()?;
        let divergences = self.fuzz(campaign, size, &support)?;
        self.shared.outlet.submit(divergences, Vec::new())?;
        self.minimize(&support)
    }

    /// The first thread to ask probes the route, and the others wait for it.
    fn support(&self) -> Result<Support> {
        let mut known = self.knowledge.support.lock();
        if let Some(support) = &*known {
            return Ok(support.clone());
        }
        let (support, notes) =
            survey(self.pipeline, self.bench, &self.shared.failed_probes, self.shared.cache)?;
        self.shared.outlet.tabulate(&refusal_cells(&notes, &self.pipeline.route))?;
        self.shared.outlet.submit(Vec::new(), notes)?;
        Ok(known.insert(support).clone())
    }

    fn fuzz(
        &mut self,
        campaign: &mut Campaign,
        size: usize,
        support: &Support,
    ) -> Result<Vec<Divergence>> {
        let Pipeline { route, contract, .. } = self.pipeline;
        let batch = target::run_batch(campaign, size, self.pipeline, support, self.bench)?;
        if batch.tally.programs == 0 {
            bail!("{route} accepts none of the programs that were generated");
        }
        self.knowledge.adjust_batch_size(batch.failures);
        self.shared.tally.lock().add(batch.tally);
        let cells = self.knowledge.differences.lock().merge(batch.differences, route);
        self.shared.outlet.tabulate(&cells)?;

        let chosen = self.knowledge.sieve.lock().choose(batch.sightings);
        let divergences = chosen.into_iter().map(|(program, sighting)| {
            Divergence::new(route, *contract, &program, &sighting.input, sighting.symptom)
        });
        Ok(divergences.collect())
    }

    fn minimize(&mut self, support: &Support) -> Result<()> {
        loop {
            let jobs = self.shared.outlet.claim(&self.pipeline.route, JOBS_PER_TURN)?;
            let mut minimizer = Minimizer { pipeline: self.pipeline, support, bench: self.bench };
            let results =
                minimizer.minimize(&jobs.iter().map(|job| &job.divergence).collect_vec())?;
            for (job, minimized) in jobs.iter().zip(results) {
                let result = match minimized {
                    Ok(minimized) => self.conclude(minimized)?,
                    Err(Dismissal::Because(reason)) => JobResult::Dismissed { reason },
                    Err(Dismissal::Flaky(program, rate)) => {
                        let executor = self.pipeline.route.stages.len();
                        self.note(NoteKind::Flaky, executor, &program, rate.to_string())?;
                        JobResult::Dismissed { reason: "it is flaky".into() }
                    }
                };
                if let JobResult::Dismissed { reason } = &result {
                    self.shared.tally.lock().skip(format!("a divergence was dismissed: {reason}"));
                }
                self.shared.outlet.complete(job.lease, result)?;
            }
            if jobs.len() < JOBS_PER_TURN {
                return Ok(());
            }
        }
    }

    fn note(&self, kind: NoteKind, step: usize, program: &Program, detail: String) -> Result<()> {
        self.shared
            .outlet
            .submit(Vec::new(), vec![self.pipeline.note(kind, step, program.expression(), detail)])
    }

    /// Learns from a reduced divergence, and tells a tool's refusal from its crash.
    fn conclude(&self, minimized: Minimized) -> Result<JobResult> {
        let Minimized { first_fault, fault, case, evidence } = minimized;
        let program = &case.program;
        for fault in [&first_fault, &fault] {
            self.knowledge.sieve.lock().learn(fault, program);
        }
        if let Fault::Failed { step, .. } = fault
            && let Some(support) = &mut *self.knowledge.support.lock()
        {
            support.avoid(step, program);
        }

        // An abort on one operation alone is how LLVM says that it lacks the operation.
        let is_one_operation = program.instruction_count() <= 1 && program.constants().count() == 0;
        if let Symptom::Crash { step, message } = &evidence.divergence.symptom
            && (is_one_operation || fault.verdict() == Verdict::Unsupported)
        {
            self.note(NoteKind::Unsupported, *step, program, message.clone())?;
            return Ok(JobResult::Dismissed { reason: "the tool does not support it".into() });
        }
        Ok(JobResult::Reduced { evidence: Box::new(evidence) })
    }
}
