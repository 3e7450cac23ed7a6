//! Makes a batch: what waits to be run, then new programs and mutants.

use std::{hash::BuildHasher, sync::Arc};

use canonball_inputs::inputs_for;
use canonball_ir::{Dialect, Program};
use foldhash::fast::FixedState;
use itertools::Itertools;
use libafl::{
    Error, HasMetadata,
    corpus::{Corpus, CorpusId},
    generators::Generator,
    mutators::Mutator,
    schedulers::Scheduler,
    state::{HasCorpus, HasRand},
};
use libafl_bolts::rands::Rand;

use super::{
    Aim, Commons,
    feedback::Novelty,
    input::{ProgramGenerator, ProgramInput, State, draw, swarm},
    mutators::scheduled_mutator,
};
use crate::{
    ShapeCounts,
    generate::{Setting, Swarm},
};

/// A compiler's constant folder and the code that it writes can disagree, so one program in this many
/// also goes with an input in place of its arguments.
const ONE_FOLDED_IN: usize = 32;
/// The rest are new. A small corpus has few mutants that differ, so each entry adds only one percent.
const MOST_MUTANT_PERCENT: usize = 65;
/// So many mutants are made of what the tools wrote, and not of what they were given.
const OUTPUT_PERCENT: usize = 33;
const PROGRAMS_PER_SWARM: usize = 16;
/// Attempts for each program, which bounds the wait on a route that accepts almost nothing.
const MAX_ATTEMPTS: usize = 64;
/// Each set of modes takes a module of its own, so that many shaders in a row have the same.
const SHADERS_PER_MODE: usize = 128;
/// About so many of the latest programs are remembered, so that none of them is sent again.
const RECENT: usize = 1 << 15;

pub(super) struct Candidate {
    pub(super) program: Arc<Program>,
    /// The corpus entry that it is a mutant of.
    pub(super) parent: Option<CorpusId>,
}

pub(super) struct BatchMaker {
    aim: Aim,
    commons: Arc<Commons>,
    mutator: Box<dyn Mutator<ProgramInput, State>>,
    /// To be run as they are, before any other; the next one last.
    pub(super) waiting: Vec<Arc<Program>>,
    /// By their hashes.
    recent: Vec<u32>,
    /// Those that were sent for the first time, since this was last taken.
    pub(super) new_shapes: ShapeCounts,
}

fn with_constant_operands(program: &Program, seed: u64) -> Program {
    const ROWS: usize = 32;
    program.applied_to(&inputs_for(program, ROWS, seed).row(seed as usize % ROWS))
}

impl BatchMaker {
    pub(super) fn new(aim: Aim, commons: Arc<Commons>, state: &mut State) -> Result<Self, Error> {
        Ok(Self {
            aim,
            commons,
            mutator: scheduled_mutator(state)?,
            waiting: Vec::new(),
            recent: vec![0; RECENT],
            new_shapes: ShapeCounts::default(),
        })
    }

    /// Up to `size` programs that the target accepts.
    pub(super) fn make(
        &mut self,
        size: usize,
        accepts: &dyn Fn(&Program) -> bool,
        scheduler: &mut impl Scheduler<ProgramInput, State>,
        state: &mut State,
    ) -> Result<Vec<Candidate>, Error> {
        let focus = self.aim.focus.clone();
        let accepts = |program: &Program| focus.admits(program) && accepts(program);
        let waiting = std::iter::from_fn(|| self.waiting.pop()).filter(|program| accepts(program));
        let mut batch: Vec<_> =
            waiting.take(size).map(|program| Candidate { program, parent: None }).collect();
        for attempt in 0..size * MAX_ATTEMPTS {
            if batch.len() == size {
                break;
            }
            if attempt % PROGRAMS_PER_SWARM == 0 {
                self.draw_swarm(state)?;
            }
            let mut candidate = self.candidate(attempt, scheduler, state)?;
            if self.aim.language.dialect() == Dialect::Shader
                && !batch.len().is_multiple_of(SHADERS_PER_MODE)
            {
                let modes = batch[batch.len() - 1].program.environment();
                candidate.program = candidate.program.with_environment(modes).into();
            }
            // Where few programs are accepted, repeats are better than none.
            let is_scarce = attempt > size * MAX_ATTEMPTS / 2;
            if !(self.is_new(&candidate.program) || is_scarce) || !accepts(&candidate.program) {
                continue;
            }
            self.commons.shapes.add(&candidate.program, &mut self.new_shapes);
            let is_sampled = batch.len().is_multiple_of(ONE_FOLDED_IN)
                && batch.len() + 1 < size
                && candidate.program.text().is_none();
            let folded = is_sampled
                .then(|| with_constant_operands(&candidate.program, state.rand_mut().next()))
                .filter(|folded| *folded != *candidate.program && accepts(folded));
            batch.push(candidate);
            batch.extend(folded.map(|folded| Candidate { program: folded.into(), parent: None }));
        }
        Ok(batch)
    }

    fn draw_swarm(&self, state: &mut State) -> Result<(), Error> {
        let Aim { language, focus, has_loops, .. } = &self.aim;
        let mut swarm = draw::<_, 32>(state, |_, u| Swarm::draw(*language, focus, u))?;
        swarm.setting.take_if(|setting| *setting == Setting::Loop && !has_loops);
        state.add_metadata(swarm);
        Ok(())
    }

    fn is_new(&mut self, program: &Program) -> bool {
        let hash = FixedState::default().hash_one(program);
        let tag = (hash >> 32) as u32;
        std::mem::replace(&mut self.recent[hash as usize % RECENT], tag) != tag
    }

    fn candidate(
        &mut self,
        attempt: usize,
        scheduler: &mut impl Scheduler<ProgramInput, State>,
        state: &mut State,
    ) -> Result<Candidate, Error> {
        let seed = state.rand_mut().choose(self.aim.seeds.iter()).filter(|_| attempt % 4 == 3);
        if let Some(seed) = seed.cloned() {
            return Ok(Candidate { program: self.mutant(seed, state)?, parent: None });
        }
        let (is_plain, is_sweep) = (swarm(state).setting.is_none(), swarm(state).is_sweep);
        let mutant_percent = state.corpus().count().min(MOST_MUTANT_PERCENT);
        if is_plain && !is_sweep && state.rand_mut().below_or_zero(100) < mutant_percent {
            let parent = scheduler.next(state)?;
            let of_the_output = state.rand_mut().below_or_zero(100) < OUTPUT_PERCENT;
            let output = |own: &Novelty| own.output.clone().filter(|_| of_the_output);
            let output = state.corpus().get(parent)?.borrow().metadata().ok().and_then(output);
            let program = output.unwrap_or(state.corpus().cloned_input_for_id(parent)?.0);
            return Ok(Candidate { program: self.mutant(program, state)?, parent: Some(parent) });
        }
        // Outside a sweep, to choose among more than two favours odd programs, which show fewer bugs.
        let choices = match is_sweep {
            _ if self.aim.is_blind || !is_plain => 1,
            true => 4,
            false => 2,
        };
        let programs: Vec<_> =
            (0..choices).map(|_| ProgramGenerator.generate(state)).try_collect()?;
        let rated = programs.into_iter().map(|one| (self.commons.shapes.novelty(&one.0), one.0));
        let (_, program) = rated.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a choice");
        Ok(Candidate { program, parent: None })
    }

    fn mutant(&mut self, program: Arc<Program>, state: &mut State) -> Result<Arc<Program>, Error> {
        let mut input = ProgramInput(program);
        for _ in 0..state.rand_mut().between(1, 4) {
            self.mutator.mutate(state, &mut input)?;
        }
        Ok(input.0)
    }
}
