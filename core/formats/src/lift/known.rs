//! The integers that no input changes, such as a loop's counter, and the conditions that an input must meet
//! for the program to say what its function does.

use std::hash::Hash;

use canonball_ir::{Def, IntPredicate, Op, Type, ValueId, integer};
use itertools::Itertools;

use super::Lifter;
use crate::{Unreadable, unreadable::Result};

/// A counter is asked for on each trip, so its answers are at hand and its chain is short.
const MAX_DEPTH: usize = 256;

impl<N: Copy + Eq + Hash> Lifter<'_, N> {
    pub(super) fn known(&mut self, id: ValueId) -> Option<u64> {
        self.known_within(id, MAX_DEPTH)
    }

    fn known_within(&mut self, id: ValueId, depth: usize) -> Option<u64> {
        let ty = Some(self.builder.type_of(id)).filter(|ty| !ty.is_float() && !ty.is_vector())?;
        let inst = match &self.builder.value(id).def {
            _ if let Some(&known) = self.constants.get(&id) => return known,
            Def::Const(literal) => return literal.lanes[0].bits(),
            Def::Inst(inst) if depth > 0 => inst.clone(),
            Def::Inst(_) | Def::Param(_) => return None,
        };
        if let (Op::ExtractLane(lane), Def::Const(vector)) =
            (inst.op, &self.builder.value(inst.args[0]).def)
        {
            return vector.lanes[usize::from(lane)].bits();
        }
        let from = self.builder.type_of(inst.args[0]).scalar;
        let args: Option<Vec<_>> =
            inst.args.iter().map(|&arg| self.known_within(arg, depth - 1)).collect();
        let known = args.and_then(|args| match inst.op {
            Op::Int(_) | Op::ICmp(_) | Op::Resize(_) => integer::apply(
                inst.op,
                inst.flags,
                from,
                ty.scalar,
                [0, 1, 2].map(|n| args[n % args.len()]),
            ),
            Op::Select => Some(args[2 - args[0] as usize]),
            Op::Phi | Op::Freeze | Op::Bitcast => args.into_iter().all_equal_value().ok(),
            _ => None,
        });
        self.constants.insert(id, known);
        known
    }

    pub(super) fn equals(&mut self, integer: ValueId, bits: u64) -> ValueId {
        let wanted = self.builder.splat(self.builder.type_of(integer), bits);
        self.builder.inst(Op::ICmp(IntPredicate::Eq), Type::BOOL, &[integer, wanted])
    }

    pub(super) fn choose(
        &mut self,
        condition: ValueId,
        then: ValueId,
        otherwise: ValueId,
    ) -> ValueId {
        match self.known(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None => self.builder.inst(
                Op::Select,
                self.builder.type_of(then),
                &[condition, then, otherwise],
            ),
        }
    }

    /// An input that fails the `condition` here is beyond the limits.
    pub(super) fn require(&mut self, condition: ValueId) -> Result<()> {
        match self.known(condition) {
            Some(0) => return Err(self.cut()),
            Some(_) => {}
            None => drop(self.builder.inst(Op::Within, Type::BOOL, &[condition])),
        }
        Ok(())
    }

    /// So is every input that gets here.
    pub(super) fn mark_limit(&mut self) {
        let never = self.builder.splat(Type::BOOL, 0);
        self.builder.inst(Op::Within, Type::BOOL, &[never]);
        self.cuts += 1;
    }

    pub(super) fn cut(&mut self) -> Unreadable {
        self.mark_limit();
        self.abandon()
    }

    /// Gives an error that ends the current block, and is dropped there.
    pub(super) fn abandon(&mut self) -> Unreadable {
        self.is_abandoned = true;
        Unreadable::outside("an access that is beyond the limits")
    }
}
