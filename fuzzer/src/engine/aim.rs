//! What a fuzzer's programs are made from.

use std::sync::Arc;

use canonball_ir::{InstructionSet, Program};

use crate::Focus;

#[derive(Clone)]
pub struct Aim {
    pub language: InstructionSet,
    pub focus: Focus,
    /// Whether some of its functions have a loop.
    pub has_loops: bool,
    /// Users' own functions, which are mutated for as long as the fuzzer runs.
    pub seeds: Arc<[Arc<Program>]>,
    /// Whether nothing that was sent or seen has a say in what is sent next.
    pub is_blind: bool,
}

impl Aim {
    pub fn at(language: InstructionSet) -> Self {
        Self {
            language,
            focus: Focus::default(),
            has_loops: false,
            seeds: Arc::default(),
            is_blind: false,
        }
    }
}
