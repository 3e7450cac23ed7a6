//! The results of the rounding operations on one combination of readings.

use canonball_ir::{Classes, Float, MathOp};

use super::{
    pipeline::{Operation, Reading},
    set::{Member, Set},
};
use crate::{
    Freedom, Freedoms,
    contract::Accuracy,
    real::{Real, Rounding},
};

impl Operation {
    pub(super) fn math(&self, op: MathOp, operands: &[Reading], taken: Freedoms, raw: &mut Set) {
        let exact: fn([Real; 3]) -> Real = match op {
            MathOp::FAdd => |[a, b, _]| a.add(b),
            MathOp::FSub => |[a, b, _]| a.add(b.negated()),
            MathOp::FMul => |[a, b, _]| a.mul(b),
            MathOp::FDiv => |[a, b, _]| a.div(b),
            MathOp::Fma => |[a, b, c]| a.mul(b).add(c),
            MathOp::Canonicalize | MathOp::FpExt | MathOp::FpTrunc => |[a, ..]| a,
            MathOp::MinNum => return self.min_max(operands, i64::min, taken, raw),
            MathOp::MaxNum => return self.min_max(operands, i64::max, taken, raw),
        };

        // Within one class and sign each of these is monotonic in every operand, so the ends of
        // the operands give the ends of the result, and a NaN comes from all corners or none.
        let (mut nearest, mut tolerated) = (Hull::new(self.to), Hull::new(self.to));
        let varying = operands.iter().rev().fold(0, |mask, operand| {
            mask << 1 | usize::from(operand.bits.first != operand.bits.last)
        });
        for corner in (0..=varying).filter(|corner| corner & !varying == 0) {
            let value = exact(std::array::from_fn(|n| {
                operands.get(n).map_or(Real::Nan, |Reading { bits, .. }| {
                    Real::decode(self.from, [bits.first, bits.last][corner >> n & 1])
                })
            }));
            let Some(rounded) = value.round(self.to, Rounding::Nearest) else {
                return self.add_nans(operands, taken, raw);
            };
            nearest.extend([rounded]);
            tolerated.extend([rounded]);
            match self.rules.accuracy {
                Accuracy::Nearest => {}
                Accuracy::NearestOrTowardZero => {
                    tolerated.extend(value.round(self.to, Rounding::TowardZero));
                }
                Accuracy::HalfUlps(bound) => {
                    tolerated.extend(value.within(self.to, bound).into_iter().flatten());
                }
            }
            if value.is_tiny(self.to) && !self.to.is_subnormal(rounded) {
                for (zero, more) in self.rules.result.zeros(self.to, rounded & self.to.sign_bit()) {
                    raw.add(Member::point(zero, taken | more | Freedom::EarlyTininess));
                }
            }
        }
        nearest.add_to(raw, taken);
        tolerated.add_to(raw, taken | Freedom::Accuracy);
    }

    fn min_max(
        &self,
        operands: &[Reading],
        pick: fn(i64, i64) -> i64,
        taken: Freedoms,
        raw: &mut Set,
    ) {
        let (a, b, rule) = (&operands[0], &operands[1], self.rules.min_max);
        if a.is(Classes::NAN) && b.is(Classes::NAN) {
            return self.add_nans(operands, taken, raw);
        }
        if a.is(Classes::NAN) || b.is(Classes::NAN) {
            let (nan, number) = if a.is(Classes::NAN) { (a, b) } else { (b, a) };
            raw.add(number.bits.using(taken));
            if nan.is(Classes::SIGNALLING_NAN) {
                self.add_nans(operands, taken | rule.nan_for_signalling, raw);
            }
            return;
        }

        let mut hull = Hull::new(self.to);
        for x in [a.bits.first, a.bits.last] {
            for y in [b.bits.first, b.bits.last] {
                hull.include(pick(rank(self.to, x), rank(self.to, y)));
            }
        }
        hull.add_to(raw, taken);
        if a.is(Classes::ZERO) && b.is(Classes::ZERO) {
            if a.class != b.class || rule.any_zero {
                let zeros = [0, self.to.sign_bit()];
                zeros
                    .into_iter()
                    .for_each(|z| raw.add(Member::point(z, taken | rule.unordered_zeros)));
            }
            for unflushed in [a.unflushed, b.unflushed].into_iter().flatten() {
                raw.add(unflushed.using(taken | Freedom::UnflushedMinMax));
            }
        }
    }

    /// The reference is the first NaN operand quieted, or else the preferred NaN.
    pub(super) fn add_nans(&self, operands: &[Reading], taken: Freedoms, raw: &mut Set) {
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

/// Orders the numbers by value, with -0 just below +0.
const fn rank(float: Float, bits: u64) -> i64 {
    let magnitude = float.magnitude(bits) as i64;
    if float.is_negative(bits) { !magnitude } else { magnitude }
}

/// Every number between the least and the greatest that it was shown.
struct Hull {
    float: Float,
    low: i64,
    high: i64,
}

impl Hull {
    const fn new(float: Float) -> Self {
        Self { float, low: i64::MAX, high: i64::MIN }
    }

    fn include(&mut self, rank: i64) {
        (self.low, self.high) = (self.low.min(rank), self.high.max(rank));
    }

    fn extend(&mut self, numbers: impl IntoIterator<Item = u64>) {
        numbers.into_iter().for_each(|bits| self.include(rank(self.float, bits)));
    }

    fn add_to(&self, set: &mut Set, freedoms: Freedoms) {
        if self.high >= 0 {
            set.add(Member::range(self.low.max(0) as u64, self.high as u64, freedoms));
        }
        if self.low < 0 {
            let negative = |rank: i64| !rank as u64 | self.float.sign_bit();
            set.add(Member::range(negative(self.high.min(-1)), negative(self.low), freedoms));
        }
    }
}
