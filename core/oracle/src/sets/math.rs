//! The results of the rounding operations on one combination of operand ranges.

use canonball_ir::{Classes, MathOp, Monotonicity, elementary};
use itertools::Itertools;

use super::{
    hull::Hull,
    pipeline::{ClassRange, Operation},
    set::{Member, Set},
};
use crate::{Freedom, Freedoms, arithmetic};

/// An operation that is not monotonic is tried on each pattern of an operand with at most so many.
const MAX_ENUMERATED: u64 = 16;
/// So is any operation, if its operands have at most so many combinations. A cancellation then gives a few
/// points, and not all that lies between them.
const MAX_KEPT_APART: u64 = 8;

/// The number of patterns that it has beyond its first. All NaNs count as one.
fn spread(operand: &ClassRange) -> u64 {
    if operand.is(Classes::NAN) { 0 } else { operand.bits.last - operand.bits.first }
}

fn patterns(operands: &[ClassRange]) -> u64 {
    operands.iter().map(|operand| spread(operand).saturating_add(1)).fold(1, u64::saturating_mul)
}

/// Each combination of the operands' ends. Within one class and sign, these give the ends of a
/// monotonic operation's result, and either all of them give a NaN or none does.
pub(super) fn corners(operands: &[ClassRange]) -> impl Iterator<Item = [u64; 3]> {
    let varying = operands
        .iter()
        .rev()
        .fold(0, |mask, operand| mask << 1 | usize::from(operand.bits.first != operand.bits.last));
    (0..=varying).filter(move |corner| corner & !varying == 0).map(|corner| {
        std::array::from_fn(|n| {
            operands.get(n).map_or(0, |operand| operand.ends()[corner >> n & 1])
        })
    })
}

/// Calls `visit` with every operand narrowed to a single pattern, or to NaNs. False, with no call
/// made, if there are too many.
pub(super) fn each_point(operands: &[ClassRange], visit: &mut impl FnMut(&[ClassRange])) -> bool {
    if operands.iter().any(|operand| spread(operand) >= MAX_ENUMERATED) {
        return false;
    }
    let Some(open) = operands.iter().position(|operand| spread(operand) > 0) else {
        visit(operands);
        return true;
    };
    let mut narrowed = operands.to_vec();
    (operands[open].bits.first..=operands[open].bits.last).all(|bits| {
        narrowed[open].bits = operands[open].bits.map(|_| bits);
        each_point(&narrowed, visit)
    })
}

/// A NaN, which equals nothing, where the `quotient` is too near a whole number for its own rounding to be ignored.
fn whole_part(quotient: f64) -> f64 {
    let [below, above] = [1.0 - 1e-14, 1.0 + 1e-14].map(|factor| (quotient * factor).trunc());
    if below == above && below.is_finite() { below } else { f64::NAN }
}

impl Operation {
    pub(super) fn math(&self, op: MathOp, operands: &[ClassRange], taken: Freedoms, raw: &mut Set) {
        use Monotonicity::*;
        match op.row().monotonicity {
            _ if op == MathOp::UiToFp
                && arithmetic::breaks_nneg(self.site, operands[0].bits.first) =>
            {
                raw.add_poison(taken);
            }
            Min | MinOrNan => self.min_max(operands, i64::min, taken, raw),
            Max | MaxOrNan => self.min_max(operands, i64::max, taken, raw),
            Monotonic if patterns(operands) > MAX_KEPT_APART => {
                self.monotonic(op, operands, taken, raw)
            }
            _ if each_point(operands, &mut |points| self.monotonic(op, points, taken, raw)) => {}
            _ if self.is_monotonic_within(op, operands) => self.monotonic(op, operands, taken, raw),
            Monotonic | Irregular => raw.add_any(self.site.to, taken | Freedom::Widened),
        }
        // IEEE 754, 9.2.1: pow(1, y), pow(x, 0) and hypot(inf, y) ignore only a quiet NaN.
        if matches!(op, elementary!()) && operands.iter().any(|one| one.is(Classes::SIGNALLING_NAN))
        {
            self.add_nans(operands, taken | Freedom::NanChoice, raw);
        }
    }

    /// Whether all the corners lie on one monotonic stretch of an irregular operation.
    fn is_monotonic_within(&self, op: MathOp, operands: &[ClassRange]) -> bool {
        use MathOp::*;
        let is_point = |operand: &ClassRange| operand.bits.first == operand.bits.last;
        let stretch = |[x, y, _]: [u64; 3]| {
            let [x, y] = [x, y].map(|bits| self.from.to_f64(bits));
            match op {
                // pow(1, NaN) is 1.
                _ if operands.iter().any(|operand| operand.is(Classes::NAN)) => f64::NAN,
                Pow if x.is_sign_positive() => 0.0,
                Pow | PowI if is_point(&operands[1]) => 0.0,
                Log1p => f64::from(u8::from(x < -1.0)),
                Asin | Acos | Acosh | Atanh => {
                    f64::from(u8::from(x.abs() > 1.0) + u8::from(x.abs() >= 1.0))
                }
                Sin | Cos | Tan => whole_part(x / std::f64::consts::FRAC_PI_2),
                Fract => whole_part(x),
                Frexp => libm::frexp(x).1.into(),
                FRem | FMod => whole_part(x / y),
                Remainder => whole_part(2.0 * x / y),
                _ => f64::NAN,
            }
        };
        corners(operands).map(stretch).tuple_windows().all(|(a, b)| a == b)
    }

    fn monotonic(&self, op: MathOp, operands: &[ClassRange], taken: Freedoms, raw: &mut Set) {
        let (to, mut reference, mut tolerated) = (self.to, Hull::new(self.to), Hull::new(self.to));
        let is_range = operands.iter().any(|operand| operand.bits.first != operand.bits.last);
        for corner in corners(operands) {
            let value = arithmetic::exact(op, self.site, &self.rules, corner);
            self.add_quirks(op, corner, value, taken, raw);
            let Some(rounded) = value.round(to, self.rules.rounding) else {
                return self.add_nans(operands, taken, raw);
            };
            reference.extend([rounded]);
            tolerated.extend([rounded]);
            let ends = self.tolerated(op, corner, value, is_range).into_iter().flatten();
            match op {
                // What lies between two halves is no half.
                MathOp::Quantize if operands[0].bits.first == operands[0].bits.last => {
                    ends.for_each(|bits| raw.add(Member::point(bits, taken | Freedom::Accuracy)));
                }
                _ => tolerated.extend(ends),
            }
            if value.is_tiny(to) && !to.is_subnormal(rounded) {
                for (zero, more) in self.rules.result.zeros(to, rounded & to.sign_bit()) {
                    raw.add(Member::point(zero, taken | more | Freedom::EarlyTininess));
                }
            }
        }
        reference.add_to(raw, taken);
        tolerated.add_to(raw, taken | Freedom::Accuracy);
        self.add_open_ties(operands, taken, raw);
    }

    /// The reference is the first NaN operand quieted, or else the preferred NaN.
    pub(super) fn add_nans(&self, operands: &[ClassRange], taken: Freedoms, raw: &mut Set) {
        let Some(rule) = self.rules.nan else { return };
        let (from, to) = (self.from, self.to);
        let moved = (operands.iter().filter(|operand| operand.is(Classes::NAN)))
            .map(|nan| Member { freedoms: taken, ..nan.bits.map(|bits| from.move_nan(bits, to)) });
        let quieted = moved.clone().map(|nan| nan.map(|bits| bits | to.quiet_bit()));
        let preferred = Member::point(to.preferred_nan(), taken);
        raw.add(quieted.clone().next().unwrap_or(preferred));

        // Narrowing can cut a signalling payload down to an infinity, which is no choice.
        let unchanged = moved
            .filter(|nan| rule.unchanged && to.is_nan(nan.last))
            .map(|nan| Member { first: nan.first + u64::from(!to.is_nan(nan.first)), ..nan });
        let any = [
            (rule.any_quiet, to.preferred_nan(), to.sign_bit() - 1),
            (rule.any_signalling, to.infinity() + 1, to.preferred_nan() - 1),
        ];
        let any =
            any.into_iter().filter(|range| range.0).map(|(_, a, b)| Member::range(a, b, taken));
        for nan in [preferred].into_iter().chain(quieted).chain(unchanged).chain(any) {
            for sign in [0, to.sign_bit()] {
                let signed = nan.map(|bits| to.magnitude(bits) | sign);
                raw.add(Member::range(signed.first, signed.last, taken | Freedom::NanChoice));
            }
        }
    }
}
