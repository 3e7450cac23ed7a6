//! Aims a campaign at some operations, such as those that a patch touches.

use std::str::FromStr;

use arbitrary::Result;
use canonball_ir::{Float, Op, Program, Type, ValueId};
use itertools::Itertools;

use super::Composer;

/// Every program has one of these operations, unless there are none.
#[derive(Clone, Debug, Default)]
pub struct Focus(pub(super) Vec<Op>);

impl Focus {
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
            Op::all().find(|op| op.name() == bare).ok_or_else(|| {
                format!(
                    "{name:?} is no operation; they are {}",
                    Op::all().map(Op::name).sorted().join(", ")
                )
            })
        };
        names.split(',').map(find).try_collect().map(Self)
    }
}

impl Composer<'_, '_> {
    /// About `size` instructions, with `op` somewhere among them, on values shaped like `float`.
    pub(super) fn around(&mut self, op: Op, float: Type, size: usize) -> Result<ValueId> {
        let below = self.u.int_in_range(0..=size - 1)?;
        let fits = |(operands, result): &(smallvec::SmallVec<_>, _)| op.accepts(operands, *result);
        let (operands, ty) = Some(op.usual_types(float))
            .filter(fits)
            .unwrap_or_else(|| op.usual_types(Type::float(Float::Single)));
        let value = match op {
            Op::Phi => self.branch(float, below)?,
            Op::Select => self.select(float, below)?,
            _ => {
                let op = self.respecified(op)?;
                self.apply(op, ty, &operands, below)?
            }
        };
        let result = *self.u.choose(&[ty, ty, ty.as_bool(), float])?;
        match size - 1 - below {
            0 => Ok(value),
            above => self.made_of(vec![value], result, above),
        }
    }

    /// With another predicate or mask, if it has one.
    pub(crate) fn respecified(&mut self, op: Op) -> Result<Op> {
        match op {
            Op::FCmp(_) => self.comparison(),
            Op::IsFpClass(_) => self.classes().map(Op::IsFpClass),
            _ => Ok(op),
        }
    }
}
