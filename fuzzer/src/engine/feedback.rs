//! A program is worth keeping if the tools did something to it that they had not done before, or only to
//! larger programs.

use std::{borrow::Cow, sync::Arc};

use canonball_ir::Program;
use foldhash::HashMap;
use libafl::{
    Error, HasMetadata,
    corpus::Testcase,
    executors::ExitKind,
    feedbacks::{Feedback, StateInitializer},
};
use libafl_bolts::{Named, impl_serdeany};
use serde::{Deserialize, Serialize};

use super::{
    input::{ProgramInput, State},
    observer::Observers,
};
use crate::coverage::Feature;

/// Past this, the counts are halved, and features that were seen once are forgotten.
const MOST_FEATURES: usize = 1 << 16;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Hits(pub(super) HashMap<Feature, Hit>);
impl_serdeany!(Hits);

/// Of the programs that have had one feature.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Hit {
    pub(super) count: u32,
    pub(super) fewest_instructions: usize,
}

/// Why a testcase is in the corpus.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Novelty {
    pub(super) feature: Feature,
    /// What the tools made of it. They match the forms that they write, so that is mutated too.
    pub(super) output: Option<Arc<Program>>,
}
impl_serdeany!(Novelty);

pub(super) struct NewBehaviour;

impl Named for NewBehaviour {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("new behaviour")
    }
}

impl StateInitializer<State> for NewBehaviour {
    fn init_state(&mut self, state: &mut State) -> Result<(), Error> {
        state.try_add_metadata(Hits::default())
    }
}

impl<EM> Feedback<EM, ProgramInput, Observers, State> for NewBehaviour {
    fn is_interesting(
        &mut self,
        state: &mut State,
        _: &mut EM,
        ProgramInput(program): &ProgramInput,
        (seen, ()): &Observers,
        _: &ExitKind,
    ) -> Result<bool, Error> {
        let Some(feature) = seen.feature else { return Ok(false) };
        let Hits(hits) = state.metadata_mut()?;
        if hits.len() > MOST_FEATURES {
            hits.retain(|_, hit| {
                hit.count /= 2;
                hit.count > 0
            });
        }
        let hit = hits.entry(feature).or_insert(Hit { count: 0, fewest_instructions: usize::MAX });
        let (size, fewest) = (program.instruction_count(), hit.fewest_instructions);
        *hit = Hit { count: hit.count.saturating_add(1), fewest_instructions: size.min(fewest) };
        Ok(size < fewest)
    }

    fn append_metadata(
        &mut self,
        _: &mut State,
        _: &mut EM,
        (seen, ()): &Observers,
        testcase: &mut Testcase<ProgramInput>,
    ) -> Result<(), Error> {
        let output = seen
            .output
            .clone()
            .filter(|output| seen.is_rewritten && output.instruction_count() > 0);
        if let Some(feature) = seen.feature {
            testcase.add_metadata(Novelty { feature, output });
        }
        Ok(())
    }
}
