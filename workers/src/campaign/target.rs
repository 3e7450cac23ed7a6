//! A route as LibAFL's campaign sees it, for one batch.

use std::hash::BuildHasher;

use anyhow::Result;
use canonball_fuzzer::{
    Campaign, Language, Observation, Target, ingredients, inputs_for, rewrite_coverage,
};
use canonball_ir::Program;
use foldhash::{HashMap, fast::FixedState};
use itertools::Itertools;

use super::Tally;
use crate::{
    Pipeline,
    backlog::Backlog,
    batch,
    bench::Bench,
    examiner::{Examiner, Subject},
    matrix::Differences,
    support::Support,
    trial::{Sighting, Trial},
};

const ROWS: usize = 256;
/// The first rows hold one value of each class, so the first few forbidden ones differ in kind.
const BLAMED_ROWS: usize = 6;

pub(crate) struct Batch {
    pub(crate) tally: Tally,
    pub(crate) differences: Differences,
    /// The programs on which a tool failed.
    pub(crate) failures: usize,
    /// What the campaign's solutions showed: once for each program and fault.
    pub(crate) sightings: Vec<(Program, Sighting)>,
}

pub(crate) fn run_batch(
    campaign: &mut Campaign,
    size: usize,
    pipeline: &Pipeline,
    support: &Support,
    bench: &mut Bench,
) -> Result<Batch> {
    let batch = Batch {
        tally: Tally::default(),
        differences: Differences::default(),
        failures: 0,
        sightings: Vec::new(),
    };
    let seen = HashMap::default();
    let mut target = RouteTarget { pipeline, support, bench, batch, seen, error: None };
    let corpus_before = campaign.corpus_size();
    let solutions = campaign.run_batch(&mut target, size)?;

    let RouteTarget { mut batch, mut seen, error, .. } = target;
    batch.tally.corpus = (campaign.corpus_size() - corpus_before) as u64;
    for program in solutions {
        let sightings = seen.remove(&program).into_iter().flatten();
        batch.sightings.extend(sightings.map(|sighting| (program.clone(), sighting)));
    }
    error.map_or(Ok(batch), Err)
}

struct RouteTarget<'a> {
    pipeline: &'a Pipeline,
    support: &'a Support,
    bench: &'a mut Bench,
    batch: Batch,
    seen: HashMap<Program, Vec<Sighting>>,
    /// Kept here whole, since LibAFL's own errors carry only text.
    error: Option<anyhow::Error>,
}

impl RouteTarget<'_> {
    fn run_all(&mut self, programs: &[Program]) -> Result<Vec<Observation>> {
        let (pipeline, support) = (self.pipeline, self.support);
        let inputs_of = |member: usize| {
            inputs_for(&programs[member], ROWS, FixedState::default().hash_one(&programs[member]))
        };
        let batch = batch::Batch::written(programs.iter().collect(), pipeline).on(&inputs_of);
        let mut observations = vec![Observation::default(); batch.len()];
        let mut backlog = Backlog::of(programs);
        while let Some(piece) = self.bench.next_piece(pipeline, support, &batch, &mut backlog)? {
            self.batch.failures += usize::from(piece.failure.is_some());
            let examiner = Examiner::new(pipeline, &piece);
            for (index, &member) in piece.members.iter().enumerate() {
                let source = &programs[member];
                let inputs = &inputs_of(member);
                let subject = Subject { index, source, inputs, blamed_rows: BLAMED_ROWS };
                let trial = examiner.trial(subject, &mut self.bench.child)?;
                observations[member] = self.observe(source, trial);
            }
        }
        backlog.refused.iter().for_each(|_| self.batch.tally.count_refused());
        self.batch.tally.restarts += self.bench.take_restarts();
        Ok(observations)
    }

    fn observe(&mut self, program: &Program, trial: Trial) -> Observation {
        self.batch.tally.count(program, &trial);
        self.batch.differences.observe(self.pipeline, program, &trial);
        let coverage = rewrite_coverage(program, trial.output.as_ref(), trial.freedoms);
        let mut symptoms = Vec::new();
        for sighting in trial.sightings.into_iter().unique_by(|sighting| sighting.fault.clone()) {
            symptoms.push(FixedState::default().hash_one((&sighting.fault, ingredients(program))));
            self.seen.entry(program.clone()).or_default().push(sighting);
        }
        Observation { coverage, symptoms }
    }
}

impl Target for RouteTarget<'_> {
    fn language(&self) -> Language {
        self.pipeline.language
    }

    fn accepts(&self, program: &Program) -> bool {
        self.pipeline.can_carry(program) && self.support.accepts(program)
    }

    fn run(&mut self, programs: &[Program]) -> Option<Vec<Observation>> {
        self.run_all(programs).map_err(|error| self.error = Some(error)).ok()
    }
}
