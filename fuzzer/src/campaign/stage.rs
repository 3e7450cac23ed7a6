//! Makes a batch, half new programs and half mutants, and evaluates it.

use canonball_ir::{Dialect, Environment, Program};
use libafl::{
    Error, Evaluator, HasScheduler,
    corpus::{Corpus, CorpusId},
    events::NopEventManager,
    generators::Generator,
    mutators::{MutationResult, Mutator},
    schedulers::Scheduler,
    stages::Stage,
    state::{HasCorpus, HasRand},
};
use libafl_bolts::rands::Rand;

use super::{
    Fuzzer, State, Target,
    executor::BatchExecutor,
    input::{ProgramGenerator, ProgramInput, draw_palette, mutator},
};
use crate::inputs_for;

/// LibAFL evicts nothing, so past this size the oldest entries go.
const MAX_CORPUS: usize = 4096;
/// A compiler's constant folder and the code that it writes can disagree, so one program in this many
/// also goes with an input in place of its arguments.
const ONE_FOLDED_IN: usize = 16;
const PROGRAMS_PER_PALETTE: usize = 16;
/// Attempts for each program, which bounds the wait on a route that accepts almost nothing.
const MAX_ATTEMPTS: usize = 64;

pub(super) struct BatchStage {
    pub(super) size: usize,
}

/// A driver builds a pipeline for each set of modes, so a batch of shaders keeps to the first few.
#[derive(Default)]
struct FewModes(Vec<Environment>);

impl FewModes {
    const MOST: usize = 2;

    /// The program, perhaps in other modes, if the target accepts it.
    fn admit(&mut self, program: Program, target: &dyn Target) -> Option<Program> {
        if target.language().dialect() != Dialect::Shader || self.0.contains(&program.environment())
        {
            return target.accepts(&program).then_some(program);
        } else if self.0.len() < Self::MOST {
            return target
                .accepts(&program)
                .then_some(program)
                .inspect(|program| self.0.push(program.environment()));
        }
        self.0.rotate_left(1);
        self.0
            .iter()
            .map(|&modes| program.with_environment(modes))
            .find(|program| target.accepts(program))
    }
}

fn with_constant_operands(program: &Program, seed: u64) -> Program {
    const ROWS: usize = 32;
    program.applied_to(&inputs_for(program, ROWS, seed).row(seed as usize % ROWS))
}

impl BatchStage {
    /// Programs that the target accepts, and the parent of each.
    fn make(
        &self,
        fuzzer: &mut Fuzzer,
        target: &dyn Target,
        state: &mut State,
    ) -> Result<(Vec<Program>, Vec<Option<CorpusId>>), Error> {
        let (mut programs, mut parents, mut modes) = (Vec::new(), Vec::new(), FewModes::default());
        for _ in 0..(self.size * MAX_ATTEMPTS).div_ceil(PROGRAMS_PER_PALETTE) {
            let palette = draw_palette(state, target.language())?;
            let (mut generator, mut mutator) = (ProgramGenerator(&palette), mutator(&palette));
            for attempt in 0..PROGRAMS_PER_PALETTE {
                if programs.len() == self.size {
                    return Ok((programs, parents));
                }
                let (input, parent) = if attempt % 2 == 0 || state.corpus().is_empty() {
                    (generator.generate(state)?, None)
                } else {
                    let parent = fuzzer.scheduler_mut().next(state)?;
                    let mut input = state.corpus().cloned_input_for_id(parent)?;
                    if mutator.mutate(state, &mut input)? == MutationResult::Skipped {
                        continue;
                    }
                    (input, Some(parent))
                };
                let Some(program) = modes.admit(input.0, target) else { continue };
                let is_sampled =
                    programs.len() % ONE_FOLDED_IN == 0 && programs.len() + 1 < self.size;
                let twin =
                    is_sampled.then(|| with_constant_operands(&program, state.rand_mut().next()));
                let twin = twin.filter(|twin| *twin != program && target.accepts(twin));
                for program in [program].into_iter().chain(twin) {
                    programs.push(program);
                    parents.push(parent);
                }
            }
        }
        Ok((programs, parents))
    }
}

impl<'a> Stage<BatchExecutor<'a>, NopEventManager, State, Fuzzer> for BatchStage {
    fn perform(
        &mut self,
        fuzzer: &mut Fuzzer,
        executor: &mut BatchExecutor<'a>,
        state: &mut State,
        manager: &mut NopEventManager,
    ) -> Result<(), Error> {
        let (programs, parents) = self.make(fuzzer, executor.target, state)?;
        if !executor.run_ahead(&programs) {
            return Ok(());
        }
        for (program, parent) in programs.into_iter().zip(parents) {
            Scheduler::<ProgramInput, _>::set_current_scheduled(
                fuzzer.scheduler_mut(),
                state,
                parent,
            )?;
            fuzzer.evaluate_input(state, executor, manager, &ProgramInput(program))?;
        }
        let corpus = state.corpus_mut();
        while let Some(oldest) = corpus.first().filter(|_| corpus.count() > MAX_CORPUS) {
            corpus.remove(oldest)?;
        }
        Ok(())
    }
}
