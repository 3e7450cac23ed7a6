//! LibAFL's executor. The target has run a whole batch ahead, so it only hands over each result.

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

use super::input::{ProgramInput, State};

type Observers = tuple_list_type!(ListObserver<u32>);

pub(super) struct Replay {
    pub(super) observers: Observers,
    /// Of the program that is evaluated next.
    pub(super) features: Vec<u32>,
}

impl Replay {
    pub(super) fn new() -> Self {
        let observer = ListObserver::new("features", OwnedMutPtr::Owned(Box::default()));
        Self { observers: tuple_list!(observer), features: Vec::new() }
    }
}

impl<EM, Z> Executor<EM, ProgramInput, State, Z> for Replay {
    fn run_target(
        &mut self,
        _: &mut Z,
        state: &mut State,
        _: &mut EM,
        _: &ProgramInput,
    ) -> Result<ExitKind, Error> {
        *state.executions_mut() += 1;
        self.observers.0.list_mut().clone_from(&self.features);
        Ok(ExitKind::Ok)
    }
}

impl HasObservers for Replay {
    type Observers = Observers;

    fn observers(&self) -> RefIndexable<&Observers, Observers> {
        RefIndexable::from(&self.observers)
    }

    fn observers_mut(&mut self) -> RefIndexable<&mut Observers, Observers> {
        RefIndexable::from(&mut self.observers)
    }
}
