//! Programs as LibAFL's inputs, with their generator. All randomness comes from the state, as bytes for
//! `arbitrary`.

use std::sync::Arc;

use arbitrary::Unstructured;
use canonball_ir::Program;
use libafl::{
    Error, HasMetadata,
    corpus::InMemoryCorpus,
    generators::Generator,
    inputs::Input,
    state::{HasRand, StdState},
};
use libafl_bolts::{
    impl_serdeany,
    rands::{Rand, StdRand},
};
use serde::{Deserialize, Serialize};

use crate::generate::{Swarm, generate};

pub(super) type State =
    StdState<InMemoryCorpus<ProgramInput>, ProgramInput, StdRand, InMemoryCorpus<ProgramInput>>;

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub(super) struct ProgramInput(pub(super) Arc<Program>);

impl Input for ProgramInput {}

// The generator and the mutators all work in the state's current swarm configuration.
impl_serdeany!(Swarm);

/// Once the bytes run out, every choice is the first, so `WORDS` must be ample.
pub(super) fn draw<T, const WORDS: usize>(
    state: &mut State,
    build: impl FnOnce(&State, &mut Unstructured) -> arbitrary::Result<T>,
) -> Result<T, Error> {
    let words: [_; WORDS] = std::array::from_fn(|_| state.rand_mut().next().to_le_bytes());
    build(state, &mut Unstructured::new(words.as_flattened()))
        .map_err(|e| Error::illegal_state(e.to_string()))
}

pub(super) fn swarm(state: &State) -> &Swarm {
    state.metadata().expect("a batch starts by drawing one")
}

pub(super) struct ProgramGenerator;

impl Generator<ProgramInput, State> for ProgramGenerator {
    fn generate(&mut self, state: &mut State) -> Result<ProgramInput, Error> {
        draw::<_, 96>(state, |state, u| Ok(ProgramInput(generate(swarm(state), u)?.into())))
    }
}
