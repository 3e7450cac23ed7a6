//! The results of the rounding operations on one combination of operand ranges.

use std::cmp;

use canonball_ir::{Classes, MathOp, Monotonicity, Rounding, elementary};
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use super::{
    hull::{Hull, rank},
    pipeline::{ClassRange, Operation},
    set::{Member, Set},
};
use crate::{
    Freedom, Freedoms, arithmetic,
    contract::{Accuracy, Flushing},
    elementary::Point,
    real::Real,
};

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

    /// The least and the greatest result that the accuracy allows in place of `value`.
    fn tolerated(
        &self,
        op: MathOp,
        operands: [u64; 3],
        value: Real,
        is_range: bool,
    ) -> Option<[u64; 2]> {
        let (to, x) = (self.to, Real::decode(self.from, operands[0]));
        let neighbours = |[low, high]: [Real; 2]| {
            Some([low.round(to, Rounding::Down)?, high.round(to, Rounding::Up)?])
        };
        let point = || Point::new(op, self.site, operands);
        let half_the_digits = |value: Real| {
            let ends = value.within(to, 2 << to.mantissa_width().div_ceil(2))?;
            let zero = if value.is_negative() { to.sign_bit() } else { 0 };
            Some(
                ends.map(|end| if to.is_negative(end) == value.is_negative() { end } else { zero }),
            )
        };
        match self.rules.accuracy {
            Accuracy::OfShaderFunction => {
                let error = Real::of(point().shader_error(to)? * if is_range { 2.0 } else { 1.0 });
                neighbours(
                    [error.negated(), error].map(|error| value.add(error, Rounding::Nearest)),
                )
            }
            _ if matches!(op, elementary!()) && !is_range && point().is_special() => None,
            Accuracy::HalfTheDigits => half_the_digits(value),
            Accuracy::OfRepeatedProduct => {
                let [inner, outer] = point()
                    .repeated_product(to, self.rules.rounding)
                    .map(|size| half_the_digits(Real::of(size)));
                let sign = if value.is_negative() { to.sign_bit() } else { 0 };
                // A bound that underflows double is still above zero.
                Some([inner?[0].min(to.infinity() - 1) | sign, outer?[1].max(1) | sign])
            }
            Accuracy::Correct | Accuracy::OfAnyRemainder | Accuracy::OfFormula => None,
            Accuracy::OfUnfused { has_mode } => {
                self.as_far_as_unfused(operands, value, has_mode, is_range)
            }
            Accuracy::OrTowardZero => value.round(to, Rounding::TowardZero).map(|bits| [bits; 2]),
            Accuracy::Adjacent if op == MathOp::Quantize => {
                neighbours([Rounding::Down, Rounding::Up].map(|way| arithmetic::quantized(x, way)))
            }
            Accuracy::Adjacent => neighbours([value; 2]),
            // Just inside the end of a range, a unit may be twice as large as at the end.
            Accuracy::HalfUlps(bound) => value.within(to, bound << u32::from(is_range)),
            Accuracy::UlpsFromRounded(bound) => {
                let bound = bound << u32::from(is_range);
                let [low, high] = value.within(to, 2 * bound)?;
                let [below, above] = value.around_rounded(to, bound)?;
                let order = |&bits: &u64| to.to_f64(bits);
                let by_value = |a: &u64, b: &u64| order(a).total_cmp(&order(b));
                Some([cmp::min_by(low, below, by_value), cmp::max_by(high, above, by_value)])
            }
            // The quotient may be off by one, and by its own error, which the product scales to at
            // most 16 units of x; in double, to 16 of float's.
            Accuracy::OfRemainderFormula => {
                let drift = x.scaled(4 - i64::from(to.mantissa_width().min(23))).with_sign(false);
                let divisor = Real::decode(self.from, self.from.magnitude(operands[1]));
                let error = divisor.add(divisor.scaled(-6), Rounding::Up).add(drift, Rounding::Up);
                neighbours(
                    [error.negated(), error].map(|error| value.add(error, Rounding::Nearest)),
                )
            }
        }
    }

    /// Vulkan, "Inherited From": as far from the `exact` result, on either side, as the formula's steps can get.
    fn as_far_as_unfused(
        &self,
        operands: [u64; 3],
        exact: Real,
        has_mode: bool,
        is_range: bool,
    ) -> Option<[u64; 2]> {
        let to = self.to;
        let [a, b, c] = operands.map(|bits| Real::decode(to, bits));
        let plus = |a: Real, b| a.add(b, Rounding::Nearest);
        let ways = if has_mode { [self.rules.rounding; 2] } else { [Rounding::Down, Rounding::Up] };
        let rounded = |value: Real| {
            let flushes = value.is_tiny(to) && self.rules.result != Flushing::NEVER;
            let bits = ways.into_iter().filter_map(move |way| value.round(to, way));
            bits.chain(flushes.then_some(0)).map(move |bits| Real::decode(to, bits))
        };
        let size = |value: Real| value.with_sign(false);
        let errors: SmallVec<[Real; 9]> = match is_range {
            // Between the corners the roundings may fall worse than at them.
            true => {
                let units =
                    plus(size(a * b), size(exact)).scaled(1 - i64::from(to.mantissa_width()));
                smallvec![plus(units, Real::decode(to, to.min_normal()).scaled(1))]
            }
            false => (rounded(a * b).flat_map(|product| rounded(plus(product, c))))
                .map(|result| size(plus(result, exact.negated())))
                .collect(),
        };
        let ends = errors.into_iter().flat_map(|error| {
            [
                plus(exact, error.negated()).round(to, Rounding::Up),
                plus(exact, error).round(to, Rounding::Down),
            ]
        });
        let ends: Option<SmallVec<[u64; 18]>> = ends.collect();
        ends?.into_iter().minmax_by_key(|&bits| rank(to, bits)).into_option().map(Into::into)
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
