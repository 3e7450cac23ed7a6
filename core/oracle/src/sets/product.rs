//! The bound that a product keeps even where it overflows or underflows.

use std::ops::RangeInclusive;

use canonball_ir::{Flags, Float, Inst, MathOp, Op, ValueId};

use super::{
    Evaluator,
    set::{Member, Set},
};
use crate::Freedom;

/// Bounds the work on a product whose factors are shared.
const MAX_DEPTH: usize = 4;

impl Evaluator<'_> {
    /// However a product of powers is regrouped, it stays on the side of 1 that all its factors are on, with a
    /// factor of two to spare. `None` if the value `id` is no such product.
    pub(super) fn side_of_product(&self, id: ValueId, float: Float, lane: usize) -> Option<Set> {
        let inst = self.program.inst(id).filter(|inst| inst.op == Op::Math(MathOp::FMul))?;
        let all_within = |magnitudes: RangeInclusive<u64>| {
            let fits = |(_, piece): (_, Member)| {
                [piece.first, piece.last]
                    .iter()
                    .all(|&end| magnitudes.contains(&float.magnitude(end)))
            };
            self.contract.has_poison()
                && self.has_only_factors(inst, lane, MAX_DEPTH, &|set| set.pieces(float).all(fits))
        };
        let (one, binade) = (float.one(), float.min_normal());
        let [least, most] = match (all_within(one..=float.infinity()), all_within(0..=one)) {
            (true, _) => [one - binade, float.infinity()],
            (_, true) => [0, one + binade],
            _ => return None,
        };
        let mut side = Set::default();
        for sign in [0, float.sign_bit()] {
            side.add(Member::range(least | sign, most | sign, Freedom::UnboundedRewrite.into()));
        }
        Some(side)
    }

    fn has_only_factors(
        &self,
        inst: &Inst,
        lane: usize,
        depth: usize,
        fits: &dyn Fn(&Set) -> bool,
    ) -> bool {
        let is_factor = |&id: &ValueId| match self.program.inst(id) {
            Some(inner) if !self.scope.is_opaque(id) => {
                depth > 0 && self.has_only_factors(inner, lane, depth - 1, fits)
            }
            _ => fits(self.lane(id, lane)),
        };
        match (inst.op, &inst.args[..]) {
            _ if inst.flags.intersects(Flags::AFN | Flags::NINF) => false,
            (Op::Math(MathOp::FMul), factors) => factors.iter().all(is_factor),
            (Op::Math(MathOp::PowI), [base, power]) => {
                let sign = self.program.type_of(*power).scalar.sign_bit();
                self.lane(*power, lane).examined().all(|power| power.last < sign) && is_factor(base)
            }
            _ => false,
        }
    }
}
