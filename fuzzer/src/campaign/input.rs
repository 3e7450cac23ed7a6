//! Programs as LibAFL's inputs, with their generator and mutators. All randomness comes from the
//! state, as bytes for `arbitrary`.

use std::borrow::Cow;

use arbitrary::Unstructured;
use canonball_ir::Program;
use libafl::{
    Error,
    corpus::CorpusId,
    generators::Generator,
    inputs::Input,
    mutators::{HavocScheduledMutator, MutationResult, Mutator},
    state::HasRand,
};
use libafl_bolts::{Named, rands::Rand, tuples::tuple_list};
use serde::{Deserialize, Serialize};

use super::State;
use crate::{Language, Palette, generate, mutate::Mutation};

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub(super) struct ProgramInput(pub(super) Program);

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

pub(super) fn draw_palette(state: &mut State, language: Language) -> Result<Palette, Error> {
    draw::<_, 8>(state, |u| Palette::draw(language, u))
}

pub(super) struct ProgramGenerator<'p>(pub(super) &'p Palette);

impl Generator<ProgramInput, State> for ProgramGenerator<'_> {
    fn generate(&mut self, state: &mut State) -> Result<ProgramInput, Error> {
        draw::<_, 80>(state, |u| generate(self.0, u)).map(ProgramInput)
    }
}

struct ProgramMutator<'p> {
    name: Cow<'static, str>,
    mutation: Mutation,
    palette: &'p Palette,
}

impl Named for ProgramMutator<'_> {
    fn name(&self) -> &Cow<'static, str> {
        &self.name
    }
}

impl Mutator<ProgramInput, State> for ProgramMutator<'_> {
    fn mutate(
        &mut self,
        state: &mut State,
        input: &mut ProgramInput,
    ) -> Result<MutationResult, Error> {
        let mutant = draw::<_, 16>(state, |u| self.mutation.apply(&input.0, self.palette, u))?;
        Ok(mutant.map_or(MutationResult::Skipped, |mutant| {
            input.0 = mutant;
            MutationResult::Mutated
        }))
    }

    fn post_exec(&mut self, _: &mut State, _: Option<CorpusId>) -> Result<(), Error> {
        Ok(())
    }
}

/// Applies two mutations at a time.
pub(super) fn mutator(palette: &Palette) -> impl Mutator<ProgramInput, State> {
    let by = |mutation| ProgramMutator { name: format!("{mutation:?}").into(), mutation, palette };
    let mutators = tuple_list!(
        by(Mutation::Regrow),
        by(Mutation::Wrap),
        by(Mutation::Rewire),
        by(Mutation::ToggleFlag),
        by(Mutation::Respecify),
        by(Mutation::ChangeMode)
    );
    HavocScheduledMutator::with_max_stack_pow(mutators, 1)
}
