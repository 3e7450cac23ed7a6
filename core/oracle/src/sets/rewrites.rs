//! What lets an expression be replaced by another: contract, arcp, reassoc and afn.

use canonball_ir::{Classes, Flags, Float, Inst, MathOp, Op, SignOp, Type, ValueId};
use itertools::{Itertools, iproduct};
use smallvec::SmallVec;

use super::{
    Evaluator, Lanes,
    enclosure::Enclosures,
    hull::add_between,
    regrouping::{beside_enclosure, is_approximate},
    scope::{can_fuse, has_identities},
    set::{Member, Set, allow},
};
use crate::{
    Freedom, Freedoms,
    contract::{OpRules, Site},
};

impl Evaluator<'_> {
    /// The results of the value `id`, and of all that its `inst` may be rewritten to.
    pub(super) fn with_rewrites(&self, id: ValueId, inst: &Inst) -> (Lanes, Enclosures) {
        let ty = self.program.type_of(id);
        let given: SmallVec<[_; 3]> =
            inst.args.iter().map(|arg| &self.values[arg.index()][..]).collect();
        let is_opaque = self.scope.is_opaque(id);
        if is_opaque && !inst.flags.intersects(Flags::REWRITING) {
            return (self.as_written(inst, ty, &given), Enclosures::new());
        }
        let rules = self.scope.rules_of(id);
        let is_regrouped = rules.is_some_and(|rules| self.scope.is_regrouped(inst, &rules));
        let is_approximate = rules.is_some_and(|rules| is_approximate(inst.op, &rules));
        let mut results = match is_regrouped {
            true => {
                let plain: SmallVec<[Lanes; 3]> = given
                    .iter()
                    .map(|lanes| lanes.iter().map(beside_enclosure).collect())
                    .collect();
                self.as_written(inst, ty, &plain.iter().map(|lanes| &lanes[..]).collect_vec())
            }
            false => self.as_written(inst, ty, &given),
        };
        let enclosures = match is_opaque && !is_approximate {
            true => Enclosures::new(),
            false => self.enclose(id, inst, rules.as_ref(), &results),
        };
        let Some(rules) = rules else { return (results, enclosures) };
        match ty.format().filter(|_| has_identities(inst.op)) {
            Some(float) => {
                let is_function =
                    is_approximate && !matches!(inst.op, Op::Math(MathOp::FDiv | MathOp::FpTrunc));
                for (lane, result) in results.iter_mut().enumerate() {
                    let ends = enclosures.get(lane).and_then(|enclosure| enclosure.ends());
                    if !is_regrouped {
                        self.add_single_steps(inst, ty, lane, &rules, result);
                    }
                    // LangRef, "afn", gives an approximate function no bound at all.
                    if is_function {
                        self.add_anything(result, id, Freedom::GrossApproximation);
                    }
                    match ends {
                        Some(ends) if is_approximate => {
                            add_between(result, float, ends, Freedom::Approximation)
                        }
                        Some(ends) if is_regrouped => {
                            add_between(result, float, ends, Freedom::Regrouping)
                        }
                        None if is_regrouped || is_approximate && !is_function => {
                            match self.side_of_product(id, float, lane) {
                                Some(side) => result.unite(&side, Freedoms::empty()),
                                None => self.add_anything(result, id, Freedom::UnboundedRewrite),
                            }
                        }
                        _ => {}
                    }
                }
            }
            // A comparison, a clamp and the like still do their own work.
            None if is_regrouped => {
                let regrouped = self.on_regrouped_operands(inst, ty, None);
                for (result, more) in results.iter_mut().zip(&regrouped) {
                    result.unite(more, Freedoms::empty());
                    more.traps.into_iter().for_each(|why| allow(&mut result.traps, why));
                }
            }
            None => {}
        }
        (results, if is_opaque { Enclosures::new() } else { enclosures })
    }

    /// Adds the results of the rewrites that are few enough to list.
    fn add_single_steps(
        &self,
        inst: &Inst,
        ty: Type,
        lane: usize,
        rules: &OpRules,
        result: &mut Set,
    ) {
        use MathOp::*;
        let site = Site::of(self.program, inst, ty);
        let (Op::Math(op), Some(float)) = (inst.op, ty.format()) else { return };
        let math = |op, operands: &[&Set]| {
            self.operation(Site { op: Op::Math(op), ..site }).apply(operands)
        };
        let operand = |position: usize| self.lane(inst.args[position], lane);
        let regroups = rules.flags.contains(Flags::REASSOC);
        match op {
            FDiv if regroups || rules.flags.contains(Flags::ARCP) => {
                let one = Set::of(Member::point(float.one(), Freedoms::empty()));
                let product = math(FMul, &[operand(0), &math(FDiv, &[&one, operand(1)])]);
                result.unite(&product, Freedom::Reciprocal.into());
            }
            Fma if regroups => {
                let split = math(FAdd, &[&math(FMul, &[operand(0), operand(1)]), operand(2)]);
                result.unite(&split, Freedom::Regrouping.into());
            }
            FAdd | FSub | FMul if regroups && !self.scope.has_unrelated_operands(inst) => {
                add_identities(op, float, [operand(0), operand(1)], result);
            }
            _ => {}
        }
        if can_fuse(inst, rules) {
            self.add_fused(inst, site, lane, rules, result);
        }
    }

    fn add_fused(&self, inst: &Inst, site: Site, lane: usize, rules: &OpRules, result: &mut Set) {
        let signed = |id, negate: bool| {
            let negation = Site { op: Op::Sign(SignOp::FNeg), flags: Flags::empty(), ..site };
            let set = self.lane(id, lane);
            if negate { self.operation(negation).apply(&[set]) } else { set.clone() }
        };
        for (position, &arg) in inst.args.iter().enumerate() {
            let Some((id, product, negated)) = self.scope.product_behind(arg) else { continue };
            let product_flags = self.scope.rules_of(id).map_or(Flags::empty(), |rules| rules.flags);
            if !product_flags.contains(Flags::CONTRACT) && !rules.fuses_any_product {
                continue;
            }
            let subtracts = inst.op == Op::Math(MathOp::FSub);
            let factor = signed(product.args[0], negated != (subtracts && position == 1));
            let addend = signed(inst.args[1 - position], subtracts && position == 0);
            let flags = inst.flags | (product_flags & Flags::NSZ);
            let fma = self.operation(Site { op: Op::Math(MathOp::Fma), flags, ..site });
            let fused = fma.apply(&[&factor, self.lane(product.args[1], lane), &addend]);
            result.unite(&fused, Freedom::Contraction.into());
        }
    }
}

/// A lone sum or product has few identities, and each gives a zero or an operand: `x - x`, `x * 0`, `x + 0` and
/// `x * 1`.
fn add_identities(op: MathOp, float: Float, [a, b]: [&Set; 2], result: &mut Set) {
    let magnitudes = |member: Member| member.map(|bits| float.magnitude(bits));
    let neutral = if op == MathOp::FMul { float.one() } else { 0 };
    for ((a_class, a), (b_class, b)) in iproduct!(a.pieces(float), b.pieces(float).collect_vec()) {
        let taken = a.freedoms | b.freedoms | Freedom::Regrouping;
        let vanishes = match op {
            MathOp::FMul => Classes::ZERO.intersects(a_class | b_class),
            _ => {
                let is_opposed = float.is_negative(a.first ^ b.first) == (op == MathOp::FAdd);
                (is_opposed || Classes::ZERO.contains(a_class))
                    && magnitudes(a).clipped(magnitudes(b).first, magnitudes(b).last).is_some()
            }
        };
        for zero in [0, float.sign_bit()].into_iter().filter(|_| vanishes) {
            result.add(Member::point(zero, taken));
        }
        // Only a subnormal shows that the operation is gone, by not being flushed.
        for (class, kept, other, is_second) in [(a_class, a, b, false), (b_class, b, a, true)] {
            if Classes::SUBNORMAL.contains(class) && magnitudes(other).first == neutral {
                let is_negated = match op {
                    MathOp::FMul => float.is_negative(other.first),
                    _ => op == MathOp::FSub && is_second,
                };
                let sign = if is_negated { float.sign_bit() } else { 0 };
                result.add(kept.map(|bits| bits ^ sign).using(taken));
            }
        }
    }
}
