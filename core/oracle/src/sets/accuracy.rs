//! How far from its exact result each kind of accuracy lets an operation be.

use std::cmp;

use canonball_ir::{MathOp, Rounding, elementary};
use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use super::{hull::rank, pipeline::Operation};
use crate::{
    arithmetic,
    contract::{Accuracy, Flushing},
    elementary::Point,
    real::Real,
};

impl Operation {
    /// The least and the greatest result that the accuracy allows in place of `value`.
    pub(super) fn tolerated(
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
}
