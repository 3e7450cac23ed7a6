//! What is seen of one execution.

use std::{borrow::Cow, sync::Arc};

use canonball_findings::{Diagnosis, FailureKind};
use canonball_ir::Program;
use libafl::{
    Error, HasMetadata,
    executors::{DiffExitKind, ExitKind},
    observers::Observer,
};
use libafl_bolts::{Named, impl_serdeany, tuples::tuple_list_type};
use serde::{Deserialize, Serialize};

use super::input::{ProgramInput, State};
use crate::coverage::{Feature, Survival, fusion, is_tight};

impl_serdeany!(Survival);

pub(super) type Observers = tuple_list_type!(Observation);

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Observation {
    /// What the tools made of the program, if that can be read.
    pub(crate) output: Option<Arc<Program>>,
    /// Whether that is in the program's own language.
    pub(crate) is_rewritten: bool,
    /// The instructions in its machine code, if that can be read.
    pub(crate) code_length: Option<usize>,
    /// What the tools did, if that can be put down to one thing. It is told after the execution.
    pub(crate) feature: Option<Feature>,
    /// One for each fault. Only what joins a corpus is sent to other threads, and that has none.
    #[serde(skip)]
    pub(crate) diagnoses: Vec<Diagnosis>,
}

impl Observation {
    pub(super) fn exit_kind(&self) -> ExitKind {
        match self.diagnoses.first().map(|first| first.failure().map(|how| how.kind)) {
            None => ExitKind::Ok,
            Some(None) => ExitKind::Diff { primary: DiffExitKind::Ok, secondary: DiffExitKind::Ok },
            Some(Some(FailureKind::Timeout)) => ExitKind::Timeout,
            Some(Some(FailureKind::Crash | FailureKind::Refusal)) => ExitKind::Crash,
        }
    }
}

impl Named for Observation {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("observation")
    }
}

impl Observer<ProgramInput, State> for Observation {
    fn post_exec(
        &mut self,
        state: &mut State,
        ProgramInput(program): &ProgramInput,
        _: &ExitKind,
    ) -> Result<(), Error> {
        if is_tight(program) && self.diagnoses.is_empty() {
            let survival = state.metadata_or_insert_with(Survival::default);
            let rewrite = self.output.as_ref().and_then(|output| survival.rewrite(program, output));
            self.feature = rewrite.or_else(|| fusion(program, self.code_length?));
        }
        Ok(())
    }
}
