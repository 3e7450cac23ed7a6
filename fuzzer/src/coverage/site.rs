//! One instruction, as an optimizer's pattern sees it.

use std::hash::{BuildHasher, Hash};

use canonball_ir::{
    Classes, Def, Inst, IntPredicate, MAX_LANES, Op, Program, Relations, Scalar, ValueId,
};
use foldhash::fast::FixedState;

/// The hash of something that coverage counts.
pub(crate) type Feature = u32;

pub(crate) fn feature(what: impl Hash) -> Feature {
    (FixedState::default().hash_one(what) >> 16) as Feature
}

/// In all its instructions.
pub(super) fn lanes(program: &Program) -> usize {
    program.insts().map(|(id, _)| program.type_of(id).lane_count()).sum()
}

/// Without its predicate, its mask or its lanes.
pub(super) const fn bare(op: Op) -> Op {
    match op {
        Op::FCmp(_) => Op::FCmp(Relations::empty()),
        Op::IsFpClass(_) => Op::IsFpClass(Classes::empty()),
        Op::ICmp(_) => Op::ICmp(IntPredicate::Eq),
        Op::ExtractLane(_) => Op::ExtractLane(0),
        Op::InsertLane(_) => Op::InsertLane(0),
        Op::Shuffle(_) => Op::Shuffle([None; MAX_LANES]),
        _ => op,
    }
}

#[derive(Clone, Copy, Hash)]
pub(super) enum Operand {
    Variable,
    /// The same as the operand at this earlier position.
    Repeated(u8),
    Constant(Classes),
    /// 1 or -1.
    Unit {
        is_negative: bool,
    },
    OtherConstant,
}

#[derive(Clone, Copy)]
pub(super) struct Site<'p> {
    program: &'p Program,
    id: ValueId,
    pub(super) inst: &'p Inst,
}

impl<'p> Site<'p> {
    pub(super) fn all(program: &'p Program) -> impl Iterator<Item = Self> {
        program.insts().map(move |(id, inst)| Self { program, id, inst })
    }

    pub(super) const fn op(self) -> Op {
        bare(self.inst.op)
    }

    /// Of its result.
    pub(super) fn scalar(self) -> Scalar {
        self.program.type_of(self.id).scalar
    }

    /// Its operands that are instructions.
    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let child = move |&id: &ValueId| Some(Self { id, inst: self.program.inst(id)?, ..self });
        self.inst.args.iter().filter_map(child)
    }

    /// Whether the two have an operand in common.
    pub(super) fn shares_with(self, other: Self) -> bool {
        self.inst.args.iter().any(|arg| other.inst.args.contains(arg))
    }

    pub(super) fn has_a_constant(self) -> bool {
        self.inst.args.iter().any(|&arg| self.program.value(arg).is_constant())
    }

    pub(super) fn operands(self) -> [Operand; 3] {
        let mut operands = [Operand::Variable; 3];
        for (at, (slot, arg)) in operands.iter_mut().zip(&self.inst.args).enumerate() {
            let earlier = self.inst.args[..at].iter().position(|other| other == arg);
            *slot = match (&self.program.value(*arg).def, earlier) {
                (Def::Const(literal), _) => {
                    match literal.ty.format().zip(literal.lanes[0].bits()) {
                        Some((float, bits)) if float.magnitude(bits) == float.one() => {
                            Operand::Unit { is_negative: float.is_negative(bits) }
                        }
                        Some((float, bits)) => Operand::Constant(float.classify(bits)),
                        None => Operand::OtherConstant,
                    }
                }
                (_, Some(earlier)) => Operand::Repeated(earlier as u8),
                (_, None) => Operand::Variable,
            };
        }
        operands
    }
}
