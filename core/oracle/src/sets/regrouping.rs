//! Follows an expression's [`Enclosure`] through each operation, and turns it into permitted results.

use canonball_ir::{
    Flags, Float, FormulaOp, Inst, MathOp, Op, Scalar, SignOp, ToIntOp, Type, Typing, ValueId,
};
use itertools::Itertools;

use super::{
    Evaluator, Lanes,
    enclosure::{Enclosure, Enclosures},
    hull::{add_between, bounds},
    scope::has_identities,
    set::{Member, Set},
};
use crate::{
    Freedom,
    contract::{Accuracy, OpRules},
    elementary::epsilon,
    formula,
    freedom::is_disputed,
};

/// The relative error that `afn` is taken to allow. The coarsest estimates of real processors have 8 bits.
const APPROXIMATION: f64 = 1.0 / 128.0;

/// LangRef, "afn", speaks of functions. Back ends apply it to divisions and to narrowing too.
pub(super) fn is_approximate(op: Op, rules: &OpRules) -> bool {
    use MathOp::*;
    rules.flags.contains(Flags::AFN)
        && has_identities(op)
        && !matches!(op, Op::Math(FAdd | FSub | FMul | FMulAdd | FpExt))
}

impl Evaluator<'_> {
    /// For each lane of the value `id`, which `inst` computes and which as written is one of `written`.
    pub(super) fn enclose(
        &self,
        id: ValueId,
        inst: &Inst,
        rules: Option<&OpRules>,
        written: &[Set],
    ) -> Enclosures {
        let ty = self.program.type_of(id);
        let lanes = 0..ty.lane_count();
        match (inst.op, ty.format().zip(rules)) {
            (Op::FCmp(_) | Op::ICmp(_) | Op::IsFpClass(_) | Op::ToInt(_), _) => Enclosures::new(),
            (Op::Math(_) | Op::Sign(_) | Op::Formula(_), Some((float, rules))) => {
                let algebraic = lanes.map(|lane| self.algebraic(inst, float, rules, lane));
                algebraic
                    .collect::<Option<_>>()
                    .unwrap_or_else(|| self.of_function(inst, ty, float, rules))
            }
            (Op::Select | Op::Phi, Some(_))
            | (Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_), Some(_)) => {
                let moved = |lane| {
                    let sources = self.sources(inst, lane).into_iter();
                    let sources =
                        sources.map(|(arg, lane, _)| self.enclosure(inst.args[arg], lane));
                    sources.reduce(Enclosure::or).unwrap_or(Enclosure::UNBOUNDED)
                };
                lanes.map(moved).collect()
            }
            // Work on a float's bits may turn out to change only its sign.
            _ => {
                let carried = inst.args.iter().flat_map(|arg| &self.enclosures[arg.index()]);
                let Some(carried) = carried.copied().reduce(Enclosure::like) else {
                    return Enclosures::new();
                };
                let own =
                    |set| ty.format().map_or(carried, |_| opaque(set, ty.scalar).like(carried));
                written.iter().map(own).collect()
            }
        }
    }

    fn enclosure(&self, id: ValueId, lane: usize) -> Enclosure {
        let (known, scalar) = (&self.enclosures[id.index()], self.program.type_of(id).scalar);
        match scalar.format() {
            Some(_) if !known.is_empty() => known[lane % known.len()],
            _ => opaque(self.lane(id, lane), scalar),
        }
    }

    /// `None` for an operation that is no part of a field's arithmetic.
    fn algebraic(
        &self,
        inst: &Inst,
        float: Float,
        rules: &OpRules,
        lane: usize,
    ) -> Option<Enclosure> {
        use MathOp::*;
        let from = self.program.type_of(inst.args[0]).format()?;
        let operand = |position: usize| self.enclosure(inst.args[position], lane).flushable(from);
        let inverse = |position| operand(position).rounded_to(float).reciprocal();
        let exact = match inst.op {
            Op::Sign(SignOp::FNeg) => return Some(-operand(0)),
            Op::Sign(SignOp::FAbs) => return Some(operand(0).abs()),
            Op::Math(FAdd) => operand(0) + operand(1),
            Op::Math(FSub) => operand(0) + -operand(1),
            Op::Math(FMul | FMulLegacy) => operand(0) * operand(1),
            Op::Math(Fma | FMulAdd | FmaLegacy) => operand(0) * operand(1) + operand(2),
            Op::Math(FDiv) => operand(0) * inverse(1),
            Op::Math(Rcp) => inverse(0),
            Op::Math(FpExt | FpTrunc | Canonicalize) => operand(0).converted(),
            _ => return None,
        };
        let ulps = match rules.accuracy {
            Accuracy::HalfUlps(half_ulps) => half_ulps,
            Accuracy::UlpsFromRounded(ulps) => 2 * ulps,
            _ => 0,
        };
        let share = ulps as f64 * epsilon(float) + approximation(inst.op, rules);
        Some(exact.rounded_to(float).off_by(share))
    }

    /// The operation's own rules say what it makes of all that its operands may be.
    fn of_function(&self, inst: &Inst, ty: Type, float: Float, rules: &OpRules) -> Enclosures {
        use FormulaOp::{Dot, Length, Mix, SmoothStep};
        use MathOp::*;
        let share = approximation(inst.op, rules);
        // exp(x) * exp(y) may become exp(x + y), which is as if each operand were rounded.
        let disturbed = has_identities(inst.op).then_some(share);
        let results = self.on_regrouped_operands(inst, ty, disturbed);
        let enclose = |(lane, result): (usize, &Set)| {
            let operands = self.operand_enclosures(inst, lane);
            let own = opaque(result, ty.scalar);
            if !has_identities(inst.op) {
                // A clamp has bounds, even where its operand has none.
                let bounded = operands.filter(|operand| operand.ends().is_some());
                return bounded.fold(own, Enclosure::of_function_of);
            }
            let operand = |position: usize| self.enclosure(inst.args[position], lane);
            // exp(x + y) may become exp(x) * exp(y).
            let growth = match inst.op {
                Op::Math(Exp2) => operand(0).magnitude().exp2(),
                Op::Math(Exp | Expm1 | Sinh | Cosh) => operand(0).magnitude().exp(),
                Op::Math(Exp10) => 10f64.powf(operand(0).magnitude()),
                Op::Math(Pow | PowI) => operand(0).spread().powf(operand(1).magnitude()),
                Op::Math(Ldexp) => operand(1).magnitude().exp2(),
                _ => 1.0,
            };
            let whole = operands.fold(own.off_by(share), Enclosure::of_function_of);
            let whole = whole.with_identities(growth).rounded_to(float);
            match inst.op {
                Op::Math(Log | Log2 | Log10) => whole.of_logarithm_of(operand(0)),
                Op::Math(Fract | FRem | FMod | Remainder)
                    if !self.scope.is_opaque(inst.args[0]) =>
                {
                    whole.of_remainder_of(operand(0))
                }
                Op::Formula(op @ (Dot | Length | Mix | SmoothStep)) => {
                    let operands = self.operand_enclosures(inst, lane).collect_vec();
                    whole.with_partial_products_of(expanded(op, &operands))
                }
                _ => whole,
            }
        };
        results.iter().enumerate().map(enclose).collect()
    }

    /// Those of the floats that go into one lane of the result.
    fn operand_enclosures(&self, inst: &Inst, lane: usize) -> impl Iterator<Item = Enclosure> {
        let floats = inst.args.iter().filter(|&&arg| self.program.type_of(arg).is_float());
        floats.flat_map(move |&arg| {
            let lanes = match inst.op.row().typing {
                Typing::FloatsToLane => 0..self.program.type_of(arg).lane_count(),
                _ => lane..lane + 1,
            };
            lanes.map(move |lane| self.enclosure(arg, lane))
        })
    }

    /// What `inst` gives for any arrangement of its operands. If they are `disturbed`, they are first rounded
    /// and off by that share, the opaque ones too.
    pub(super) fn on_regrouped_operands(
        &self,
        inst: &Inst,
        ty: Type,
        disturbed: Option<f64>,
    ) -> Lanes {
        let regrouped = |&arg: &ValueId| {
            let mut lanes = self.values[arg.index()].clone();
            let is_open = disturbed.is_some()
                || !self.enclosures[arg.index()].is_empty() && !self.has_regrouped_operands(arg);
            let Some(float) = self.program.type_of(arg).format().filter(|_| is_open) else {
                return lanes;
            };
            for (lane, set) in lanes.iter_mut().enumerate() {
                let plain = self.enclosure(arg, lane);
                let own = disturbed.map_or(plain, |share| plain.rounded_to(float).off_by(share));
                *set = beside_enclosure(set);
                match own.ends() {
                    Some(ends) => add_between(set, float, ends, Freedom::Regrouping),
                    // The result will have no bound, and this is the quickest way to say so.
                    None if disturbed.is_some() => *set = Set::poison(Freedom::UnboundedRewrite),
                    None => self.add_anything(set, arg, Freedom::UnboundedRewrite),
                }
            }
            lanes
        };
        let operands = inst.args.iter().map(regrouped).collect_vec();
        let mut results =
            self.as_written(inst, ty, &operands.iter().map(|lanes| &lanes[..]).collect_vec());
        for (lane, result) in results.iter_mut().enumerate() {
            self.add_with_fewer_roundings(inst, ty, lane, result);
        }
        results
    }

    /// Vulkan, "Evaluation of Expressions": a rewrite may have "a different number of rounding steps".
    fn add_with_fewer_roundings(&self, inst: &Inst, ty: Type, lane: usize, result: &mut Set) {
        let ends = || self.enclosure(inst.args[0], lane).ends();
        let may_be_unrounded = || !self.scope.is_opaque(inst.args[0]);
        let may_underflow =
            || ends().is_some_and(|[low, high]| low < high && low <= 0.0 && 0.0 <= high);
        match (inst.op, ty.format()) {
            // Over the reals `pow(n, n)` is whole, so its rounding may vanish.
            (op, Some(float)) if rounds_to_whole(op) => {
                if let Some(ends) = ends().filter(|[low, high]| low.ceil() <= *high) {
                    add_between(result, float, ends, Freedom::Regrouping);
                }
            }
            // An operand that is not rounded does not underflow, and so can have a lower exponent.
            (Op::ToInt(ToIntOp::FrexpExponent), _) if may_be_unrounded() && may_underflow() => {
                result.add_any(ty.scalar, Freedom::UnboundedRewrite.into());
            }
            // Its fraction has more digits, and may round up to 1.
            (Op::Math(MathOp::Frexp), Some(float)) if may_be_unrounded() => {
                for one in [float.one(), float.one() | float.sign_bit()] {
                    if let Some(taken) = result.find(one - 1) {
                        result.add(Member::point(one, taken | Freedom::Regrouping));
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether its set is what an operation such as a minimum makes of every arrangement of its operands. That can
    /// have a bound on one side, which an enclosure cannot.
    fn has_regrouped_operands(&self, id: ValueId) -> bool {
        let inst = self.program.inst(id).filter(|inst| !has_identities(inst.op));
        inst.zip(self.scope.rules_of(id))
            .is_some_and(|(inst, rules)| self.scope.is_regrouped(inst, &rules))
    }

    /// Adds any bits as a result of `id`, which some flag on the way may turn into poison.
    pub(super) fn add_anything(&self, set: &mut Set, id: ValueId, freedom: Freedom) {
        match self.scope.excludes_specials(id) {
            true => set.add_poison(freedom.into()),
            false => set.add_any(self.program.type_of(id).scalar, freedom.into()),
        }
    }
}

/// What is worth following of a value beside its enclosure, which covers its roundings, flushes and rewrites.
pub(super) fn beside_enclosure(set: &Set) -> Set {
    let covered = Freedom::FAST_MATH
        | Freedom::Accuracy
        | Freedom::OptionalFlush
        | Freedom::EarlyTininess
        | Freedom::InsignificantZeroSign;
    set.retaining(|why| why.is_disjoint(covered) || is_disputed(why))
}

/// Vulkan, "Precision of Individual Operations", lets the formula be rearranged like any other expression.
fn expanded(op: FormulaOp, operands: &[Enclosure]) -> Enclosure {
    let step = |op, operands: &[&Enclosure]| match (op, operands) {
        (MathOp::FAdd, &[&a, &b]) => a + b,
        (MathOp::FSub, &[&a, &b]) => a + -b,
        (MathOp::FMul, &[&a, &b]) => a * b,
        (MathOp::FDiv, &[&a, &b]) => a * b.reciprocal(),
        // A root or a clamp is no further from 1 than its operand.
        _ => *operands[0],
    };
    formula::expand(op, operands, step, |value| Enclosure::between([value; 2]))
}

const fn rounds_to_whole(op: Op) -> bool {
    use MathOp::*;
    matches!(op, Op::Math(Floor | Ceil | FTrunc | Round | RoundEven | Rint | NearbyInt))
}

fn approximation(op: Op, rules: &OpRules) -> f64 {
    if is_approximate(op, rules) { APPROXIMATION } else { 0.0 }
}

/// For an operand that has one of these values.
fn opaque(set: &Set, scalar: Scalar) -> Enclosure {
    // A gross error spreads to the users on its own, as a disputed result.
    let set = set.retaining(|why| !why.contains(Freedom::GrossApproximation));
    let ends = match scalar {
        _ if set.poison.is_some_and(|why| !why.contains(Freedom::GrossApproximation)) => None,
        Scalar::Float(float) => bounds(&set, float),
        Scalar::Int(_) => {
            let halves = set.examined().flat_map(|member| member.halves(scalar));
            let ends = halves.flat_map(|half| [half.first, half.last]);
            ends.map(|bits| scalar.signed(bits) as f64).minmax().into_option().map(Into::into)
        }
    };
    ends.map_or(Enclosure::UNBOUNDED, Enclosure::between)
}
