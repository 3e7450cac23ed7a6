//! Aims a fuzzer at some operations, such as those that a patch touches.

use std::str::FromStr;

use canonball_ir::{Op, Program};
use itertools::Itertools;

/// Every program has one of these operations, unless there are none.
#[derive(Clone, Debug, Default)]
pub struct Focus(pub(super) Vec<Op>);

impl Focus {
    pub(crate) fn operations() -> impl Iterator<Item = Op> {
        Op::all().filter(|&op| op != Op::Within)
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|op| op.name().to_owned()).collect()
    }

    pub(crate) fn admits(&self, program: &Program) -> bool {
        self.0.is_empty()
            || program.insts().any(|(_, inst)| self.0.iter().any(|op| op.name() == inst.op.name()))
    }
}

/// Names with commas between them, as LLVM spells them.
impl FromStr for Focus {
    type Err = String;

    fn from_str(names: &str) -> Result<Self, String> {
        let find = |name: &str| {
            let bare = name.trim().to_ascii_lowercase();
            let bare = bare.trim_start_matches('@').trim_start_matches("llvm.");
            Self::operations().find(|op| op.name() == bare).ok_or_else(|| {
                format!(
                    "{name:?} is no operation; they are {}",
                    Self::operations().map(Op::name).sorted().join(", ")
                )
            })
        };
        names.split(',').map(find).try_collect().map(Self)
    }
}
