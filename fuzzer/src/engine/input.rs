//! Programs as LibAFL's inputs, with their generator and mutators. All randomness comes from the
//! state, as bytes for `arbitrary`.

use std::{borrow::Cow, sync::Arc};

use arbitrary::Unstructured;
use canonball_ir::Program;
use libafl::{
    Error,
    corpus::{Corpus, CorpusId, InMemoryCorpus},
    generators::Generator,
    inputs::Input,
    mutators::{MutationResult, Mutator},
    random_corpus_id,
    state::{HasCorpus, HasRand, StdState},
};
use libafl_bolts::{
    Named,
    rands::{Rand, StdRand},
};
use serde::{Deserialize, Serialize};

use crate::generate::{Mutation, Swarm, generate};

pub(super) type State =
    StdState<InMemoryCorpus<ProgramInput>, ProgramInput, StdRand, InMemoryCorpus<ProgramInput>>;

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub(super) struct ProgramInput(pub(super) Arc<Program>);

impl Input for ProgramInput {}

/// `WORDS` must be ample: once the bytes run out, every choice is the first.
pub(super) fn draw<T, const WORDS: usize>(
    state: &mut State,
    build: impl FnOnce(&mut Unstructured) -> arbitrary::Result<T>,
) -> Result<T, Error> {
    let words: [_; WORDS] = std::array::from_fn(|_| state.rand_mut().next().to_le_bytes());
    build(&mut Unstructured::new(words.as_flattened()))
        .map_err(|e| Error::illegal_state(e.to_string()))
}

pub(super) struct ProgramGenerator<'p>(pub(super) &'p Swarm);

impl Generator<ProgramInput, State> for ProgramGenerator<'_> {
    fn generate(&mut self, state: &mut State) -> Result<ProgramInput, Error> {
        draw::<_, 128>(state, |u| generate(self.0, u)).map(|program| ProgramInput(program.into()))
    }
}

/// Makes one to three mutations.
pub(super) struct ProgramMutator<'p>(pub(super) &'p Swarm);

impl Named for ProgramMutator<'_> {
    fn name(&self) -> &Cow<'static, str> {
        &Cow::Borrowed("ProgramMutator")
    }
}

impl Mutator<ProgramInput, State> for ProgramMutator<'_> {
    fn mutate(
        &mut self,
        state: &mut State,
        input: &mut ProgramInput,
    ) -> Result<MutationResult, Error> {
        let donor = match state.corpus().is_empty() {
            true => input.clone(),
            false => {
                let id = random_corpus_id!(state.corpus(), state.rand_mut());
                state.corpus().cloned_input_for_id(id)?
            }
        };
        draw::<_, 32>(state, |u| {
            let mut result = MutationResult::Skipped;
            for _ in 0..*u.choose(&[1, 1, 2, 3])? {
                if let Some(mutant) = Mutation::draw(u)?.apply(&input.0, &donor.0, self.0, u)? {
                    (input.0, result) = (mutant.into(), MutationResult::Mutated);
                }
            }
            Ok(result)
        })
    }

    fn post_exec(&mut self, _: &mut State, _: Option<CorpusId>) -> Result<(), Error> {
        Ok(())
    }
}
