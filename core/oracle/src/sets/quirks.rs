//! The further results that a contract's quirks allow.

use canonball_ir::{Float, MathOp, Rounding, elementary};

use super::{
    hull::Hull,
    math::corners,
    pipeline::{ClassRange, Operation},
    set::{Member, Set},
};
use crate::{
    Freedom, Freedoms,
    contract::{Accuracy, Quirk},
    elementary::Point,
    real::{Direction, Real},
};

impl Operation {
    /// For the `exact` result of one corner. Each condition here holds for an end of a class and
    /// sign if it holds anywhere in it.
    pub(super) fn add_quirks(
        &self,
        op: MathOp,
        operands: [u64; 3],
        exact: Real,
        taken: Freedoms,
        raw: &mut Set,
    ) {
        let (float, x) = (self.from, operands[0]);
        let has = |quirk| self.rules.quirks.contains(quirk);
        let mut add = |magnitudes: &[u64], freedom: Freedom| {
            for &magnitude in magnitudes {
                raw.add(Member::point(magnitude, taken | freedom));
                raw.add(Member::point(magnitude | self.to.sign_bit(), taken | freedom));
            }
        };
        match op {
            MathOp::Sign if float.is_nan(x) && has(Quirk::OpenSignOfNan) => {
                add(&[0, float.one()], Freedom::SignOfNan);
            }
            MathOp::Sign if float.is_nan(x) => add(&[0], Freedom::UnstatedZeroSign),
            MathOp::Quantize if Real::decode(float, x).is_tiny(Float::Half) => {
                add(&[0], Freedom::UnstatedZeroSign);
                // The text can be read to test the result, and not the operand, for being too small.
                let above =
                    Real::decode(float, float.magnitude(x)).round(Float::Half, Rounding::Up);
                if above == Some(Float::Half.min_normal()) {
                    let least = Float::Half.convert(Float::Half.min_normal(), float);
                    raw.add(Member::point(least | x & float.sign_bit(), taken | Freedom::Accuracy));
                }
            }
            MathOp::Fract
                if has(Quirk::FractBelowOne)
                    && [0, float.infinity()].contains(&(x ^ float.sign_bit())) =>
            {
                add(&[0], Freedom::FractOfZero);
            }
            // V_FMA_DX9_ZERO_F32 gives the addend as it is, and LLVM takes it to be added to +0.
            MathOp::FmaLegacy if exact.is_zero() && operands[2] == float.sign_bit() => {
                add(&[0], Freedom::UnstatedZeroSign);
            }
            // IEEE 754, 7.5: a tiny result that is exact signals no underflow.
            MathOp::Ldexp
                if has(Quirk::AbruptUnderflow) && exact.is_tiny(float) && !exact.fits(float) =>
            {
                raw.add(Member::point(x & float.sign_bit(), taken | Freedom::AbruptUnderflow));
            }
            MathOp::Ldexp if has(Quirk::NarrowExponent) => {
                let (power, bias) = (self.site.last.signed(operands[1]), i64::from(float.bias()));
                if power < 1 - bias {
                    add(&[0], Freedom::OutsideDomain);
                }
                let size = exact.with_sign(false).round(float, Rounding::Up);
                if power > bias + 1 || size == Some(float.infinity()) {
                    raw.add_poison(taken | Freedom::OutsideDomain);
                }
            }
            _ if has(Quirk::OpenZeroSign) && exact.is_zero() && x != 0 && !float.is_nan(x) => {
                add(&[0], Freedom::UnstatedZeroSign);
            }
            _ => {}
        }
        if self.rules.accuracy == Accuracy::OfAnyRemainder {
            self.add_any_remainder(op, operands, taken, raw);
        }
        if let Some(why) = self.outside_domain(op, operands) {
            raw.add_poison(taken | why);
        }
    }

    /// SPIR-V, OpFRem and OpFMod: a result that is not zero has the sign of the dividend, or of the divisor.
    fn add_any_remainder(&self, op: MathOp, [x, y, _]: [u64; 3], taken: Freedoms, raw: &mut Set) {
        let (float, taken) = (self.from, taken | Freedom::NoAccuracy);
        let [dividend, divisor] = [x, y].map(|bits| float.magnitude(bits));
        if dividend.max(divisor) >= float.infinity() || divisor == 0 {
            return raw.add_poison(taken);
        }
        let sign = if op == MathOp::FRem { x } else { y } & float.sign_bit();
        raw.add(Member::range(sign, sign | divisor, taken));
        raw.add(Member::point(sign ^ float.sign_bit(), taken));
    }

    fn outside_domain(&self, op: MathOp, operands @ [x, y, _]: [u64; 3]) -> Option<Freedom> {
        let (float, quirks) = (self.from, self.rules.quirks);
        if matches!(op, elementary!()) && quirks.contains(Quirk::UndefinedMath) {
            // GLSL.std.450, "Log" and "Pow", and the formulas that the others inherit their accuracy from.
            let point = Point::new(op, self.site, operands);
            let needs_positive = matches!(op, MathOp::Log | MathOp::Log2 | MathOp::Pow);
            let is_finite = point.x.is_finite() && point.y.is_finite();
            return match point.shader_error(float) {
                _ if needs_positive && point.x <= 0.0 || !is_finite => Some(Freedom::OutsideDomain),
                error => error.is_none().then_some(Freedom::NoAccuracy),
            };
        }
        if matches!(op, MathOp::Sqrt | MathOp::Rsqrt) && quirks.contains(Quirk::UndefinedMath) {
            return match float.magnitude(x) {
                0 => Some(Freedom::UndefinedMath),
                _ if float.is_negative(x) || float.is_nan(x) => Some(Freedom::OutsideDomain),
                magnitude => (magnitude == float.infinity()).then_some(Freedom::UndefinedMath),
            };
        }
        if !quirks.contains(Quirk::NarrowDivisor) {
            return None;
        }
        // Double is owed no more than float's range.
        let most = 2f64.powi(float.bias().min(Float::Single.bias()) - 1);
        let [dividend, divisor] = [x, y].map(|bits| float.to_f64(bits).abs());
        let is_remainder = op != MathOp::FDiv;
        // The formula of a remainder has a quotient and a product, and either may overflow.
        let formula_holds = dividend / divisor < most && dividend < most;
        match divisor {
            _ if is_remainder && !formula_holds => Some(Freedom::OutsideDomain),
            0.0 if quirks.contains(Quirk::UndefinedMath) => Some(Freedom::UndefinedMath),
            _ => (divisor < 1.0 / most || divisor > most).then_some(Freedom::OutsideDomain),
        }
    }

    pub(super) fn add_open_ties(&self, operands: &[ClassRange], taken: Freedoms, raw: &mut Set) {
        if !self.rules.quirks.contains(Quirk::OpenTies) {
            return;
        }
        let mut hull = Hull::new(self.to);
        for [x, ..] in corners(operands) {
            let whole = Real::decode(self.from, x).integral(Direction::TiesTowardZero);
            hull.extend(whole.round(self.to, Rounding::Nearest));
            if whole.is_zero() && x != 0 {
                raw.add(Member::point(
                    0,
                    taken | Freedom::TieDirection | Freedom::UnstatedZeroSign,
                ));
            }
        }
        hull.add_to(raw, taken | Freedom::TieDirection);
    }
}
