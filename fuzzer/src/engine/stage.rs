//! The batch stage. LibAFL's stages run one input at a time, and to start a tool costs as much as a few
//! hundred programs. So this one has whole batches run, and then evaluates each execution.

use std::sync::Arc;

use canonball_ir::Program;
use libafl::{
    Error, ExecutionProcessor, HasScheduler,
    corpus::Corpus,
    observers::ObserversTuple,
    schedulers::Scheduler,
    stages::{Restartable, Stage},
    state::{HasCorpus, HasExecutions},
};
use libafl_bolts::tuples::tuple_list;

use super::{
    batch::{BatchMaker, Candidate},
    input::{ProgramInput, State},
    observer::{Observation, Observers},
};

pub(crate) trait BatchExecutor {
    /// Has the tools work on a `batch`, which may be empty. `meanwhile` gets what was seen of the batch before
    /// it, with each program's position. A program that was not judged is left out.
    fn run<T>(
        &mut self,
        batch: Vec<Arc<Program>>,
        meanwhile: impl FnOnce(Vec<(usize, Observation)>) -> Result<T, Error>,
    ) -> anyhow::Result<T>;
}

pub(super) struct BatchStage<'a> {
    pub(super) maker: &'a mut BatchMaker,
    /// Of each batch. The stage ends at the first that is 0.
    pub(super) sizes: &'a mut dyn Iterator<Item = usize>,
    pub(super) accepts: &'a dyn Fn(&Program) -> bool,
    /// The programs that joined the corpus.
    pub(super) admitted: Vec<Arc<Program>>,
    /// Why the executor stopped, which LibAFL's errors cannot hold.
    pub(super) failure: Option<anyhow::Error>,
}

impl BatchStage<'_> {
    fn make<Z: HasScheduler<ProgramInput, State>>(
        &mut self,
        fuzzer: &mut Z,
        state: &mut State,
    ) -> Result<Vec<Candidate>, Error> {
        let size = self.sizes.next().unwrap_or(0);
        self.maker.make(size, self.accepts, fuzzer.scheduler_mut(), state)
    }
}

impl<E, EM, Z> Stage<E, EM, State, Z> for BatchStage<'_>
where
    E: BatchExecutor,
    Z: ExecutionProcessor<EM, ProgramInput, Observers, State> + HasScheduler<ProgramInput, State>,
{
    fn perform(
        &mut self,
        fuzzer: &mut Z,
        executor: &mut E,
        state: &mut State,
        manager: &mut EM,
    ) -> Result<(), Error> {
        let (mut sent, mut batch) = (Vec::<Candidate>::new(), self.make(fuzzer, state)?);
        while !sent.is_empty() || !batch.is_empty() {
            let programs = batch.iter().map(|candidate| candidate.program.clone()).collect();
            let ran = executor.run(programs, |observations| {
                for (position, seen) in observations {
                    let Candidate { program, parent } = &sent[position];
                    // It may have been evicted since.
                    let parent = parent.filter(|&id| state.corpus().get(id).is_ok());
                    fuzzer.scheduler_mut().set_current_scheduled(state, parent)?;
                    *state.executions_mut() += 1;
                    let (input, exit_kind) = (ProgramInput(program.clone()), seen.exit_kind());
                    let observers = &mut tuple_list!(seen);
                    observers.post_exec_all(state, &input, &exit_kind)?;
                    let (_, entry) = fuzzer
                        .evaluate_execution(state, manager, &input, observers, &exit_kind, true)?;
                    self.admitted.extend(entry.map(|_| input.0));
                }
                if batch.is_empty() { Ok(Vec::new()) } else { self.make(fuzzer, state) }
            });
            let next = ran.map_err(|cause| {
                self.failure = Some(cause);
                Error::shutting_down()
            })?;
            (sent, batch) = (batch, next);
        }
        Ok(())
    }
}

/// Tools run in processes of their own, so the fuzzer never restarts.
impl Restartable<State> for BatchStage<'_> {
    fn should_restart(&mut self, _: &mut State) -> Result<bool, Error> {
        Ok(true)
    }

    fn clear_progress(&mut self, _: &mut State) -> Result<(), Error> {
        Ok(())
    }
}
