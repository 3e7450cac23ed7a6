//! Programs as LibAFL's inputs, with their generator and mutators. All randomness comes from the
//! state, as bytes for `arbitrary`.

use std::{borrow::Cow, sync::Arc};

use arbitrary::Unstructured;
use canonball_ir::Program;
use libafl::{
    Error,
    corpus::{Corpus, CorpusId},
    generators::Generator,
    inputs::Input,
    mutators::{MutationResult, Mutator},
    random_corpus_id,
    state::{HasCorpus, HasRand},
};
use libafl_bolts::{Named, rands::Rand};
use serde::{Deserialize, Serialize};

use super::State;
use crate::{Aim, Palette, generate, mutate::Mutation};

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub(super) struct ProgramInput(pub(super) Arc<Program>);

impl Input for ProgramInput {}

/// `WORDS` must be ample: once the bytes run out, every choice is the first.
fn draw<T, const WORDS: usize>(
    state: &mut State,
    build: impl FnOnce(&mut Unstructured) -> arbitrary::Result<T>,
) -> Result<T, Error> {
    let words: [_; WORDS] = std::array::from_fn(|_| state.rand_mut().next().to_le_bytes());
    build(&mut Unstructured::new(words.as_flattened()))
        .map_err(|e| Error::illegal_state(e.to_string()))
}

pub(super) fn draw_palette(state: &mut State, aim: &Aim) -> Result<Palette, Error> {
    draw::<_, 16>(state, |u| Palette::draw(aim.language, &aim.focus, u))
}

pub(super) struct ProgramGenerator<'p>(pub(super) &'p Palette);

impl Generator<ProgramInput, State> for ProgramGenerator<'_> {
    fn generate(&mut self, state: &mut State) -> Result<ProgramInput, Error> {
        draw::<_, 128>(state, |u| generate(self.0, u)).map(|program| ProgramInput(program.into()))
    }
}

/// Makes one to three mutations.
pub(super) struct ProgramMutator<'p>(pub(super) &'p Palette);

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
