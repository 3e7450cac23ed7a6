//! An executor that runs a whole batch ahead, and then answers for one program at a time.

use libafl::{
    Error,
    executors::{Executor, ExitKind, HasObservers},
    observers::ListObserver,
    state::HasExecutions,
};
use libafl_bolts::{
    ownedref::OwnedMutPtr,
    tuples::{RefIndexable, tuple_list, tuple_list_type},
};

use super::{Observation, ProgramInput, State, Target};

pub(super) type Observers = tuple_list_type!(ListObserver<u64>, ListObserver<u64>);

pub(super) fn observers() -> Observers {
    let list = |name| ListObserver::new(name, OwnedMutPtr::Owned(Box::default()));
    tuple_list!(list("coverage"), list("symptoms"))
}

pub(super) struct BatchExecutor<'a> {
    pub(super) target: &'a mut dyn Target,
    observers: &'a mut Observers,
    ready: std::vec::IntoIter<Observation>,
}

impl<'a> BatchExecutor<'a> {
    pub(super) fn new(target: &'a mut dyn Target, observers: &'a mut Observers) -> Self {
        Self { target, observers, ready: Vec::new().into_iter() }
    }

    /// `false` if the target abandoned the batch.
    pub(super) fn run_ahead(&mut self, programs: &[canonball_ir::Program]) -> bool {
        self.target.run(programs).map(|batch| self.ready = batch.into_iter()).is_some()
    }
}

impl<EM, Z> Executor<EM, ProgramInput, State, Z> for BatchExecutor<'_> {
    fn run_target(
        &mut self,
        _: &mut Z,
        state: &mut State,
        _: &mut EM,
        _: &ProgramInput,
    ) -> Result<ExitKind, Error> {
        let observation =
            self.ready.next().ok_or_else(|| Error::empty("no observation is left"))?;
        *state.executions_mut() += 1;
        *self.observers.0.list_mut() = observation.coverage;
        *self.observers.1.0.list_mut() = observation.symptoms;
        Ok(ExitKind::Ok)
    }
}

impl HasObservers for BatchExecutor<'_> {
    type Observers = Observers;

    fn observers(&self) -> RefIndexable<&Observers, Observers> {
        RefIndexable::from(&*self.observers)
    }

    fn observers_mut(&mut self) -> RefIndexable<&mut Observers, Observers> {
        RefIndexable::from(&mut *self.observers)
    }
}
