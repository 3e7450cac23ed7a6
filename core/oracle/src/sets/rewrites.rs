//! What lets an expression be replaced by another: contract, arcp, reassoc and afn.

use std::ops::RangeInclusive;

use canonball_ir::{Def, Flags, Identities, Inst, MathOp, Op, SignOp, Type, ValueId};
use itertools::Itertools;

use super::{
    Ancestors, Evaluator,
    set::{Member, Set},
};
use crate::{
    Freedom, Freedoms,
    contract::{OpRules, Quirk, Site},
};

const REWRITING: Flags = Flags::CONTRACT.union(Flags::ARCP).union(Flags::REASSOC).union(Flags::AFN);
/// Bounds the work on a product whose factors are shared.
const MAX_PRODUCT_DEPTH: usize = 4;

impl Ancestors {
    fn and(self, other: Self) -> Self {
        Self {
            is_rewritable: self.is_rewritable || other.is_rewritable,
            flags: self.flags | other.flags,
            product: None,
        }
    }
}

const fn can_be_rewritten(op: Op) -> bool {
    !matches!(op.row().identities, Identities::Never)
}

impl Evaluator<'_> {
    fn rules_of(&self, id: ValueId) -> Option<OpRules> {
        let site = Site::of(self.program, self.program.inst(id)?, self.program.type_of(id));
        self.contract.rules(site, self.program.environment())
    }

    /// Sums up a value and all that it is computed from.
    pub(super) fn ancestors_and_self(&self, id: ValueId) -> Ancestors {
        let Some(inst) = self.program.inst(id) else { return Ancestors::default() };
        let own = can_be_rewritten(inst.op).then(|| self.rules_of(id)).flatten();
        let own = own.map(|rules| Ancestors {
            is_rewritable: true,
            flags: rules.flags & REWRITING,
            product: None,
        });
        let product = match inst.op {
            Op::Math(MathOp::FMul) => Some((id, false)),
            Op::Sign(SignOp::FNeg) => {
                self.ancestors[inst.args[0].index()].product.map(|(id, negated)| (id, !negated))
            }
            _ => None,
        };
        Ancestors { product, ..self.ancestors_of(inst).and(own.unwrap_or_default()) }
    }

    fn ancestors_of(&self, inst: &Inst) -> Ancestors {
        inst.args
            .iter()
            .map(|arg| self.ancestors[arg.index()])
            .fold(Ancestors::default(), Ancestors::and)
    }

    /// Adds the results of the expressions that `inst` may be rewritten to.
    pub(super) fn add_rewrites(&self, inst: &Inst, ty: Type, lane: usize, result: &mut Set) {
        let site = Site::of(self.program, inst, ty);
        let rules = self.contract.rules(site, self.program.environment());
        let Some(rules) = rules.filter(|rules| rules.flags.intersects(REWRITING)) else { return };
        if self.is_unbounded(inst, &rules) {
            match self.bounds_of_product(inst, ty, lane, &rules) {
                Some([least, most, sign]) => [0, sign].into_iter().for_each(|sign| {
                    result.add(Member::range(
                        least | sign,
                        most | sign,
                        Freedom::UnboundedRewrite.into(),
                    ))
                }),
                None => result.add_poison(Freedom::UnboundedRewrite.into()),
            }
        }
        let math = |op, flags, operands: &[&Set]| {
            self.operation(Site { op: Op::Math(op), flags, ..site }).apply(operands)
        };
        let operand = |id: ValueId| self.lane(id, lane);

        if let (Op::Math(MathOp::FDiv), Some(float)) = (inst.op, ty.format())
            && rules.flags.contains(Flags::ARCP)
        {
            let one = Set::of(Member::point(float.one(), Freedoms::empty()));
            let reciprocal = math(MathOp::FDiv, inst.flags, &[&one, operand(inst.args[1])]);
            let product = math(MathOp::FMul, inst.flags, &[operand(inst.args[0]), &reciprocal]);
            result.unite(&product, Freedom::Reciprocal.into());
        }
        if !can_fuse(inst, &rules) {
            return;
        }
        // A division by a power of two becomes a product, and is then as good as one.
        let is_quotient =
            |&arg: &ValueId| self.program.inst(arg).is_some_and(|i| i.op == Op::Math(MathOp::FDiv));
        if let Some(freedoms) =
            rules.one_sided_contraction.filter(|_| inst.args.iter().any(is_quotient))
        {
            result.add_poison(freedoms);
        }
        for (position, &arg) in inst.args.iter().enumerate() {
            let Some((id, product, negated)) = self.product_behind(arg) else { continue };
            let product_flags = self.rules_of(id).map_or(Flags::empty(), |rules| rules.flags);
            let both = product_flags.contains(Flags::CONTRACT).then(|| Freedom::Contraction.into());
            let Some(freedoms) = both.or(rules.one_sided_contraction) else { continue };

            let negation = Site { op: Op::Sign(SignOp::FNeg), flags: Flags::empty(), ..site };
            let signed = |id, negate: bool| match negate {
                true => self.operation(negation).apply(&[operand(id)]),
                false => operand(id).clone(),
            };
            let subtracts = inst.op == Op::Math(MathOp::FSub);
            let factor = signed(product.args[0], negated != (subtracts && position == 1));
            let addend = signed(inst.args[1 - position], subtracts && position == 0);
            let flags = inst.flags | (product_flags & Flags::NSZ);
            let fused = math(MathOp::Fma, flags, &[&factor, operand(product.args[1]), &addend]);
            result.unite(&fused, freedoms);
        }
    }

    /// However a product of powers is regrouped, it stays on the side of 1 that all its factors are on. Gives
    /// the least and greatest magnitude, with a factor of two to spare, and the sign bit.
    fn bounds_of_product(
        &self,
        inst: &Inst,
        ty: Type,
        lane: usize,
        rules: &OpRules,
    ) -> Option<[u64; 3]> {
        let only_regroups =
            !(self.ancestors_of(inst).flags | rules.flags).intersects(Flags::AFN | Flags::NINF);
        let float = ty.format().filter(|_| self.contract.has_poison() && only_regroups)?;
        let (one, binade) = (float.one(), float.min_normal());
        let all_within = |magnitudes: RangeInclusive<u64>| {
            let fits = |(_, piece): (_, Member)| {
                [piece.first, piece.last]
                    .iter()
                    .all(|&end| magnitudes.contains(&float.magnitude(end)))
            };
            inst.op == Op::Math(MathOp::FMul)
                && self.has_only_factors(inst, lane, MAX_PRODUCT_DEPTH, &|set| {
                    set.pieces(float).all(fits)
                })
        };
        match (all_within(one..=float.infinity()), all_within(0..=one)) {
            (true, _) => Some([one - binade, float.infinity(), float.sign_bit()]),
            (_, true) => Some([0, one + binade, float.sign_bit()]),
            _ => None,
        }
    }

    fn has_only_factors(
        &self,
        inst: &Inst,
        lane: usize,
        depth: usize,
        fits: &dyn Fn(&Set) -> bool,
    ) -> bool {
        let is_factor = |&id: &ValueId| match self.program.inst(id) {
            Some(inner) if self.ancestors[id.index()].is_rewritable => {
                depth > 0 && self.has_only_factors(inner, lane, depth - 1, fits)
            }
            _ => fits(self.lane(id, lane)),
        };
        match (inst.op, &inst.args[..]) {
            (Op::Math(MathOp::FMul), factors) => factors.iter().all(is_factor),
            (Op::Math(MathOp::PowI), [base, power]) => {
                let sign = self.program.type_of(*power).scalar.sign_bit();
                self.lane(*power, lane).examined().all(|power| power.last < sign) && is_factor(base)
            }
            _ => false,
        }
    }

    /// The multiplication that a value is, or is the negation of.
    fn product_behind(&self, id: ValueId) -> Option<(ValueId, &Inst, bool)> {
        let (product, negated) = self.ancestors[id.index()].product?;
        Some((product, self.program.inst(product)?, negated))
    }

    /// afn has no bound. Nor has reassoc, unless there is nothing to rearrange. Nor has a chain of
    /// arcp or contract instructions that is more than the one step above: simplifying what lies
    /// between them can bring any two together.
    fn is_unbounded(&self, inst: &Inst, rules: &OpRules) -> bool {
        let before = self.ancestors_of(inst);
        let is_argument = |&arg: &ValueId| matches!(self.program.value(arg).def, Def::Param(_));
        let is_opaque = || inst.args.iter().all(is_argument) && inst.args.iter().all_unique();
        let chained = inst.args.iter().map(|&arg| match self.product_behind(arg) {
            Some((id, product, _)) if can_fuse(inst, rules) => {
                (self.ancestors[id.index()].flags - Flags::CONTRACT)
                    | self.ancestors_of(product).flags
            }
            _ => self.ancestors[arg.index()].flags,
        });
        let has = |flag| rules.flags.contains(flag);
        has(Flags::AFN) && matches!(inst.op, Op::Math(_))
            || has(Flags::REASSOC)
                && (before.is_rewritable
                    || inst.op.row().identities == Identities::Alone && !is_opaque())
            || has(Flags::CONTRACT)
                && before.is_rewritable
                && !inst.flags.contains(Flags::PRECISE)
                && rules.quirks.contains(Quirk::WideContraction)
            || can_be_rewritten(inst.op) && chained.collect::<Flags>().intersects(rules.flags)
    }
}

fn can_fuse(inst: &Inst, rules: &OpRules) -> bool {
    matches!(inst.op, Op::Math(MathOp::FAdd | MathOp::FSub))
        && rules.flags.contains(Flags::CONTRACT)
}
