//! A program that diverges is a solution. It waits there, with its diagnoses, until it is taken to be reduced.

use std::borrow::Cow;

use canonball_findings::Diagnosis;
use libafl::{
    Error, HasMetadata,
    corpus::{Corpus, Testcase},
    executors::ExitKind,
    feedbacks::{Feedback, StateInitializer},
    state::HasSolutions,
};
use libafl_bolts::{Named, impl_serdeany};
use serde::{Deserialize, Serialize};

use super::{
    input::{ProgramInput, State},
    observer::Observers,
};
use crate::Divergent;

/// A state is never serialized, but its metadata must be able to be.
#[derive(Debug, Serialize, Deserialize)]
struct Diagnoses {
    #[serde(skip)]
    all: Vec<Diagnosis>,
}
impl_serdeany!(Diagnoses);

pub(super) struct Diverges;

impl Named for Diverges {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("diverges")
    }
}

impl StateInitializer<State> for Diverges {}

impl<EM> Feedback<EM, ProgramInput, Observers, State> for Diverges {
    fn is_interesting(
        &mut self,
        _: &mut State,
        _: &mut EM,
        _: &ProgramInput,
        _: &Observers,
        exit_kind: &ExitKind,
    ) -> Result<bool, Error> {
        Ok(*exit_kind != ExitKind::Ok)
    }

    fn append_metadata(
        &mut self,
        _: &mut State,
        _: &mut EM,
        (seen, ()): &Observers,
        testcase: &mut Testcase<ProgramInput>,
    ) -> Result<(), Error> {
        testcase.add_metadata(Diagnoses { all: seen.diagnoses.clone() });
        Ok(())
    }
}

/// Once for each program and fault, the oldest first.
pub(super) fn take_solutions(state: &mut State) -> Result<Vec<Divergent>, Error> {
    let mut divergences = Vec::new();
    for id in state.solutions().ids().collect::<Vec<_>>() {
        let mut solution = state.solutions_mut().remove(id)?;
        let diagnoses = std::mem::take(&mut solution.metadata_mut::<Diagnoses>()?.all);
        for ProgramInput(program) in solution.input().iter() {
            let divergent = |diagnosis: &Diagnosis| Divergent {
                program: (**program).clone(),
                diagnosis: diagnosis.clone(),
            };
            divergences.extend(diagnoses.iter().map(divergent));
        }
    }
    Ok(divergences)
}
