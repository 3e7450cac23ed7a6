//! Each mutation as a LibAFL mutator, and the scheduled mutator that chooses among them.

use std::borrow::Cow;

use libafl::{
    Error,
    corpus::{Corpus, CorpusId},
    mutators::{MutationResult, Mutator, TuneableScheduledMutator},
    random_corpus_id,
    state::{HasCorpus, HasRand},
};
use libafl_bolts::{Named, rands::Rand, tuples::tuple_list};

use super::input::{ProgramInput, State, draw, swarm};
use crate::generate::Mutation;

struct ProgramMutator {
    mutation: Mutation,
    name: Cow<'static, str>,
}

impl Named for ProgramMutator {
    fn name(&self) -> &Cow<'static, str> {
        &self.name
    }
}

impl Mutator<ProgramInput, State> for ProgramMutator {
    fn mutate(
        &mut self,
        state: &mut State,
        input: &mut ProgramInput,
    ) -> Result<MutationResult, Error> {
        let donor = match self.mutation {
            Mutation::Splice if !state.corpus().is_empty() => {
                let id = random_corpus_id!(state.corpus(), state.rand_mut());
                state.corpus().cloned_input_for_id(id)?
            }
            _ => input.clone(),
        };
        let mutant = draw::<_, 24>(state, |state, u| {
            self.mutation.apply(&input.0, &donor.0, swarm(state), u)
        })?;
        Ok(mutant.map_or(MutationResult::Skipped, |mutant| {
            input.0 = mutant.into();
            MutationResult::Mutated
        }))
    }

    fn post_exec(&mut self, _: &mut State, _: Option<CorpusId>) -> Result<(), Error> {
        Ok(())
    }
}

/// It applies one mutation at each call.
pub(super) fn scheduled_mutator(
    state: &mut State,
) -> Result<Box<dyn Mutator<ProgramInput, State>>, Error> {
    macro_rules! weighted {
        ($($mutation:ident: $weight:literal,)*) => {(
            tuple_list!($(ProgramMutator {
                mutation: Mutation::$mutation,
                name: stringify!($mutation).into(),
            }),*),
            [$($weight as f32),*],
        )};
    }
    // A wrong fold is mostly a right one with a condition too few, so the mutations that keep the shape
    // and change the conditions come most often.
    let (mutators, weights) = weighted! {
        ChangeMode: 12,
        Reconstant: 12,
        Repredicate: 12,
        ToggleFlag: 9,
        RedrawFlags: 9,
        Promise: 9,
        Retype: 6,
        Nudge: 3,
        Substitute: 5,
        Wrap: 3,
        Rewire: 3,
        Insert: 2,
        Swap: 2,
        ToConstant: 2,
        ToArgument: 2,
        Vectorize: 1,
        Regrow: 1,
        Splice: 1,
    };
    let (scheduled, total) =
        (TuneableScheduledMutator::new(state, mutators), weights.iter().sum::<f32>());
    scheduled.set_iters(state, 1);
    scheduled.set_mutation_probabilities(state, weights.map(|weight| weight / total).into())?;
    Ok(Box::new(scheduled))
}
