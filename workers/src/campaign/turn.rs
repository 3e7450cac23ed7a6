//! One route's turn: a batch, its divergences sent off, and the route's minimization jobs done.

use std::{
    hash::BuildHasher,
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::{Result, bail};
use canonball_findings::{Divergence, Note, NoteKind, Symptom};
use canonball_fuzzer::{Campaign, Observation, Target, ingredients, inputs_for, rewrite_coverage};
use canonball_ir::Program;
use canonball_oracle::Verdict;
use canonball_protocol::JobResult;
use foldhash::{HashMap, fast::FixedState};
use itertools::Itertools;
use parking_lot::Mutex;

use super::{Shared, Tally, sieve::Sieve};
use crate::{
    Pipeline,
    backlog::Backlog,
    bench::Bench,
    minimize::{Minimized, Minimizer},
    support::Support,
    trial::{Examiner, Fault, Sighting},
};

/// Batches start small, for early results, and shrink again while tools keep failing on them.
const BATCH_SIZES: [usize; 4] = [128, 256, 512, 1024];
const TOLERATED_FAILURES: usize = 2;
const ROWS: usize = 256;
/// Of the forbidden rows of one execution. The first rows hold one value of each class.
const BLAMED_ROWS: usize = 6;
const JOBS_PER_TURN: usize = 16;

/// What the threads have learned about one route.
#[derive(Default)]
pub(super) struct Knowledge {
    support: Mutex<Option<Support>>,
    sieve: Mutex<Sieve>,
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
            Support::probe(self.pipeline, self.bench, &self.shared.failed_probes)?;
        self.shared.outlet.submit(Vec::new(), notes)?;
        Ok(known.insert(support).clone())
    }

    fn fuzz(
        &mut self,
        campaign: &mut Campaign,
        size: usize,
        support: &Support,
    ) -> Result<Vec<Divergence>> {
        let (pipeline, corpus_before) = (self.pipeline, campaign.corpus_size());
        let mut target = RouteTarget {
            pipeline,
            support,
            bench: self.bench,
            tally: Tally::default(),
            sightings: HashMap::default(),
            error: None,
        };
        let solutions = campaign.run_batch(&mut target, size)?;
        let RouteTarget { mut tally, mut sightings, error, .. } = target;
        error.map_or(Ok(()), Err)?;
        if tally.programs == 0 {
            bail!("{} accepts none of the programs that were generated", pipeline.route);
        }

        let failures =
            sightings.values().flatten().filter(|s| matches!(s.fault, Fault::Failed { .. }));
        self.knowledge.adjust_batch_size(failures.count());
        let seen = solutions.iter().flat_map(|program| {
            sightings.remove(program).into_iter().flatten().map(move |sighting| (program, sighting))
        });
        let chosen = self.knowledge.sieve.lock().choose(seen);
        tally.corpus = (campaign.corpus_size() - corpus_before) as u64;
        self.shared.tally.lock().add(tally);
        let report = |(program, sighting): (&Program, Sighting)| {
            Divergence::new(
                &pipeline.route,
                pipeline.contract,
                program,
                &sighting.input,
                sighting.symptom,
            )
        };
        Ok(chosen.into_iter().map(report).collect())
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
                    Err(reason) => JobResult::Dismissed { reason },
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

    /// Learns from a reduced divergence, and tells a tool's refusal from its crash.
    fn conclude(&self, Minimized { faults, case, evidence }: Minimized) -> Result<JobResult> {
        faults.iter().for_each(|fault| self.knowledge.sieve.lock().learn(fault, &case.program));
        let [_, fault] = faults;
        let mut is_known_refusal = false;
        if let (Fault::Failed { step, .. }, Some(support)) =
            (&fault, &mut *self.knowledge.support.lock())
        {
            support.avoid(*step, &case.program);
            is_known_refusal = support.is_known_refusal(&fault);
        }
        let is_one_operation =
            case.program.instruction_count() <= 1 && case.program.constants().count() == 0;
        match &evidence.divergence.symptom {
            Symptom::Crash { step, message }
                if is_known_refusal
                    || is_one_operation
                    || fault.verdict() == Verdict::Unsupported =>
            {
                let (stage, subject) =
                    (self.pipeline.route.step(*step).to_string(), case.program.expression());
                let note =
                    Note { kind: NoteKind::Unsupported, stage, subject, detail: message.clone() };
                self.shared.outlet.submit(Vec::new(), vec![note])?;
                Ok(JobResult::Dismissed { reason: "the tool does not support the program".into() })
            }
            _ => Ok(JobResult::Reduced { evidence: Box::new(evidence) }),
        }
    }
}

/// The route as LibAFL's campaign sees it, for one batch.
struct RouteTarget<'a> {
    pipeline: &'a Pipeline,
    support: &'a Support,
    bench: &'a mut Bench,
    tally: Tally,
    /// One for each of a program's faults.
    sightings: HashMap<Program, Vec<Sighting>>,
    error: Option<anyhow::Error>,
}

impl RouteTarget<'_> {
    fn observe(&mut self, programs: &[Program]) -> Result<Vec<Observation>> {
        let (batch, hasher) = (programs.iter().collect_vec(), FixedState::default());
        let mut observations = vec![Observation::default(); batch.len()];
        let mut backlog = Backlog::of(&batch);
        while let Some(piece) =
            self.bench.next_piece(self.pipeline, self.support, &batch, &mut backlog)?
        {
            let examiner = Examiner::new(self.pipeline, &piece);
            for (index, &member) in piece.members.iter().enumerate() {
                let program = batch[member];
                let inputs = inputs_for(program, ROWS, hasher.hash_one(program));
                let trial =
                    examiner.trial(index, program, &inputs, BLAMED_ROWS, &mut self.bench.child)?;
                self.tally.count(program, &trial);
                let sightings =
                    trial.sightings.into_iter().unique_by(|s| s.fault.clone()).collect_vec();
                observations[member] = Observation {
                    coverage: rewrite_coverage(program, trial.output.as_ref(), trial.freedoms),
                    symptoms: sightings
                        .iter()
                        .map(|s| hasher.hash_one((&s.fault, ingredients(program))))
                        .collect(),
                };
                if !sightings.is_empty() {
                    self.sightings.insert(program.clone(), sightings);
                }
            }
        }
        backlog.refused.iter().for_each(|_| self.tally.count_refused());
        Ok(observations)
    }
}

impl Target for RouteTarget<'_> {
    fn accepts(&self, program: &Program) -> bool {
        self.pipeline.can_carry(program) && self.support.accepts(program)
    }

    fn run(&mut self, programs: &[Program]) -> Option<Vec<Observation>> {
        self.observe(programs).map_err(|error| self.error = Some(error)).ok()
    }
}
