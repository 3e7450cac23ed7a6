//! The result of each floating-point instruction. `alu.rs` says how the sources are named.

use canonball_ir::{Float, Relations, Rounding};
use canonball_oracle::Real;

use crate::{
    alu::{Alu, flushed},
    division,
    instruction::{Extreme, FloatOp, Kind, NanRule, Part},
    readings::Doubt,
};

/// The guides give the estimates of a double this error, in units in the last place.
const DOUBLE_ESTIMATE_ERROR: u64 = 1 << 29;

impl Alu<'_> {
    /// The result, and the flag of `div_scale`. `vcc` is this lane's bit.
    pub(crate) fn compute(
        &mut self,
        op: FloatOp,
        part: &Part,
        given: [u64; 3],
        vcc: bool,
    ) -> (u64, bool) {
        use FloatOp::*;
        let [from, to] = [part.sources[0].kind, part.result];
        let float = from.format().or(to.format()).expect("it takes or gives a float");
        let ([a, b, c], mut flag) = (given, false);
        let mut result = match op {
            Add | Sub | Mul | Fma | MulLegacy | FmaLegacy | Mad | MadLegacy => {
                let operands = given.map(|bits| self.input(float, bits));
                self.arithmetic(op, float, operands)
            }
            Mix { is_fused } => self.mix(is_fused, part, given),
            Pick(..) | Median(_) => self.min_max(op, float, given),
            Floor => self.integral(float, a, f64::floor),
            Ceil => self.integral(float, a, f64::ceil),
            Trunc => self.integral(float, a, f64::trunc),
            RoundEven => self.integral(float, a, f64::round_ties_even),
            Fract => self.fract(float, a),
            Ldexp => {
                let power = part.sources[1].kind.value(b) as i64;
                let scaled = self.real(float, a).scaled(power);
                self.rounded(float, scaled)
            }
            // `frexp.h`. The guides pass a NaN through, and cards quiet it.
            FrexpMantissa if float.is_nan(a) => {
                Some(self.either(Doubt::NanQuieting, [a | float.quiet_bit(), a]))
            }
            FrexpMantissa => {
                let x = self.real(float, a);
                x.scaled(-x.exponent().unwrap_or(0)).round(float, Rounding::Nearest)
            }
            FrexpExponent => Some(self.real(float, a).exponent().unwrap_or(0) as u64),
            Rcp => self.estimate(float, a, f64::recip),
            Rsq => self.estimate(float, a, |x| x.sqrt().recip()),
            Sqrt => self.estimate(float, a, f64::sqrt),
            Exp2 => self.estimate(float, a, f64::exp2),
            Log2 => self.estimate(float, a, f64::log2),
            DivScale => {
                let scaled;
                (scaled, flag) = division::scale(self, float, given);
                scaled
            }
            DivFmas => division::fmas(self, float, given, vcc),
            DivFixup => division::fixup(self, float, given),
            Convert | ConvertTowardZero | ConvertToNearest => self.convert(op, from, to, a),
            // The guides copy each half. `conversion.h` has cards flush and quiet it.
            Pack => {
                let quiet = if float.is_nan(a) && self.quiets() { float.quiet_bit() } else { 0 };
                let treated = self.input(float, a) | quiet;
                Some(self.either(Doubt::Packing, [treated, a]))
            }
            // `comparison.h`: the operands are flushed first.
            Compare(holds) => {
                let [a, b] = [a, b].map(|bits| float.to_f64(self.input(float, bits)));
                Some(holds.intersects(relation(a.partial_cmp(&b))).into())
            }
            Class => Some((u64::from(float.classify(a).bits()) & b != 0).into()),
        };
        if let Some(to) = to.format() {
            let order = if op == DivFixup { [2, 1, 0] } else { [0, 1, 2] };
            let operands = order
                .into_iter()
                .filter_map(|at| Some((part.sources[at].kind.format()?, [a, b, c][at])));
            let mut bits = result.unwrap_or_else(|| self.nan(to, operands));
            bits = if part.scale == 0 { bits } else { self.scaled(to, bits, part.scale) };
            result = Some(if part.clamp { self.clamped(to, bits) } else { bits });
        }
        (result.unwrap_or(0), flag)
    }

    fn real(&mut self, float: Float, bits: u64) -> Real {
        Real::decode(float, self.input(float, bits))
    }

    fn arithmetic(&mut self, op: FloatOp, float: Float, [a, b, c]: [u64; 3]) -> Option<u64> {
        use FloatOp::*;
        let (wide, rounding) = (|bits| float.to_f64(bits), self.mode.rounding(float));
        let real = |bits| Real::decode(float, bits);
        let has_zero_factor = |a, b| float.magnitude(a) == 0 || float.magnitude(b) == 0;
        match op {
            Add => self.rounded_like(float, wide(a) + wide(b), || real(a).add(real(b), rounding)),
            Sub => self.arithmetic(Add, float, [a, b ^ float.sign_bit(), 0]),
            MulLegacy if has_zero_factor(a, b) => Some(0),
            // The guides give the addend as it is, and LLVM takes it to be added to +0.
            FmaLegacy if has_zero_factor(a, b) => {
                let sum = self.arithmetic(Add, float, [0, c, 0])?;
                Some(self.either(Doubt::ZeroSign, [sum, c]))
            }
            Mul | MulLegacy => self.rounded_like(float, wide(a) * wide(b), || real(a) * real(b)),
            // LLVM selects these only where subnormals are flushed, since they have none.
            Mad | MadLegacy => {
                let [a, b, c] = [a, b, c].map(|bits| flushed(float, bits));
                let product =
                    self.arithmetic(if op == Mad { Mul } else { MulLegacy }, float, [a, b, 0])?;
                let product = self.either(Doubt::Flush, [flushed(float, product), product]);
                self.arithmetic(Add, float, [product, c, 0]).map(|sum| flushed(float, sum))
            }
            _ => {
                let single = |bits| f32::from_bits(bits as u32);
                let nearest = match float {
                    Float::Single => single(a).mul_add(single(b), single(c)).into(),
                    Float::Half | Float::Double | Float::BFloat => {
                        wide(a).mul_add(wide(b), wide(c))
                    }
                };
                self.rounded_like(float, nearest, || (real(a) * real(b)).add(real(c), rounding))
            }
        }
    }

    /// No source says how these flush halves. llvm#219723 has a half result rounded twice, and other
    /// public code has it rounded once.
    fn mix(&mut self, is_fused: bool, part: &Part, given: [u64; 3]) -> Option<u64> {
        const HALF: Float = Float::Half;
        const SINGLE: Float = Float::Single;
        let doubt_flush = |alu: &mut Self, by_mode: u64, kept: u64| {
            let other = if is_fused { kept } else { flushed(HALF, kept) };
            let other = if by_mode == other { kept } else { other };
            alu.either(Doubt::Flush, [by_mode, other])
        };
        let operands = [0, 1, 2].map(|at| match part.sources[at].kind.format() {
            Some(HALF) => {
                let by_mode = self.input(HALF, given[at]);
                HALF.convert(doubt_flush(self, by_mode, given[at]), SINGLE)
            }
            _ => self.input(SINGLE, given[at]),
        });
        let op = if is_fused { FloatOp::Fma } else { FloatOp::Mad };
        let sum = self.arithmetic(op, SINGLE, operands)?;
        if part.result.format() == Some(SINGLE) {
            return Some(sum);
        }
        let ([a, b, c], twice) =
            (operands.map(|bits| Real::decode(SINGLE, bits)), Real::decode(SINGLE, sum));
        let rounding = self.conversion_rounding(SINGLE, HALF);
        let once = if is_fused { (a * b).add(c, rounding) } else { twice };
        let kept = self.either(
            Doubt::DoubleRounding,
            [twice.round(HALF, rounding)?, once.round(HALF, rounding)?],
        );
        let by_mode = self.output(HALF, kept);
        Some(doubt_flush(self, by_mode, kept))
    }

    /// `minmax.h`, and the guides' V_MIN_F32 and V_MED3_F32.
    fn min_max(&mut self, op: FloatOp, float: Float, given: [u64; 3]) -> Option<u64> {
        use Extreme::*;
        let (flushes, is_ieee) = (self.chip.min_max_flushes, self.quiets());
        let [a, b, c] = given.map(|bits| if flushes { self.input(float, bits) } else { bits });
        let is_signalling = |bits| float.is_nan(bits) && bits & float.quiet_bit() == 0;
        let rank = |bits| float.magnitude(bits) as i64 ^ -i64::from(float.is_negative(bits));
        let pick = |rule, extreme, a, b| match (float.is_nan(a), float.is_nan(b), rule) {
            (false, false, _) => {
                if (rank(a) < rank(b)) == (extreme == Min) {
                    a
                } else {
                    b
                }
            }
            (true, true, _) | (.., NanRule::Nan) => float.preferred_nan(),
            (.., NanRule::ByMode) if is_ieee && (is_signalling(a) || is_signalling(b)) => {
                float.preferred_nan()
            }
            (is_first_nan, ..) => {
                if is_first_nan {
                    b
                } else {
                    a
                }
            }
        };
        let picked = match op {
            FloatOp::Pick(rule, first, second) => {
                let inner = pick(rule, first, a, b);
                second.map_or(inner, |second| pick(rule, second, inner, c))
            }
            FloatOp::Median(rule) if [a, b, c].iter().any(|&bits| float.is_nan(bits)) => {
                pick(rule, Min, pick(rule, Min, a, b), c)
            }
            _ => {
                let mut sorted = [a, b, c];
                sorted.sort_unstable_by_key(|&bits| rank(bits));
                // The guides' comparisons take the two zeros to be equal, and cards do not.
                let has_both_zeros = sorted.contains(&0) && sorted.contains(&float.sign_bit());
                match has_both_zeros && !self.chip.is_measured && float.magnitude(sorted[1]) == 0 {
                    true => {
                        // Which zero the guides pick depends on the order of the operands.
                        let order = [a, b, c].iter().fold(self.opcode, |all, &bits| {
                            all << 2 | (rank(bits).clamp(-2, 1) + 2) as u64
                        });
                        self.reading.either(
                            Doubt::ZeroSign,
                            order << 32,
                            [sorted[1], sorted[1] ^ float.sign_bit()],
                        )
                    }
                    false => sorted[1],
                }
            }
        };
        // On gfx1201 only the operands are flushed. LLVM takes the result to be flushed too.
        let by_mode = if flushes { self.output(float, picked) } else { picked };
        (!float.is_nan(picked)).then(|| self.either(Doubt::Flush, [picked, by_mode]))
    }

    fn integral(&mut self, float: Float, bits: u64, round: fn(f64) -> f64) -> Option<u64> {
        let value = float.to_f64(self.input(float, bits));
        (!value.is_nan()).then(|| float.nearest(round(value)))
    }

    /// `fract.h`: it stays below 1, is +0 for a whole number, and is a NaN for an infinity.
    fn fract(&mut self, float: Float, bits: u64) -> Option<u64> {
        let x = self.real(float, bits);
        let difference = x.add(x.integral(Rounding::Down).negated(), Rounding::Nearest);
        Some(self.rounded(float, difference)?.min(float.one() - 1))
    }

    /// The guides' V_RCP, V_RSQ, V_SQRT, V_EXP and V_LOG: a float is always flushed, and is within one unit.
    fn estimate(&mut self, float: Float, bits: u64, function: fn(f64) -> f64) -> Option<u64> {
        let always = |bits| if float == Float::Single { flushed(float, bits) } else { bits };
        let operand = always(self.input(float, bits));
        let value = function(float.to_f64(operand));
        let mut result = Some(float.nearest(value)).filter(|_| !value.is_nan())?;
        if (1..float.infinity()).contains(&float.magnitude(operand)) {
            let (doubt, error) = match float {
                Float::Half | Float::Single | Float::BFloat => (Doubt::Estimate, 1),
                Float::Double => (Doubt::DoubleEstimate, DOUBLE_ESTIMATE_ERROR),
            };
            let size = float.magnitude(result);
            let sizes = [size, size.saturating_sub(error), (size + error).min(float.infinity())];
            let subject = operand ^ self.opcode.rotate_right(8);
            result = result & float.sign_bit() | sizes[self.reading.choose(doubt, subject, 3)];
        }
        Some(always(self.output(float, result)))
    }

    /// `conversion.h` has cards go by the destination's field. The guides do not say.
    fn conversion_rounding(&mut self, from: Float, to: Float) -> Rounding {
        match [to, from].map(|float| self.mode.rounding(float)) {
            [own, other] if own == other => own,
            both => both[self.reading.choose(Doubt::RoundingField, self.opcode, 2)],
        }
    }

    /// `conversion.h`: an integer result is truncated and saturates, and is 0 for a NaN.
    fn convert(&mut self, op: FloatOp, from: Kind, to: Kind, bits: u64) -> Option<u64> {
        match (from.format(), to.format()) {
            (Some(float), None) => Some(to.saturated((float.to_f64(bits) as i64).into()) as u64),
            (None, float) => {
                let value = from.value(bits);
                self.rounded_like(float?, value as i64 as f64, || Real::integer(value))
            }
            // No source says which field of MODE bfloat obeys, if any.
            (Some(from), Some(to)) if [from, to].contains(&Float::BFloat) => {
                let kept = Real::decode(from, bits).round(to, Rounding::Nearest)?;
                let flushes =
                    |float| self.mode.flushes_inputs(float) || self.mode.flushes_outputs(float);
                let may_flush = from.is_subnormal(bits) && Float::IEEE.into_iter().any(flushes);
                Some(self.either(
                    Doubt::Flush,
                    [kept, if may_flush { kept & to.sign_bit() } else { kept }],
                ))
            }
            (Some(from), Some(to)) => {
                let operand = self.input(from, bits);
                let exact = || Real::decode(from, operand);
                let rounding = match op {
                    FloatOp::ConvertTowardZero => Rounding::TowardZero,
                    FloatOp::ConvertToNearest => Rounding::Nearest,
                    _ if from < to => self.mode.rounding(to),
                    _ => self.conversion_rounding(from, to),
                };
                match rounding == self.mode.rounding(to) {
                    true => self.rounded_like(to, from.to_f64(operand), exact),
                    false => self.rounded_in(rounding, to, exact()),
                }
            }
        }
    }
}

pub(crate) const fn relation(order: Option<std::cmp::Ordering>) -> Relations {
    match order {
        Some(std::cmp::Ordering::Less) => Relations::LESS,
        Some(std::cmp::Ordering::Equal) => Relations::EQUAL,
        Some(std::cmp::Ordering::Greater) => Relations::GREATER,
        None => Relations::UNORDERED,
    }
}
