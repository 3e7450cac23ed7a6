//! Makes a batch: what waits to be run, then new programs and mutants.

use std::sync::Arc;

use canonball_inputs::inputs_for;
use canonball_ir::{Dialect, Program};
use libafl::{
    Error, HasScheduler,
    corpus::Corpus,
    generators::Generator,
    mutators::{MutationResult, Mutator},
    schedulers::Scheduler,
    state::{HasCorpus, HasRand},
};
use libafl_bolts::rands::Rand;

use super::{
    Accepts, Fuzzer,
    input::{ProgramGenerator, ProgramInput, ProgramMutator, draw},
};
use crate::generate::{Setting, Swarm};

/// A compiler's constant folder and the code that it writes can disagree, so one program in this many
/// also goes with an input in place of its arguments.
const ONE_FOLDED_IN: usize = 16;
const PROGRAMS_PER_SWARM: usize = 16;
/// Attempts for each program, which bounds the wait on a route that accepts almost nothing.
const MAX_ATTEMPTS: usize = 64;

/// Each set of modes takes a module of its own, so that many shaders in a row have the same.
const SHADERS_PER_MODE: usize = 128;

fn with_constant_operands(program: &Program, seed: u64) -> Program {
    const ROWS: usize = 64;
    program.applied_to(&inputs_for(program, ROWS, seed).row(seed as usize % ROWS))
}

impl Fuzzer {
    /// Up to `size` programs that the target accepts.
    pub fn make_batch(&mut self, size: usize, accepts: Accepts) -> Result<Vec<Program>, Error> {
        let focus = self.aim.focus.clone();
        let accepts = &|program: &Program| focus.admits(program) && accepts(program);
        let waiting = std::iter::from_fn(|| self.waiting.pop()).filter(|program| accepts(program));
        let mut programs: Vec<_> = waiting.take(size).map(Arc::unwrap_or_clone).collect();
        let is_shader = self.aim.language.dialect() == Dialect::Shader;
        for _ in 0..(size * MAX_ATTEMPTS).div_ceil(PROGRAMS_PER_SWARM) {
            let mut swarm =
                draw::<_, 24>(&mut self.state, |u| Swarm::draw(self.aim.language, &focus, u))?;
            swarm.setting.take_if(|setting| *setting == Setting::Loop && !self.aim.has_loops);
            for attempt in 0..PROGRAMS_PER_SWARM {
                if programs.len() == size {
                    return Ok(programs);
                }
                let modes =
                    programs.last().filter(|_| is_shader && programs.len() % SHADERS_PER_MODE != 0);
                let in_modes = |program: Program| match modes {
                    Some(last) => program.with_environment(last.environment()),
                    None => program,
                };
                let Some(program) = self.candidate(attempt, &swarm)?.map(in_modes).filter(accepts)
                else {
                    continue;
                };
                let is_sampled = programs.len() % ONE_FOLDED_IN == 0
                    && programs.len() + 1 < size
                    && program.text().is_none();
                let folded = is_sampled
                    .then(|| with_constant_operands(&program, self.state.rand_mut().next()));
                let folded = folded.filter(|folded| *folded != program && accepts(folded));
                programs.extend([program].into_iter().chain(folded));
            }
        }
        Ok(programs)
    }

    /// Of every four, two are new, one is a mutant of the corpus while any is due, and one of a
    /// seed if there are any.
    fn candidate(&mut self, attempt: usize, swarm: &Swarm) -> Result<Option<Program>, Error> {
        let state = &mut self.state;
        let seed = state.rand_mut().choose(self.aim.seeds.iter()).filter(|_| attempt % 4 == 3);
        let mut input = match seed {
            Some(seed) => ProgramInput(seed.clone()),
            None if attempt % 2 == 1
                && self.mutants_due > 0
                && !swarm.folds
                && swarm.setting.is_none() =>
            {
                self.mutants_due -= 1;
                let parent = self.libafl.scheduler_mut().next(state)?;
                state.corpus().cloned_input_for_id(parent)?
            }
            None => {
                return Ok(Some(Arc::unwrap_or_clone(ProgramGenerator(swarm).generate(state)?.0)));
            }
        };
        let is_mutated =
            ProgramMutator(swarm).mutate(state, &mut input)? == MutationResult::Mutated;
        Ok(is_mutated.then(|| Arc::unwrap_or_clone(input.0)))
    }
}
