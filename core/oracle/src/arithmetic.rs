//! The reference result of each operation on single values, in software, for both tiers.

use canonball_ir::{Flags, Float, MathOp, Rounding, Scalar, ToIntOp, elementary};

use crate::{
    contract::{OpRules, OutOfRange, Quirk, Site},
    elementary::Point,
    real::{Direction, Real},
};

const ONE: Real = Real::integer(1);

/// The result before its last rounding. An operation with fewer operands ignores the rest.
pub(crate) fn exact(op: MathOp, site: Site, rules: &OpRules, operands: [u64; 3]) -> Real {
    use MathOp::*;
    let rounding = rules.rounding;
    let Scalar::Float(float) = site.from else {
        let is_signed = op == SiToFp;
        let value =
            if is_signed { site.from.signed(operands[0]).into() } else { operands[0].into() };
        return Real::integer(value);
    };
    let operand = |position: usize| Real::decode(float, operands[position]);
    let x = operand(0);
    match op {
        FAdd => x.add(operand(1), rounding),
        FSub => x.add(operand(1).negated(), rounding),
        FMulLegacy | FmaLegacy if x.is_zero() || operand(1).is_zero() => Real::integer(0)
            .add(if op == FmaLegacy { operand(2) } else { Real::integer(0) }, rounding),
        FMul | FMulLegacy => x * operand(1),
        FDiv => x.div(operand(1)),
        Rcp => ONE.div(x),
        Fma | FmaLegacy => (x * operand(1)).add(operand(2), rounding),
        Sqrt => x.sqrt(),
        // The root has over 60 bits, and no contract has this correctly rounded.
        Rsqrt => ONE.div(x.sqrt()),
        FRem => x.divide(operand(1), false).0,
        Remainder => x.divide(operand(1), true).0,
        FMod => match x.divide(operand(1), false).0 {
            rest if rest.is_zero() || x.is_negative() == operand(1).is_negative() => rest,
            rest => rest.add(operand(1), rounding),
        },
        Floor => x.integral(Rounding::Down),
        Ceil => x.integral(Rounding::Up),
        FTrunc => x.integral(Rounding::TowardZero),
        Round => x.integral(Direction::TiesAway),
        RoundEven => x.integral(Rounding::Nearest),
        Rint | NearbyInt => x.integral(rounding),
        Fract => fract(float, operands[0], rules),
        Ldexp => x.scaled(site.last.signed(operands[1])),
        Frexp => x.scaled(-x.exponent().unwrap_or(0)),
        Sign | Saturate if float.is_nan(operands[0]) => Real::integer(0),
        Sign if x.is_zero() => x,
        Sign => ONE.with_sign(x.is_negative()),
        Saturate if x.is_negative() => Real::integer(0),
        Saturate => Real::decode(float, operands[0].min(float.one())),
        Quantize => quantized(x, Rounding::Nearest),
        FDim if float.to_f64(operands[0]) <= float.to_f64(operands[1]) => Real::integer(0),
        FDim => x.add(operand(1).negated(), rounding),
        Step if float.to_f64(operands[1]) < float.to_f64(operands[0]) => Real::integer(0),
        Step => ONE,
        elementary!() => Point::new(op, site, operands).real(),
        Canonicalize | FpExt | FpTrunc | PackRtz => x,
        SiToFp | UiToFp => unreachable!("validation gives this operation an integer"),
        FMulAdd | FClamp | NClamp | FMed3 | MinNum | MaxNum | Minimum | Maximum | MinimumNum
        | MaximumNum | FMin | FMax => {
            unreachable!("{} picks an operand, or is made of other operations", op.row().name)
        }
    }
}

/// `None` for a NaN.
pub(crate) fn rounded(op: MathOp, site: Site, rules: &OpRules, operands: [u64; 3]) -> Option<u64> {
    exact(op, site, rules, operands).round(site.to.format()?, rules.rounding)
}

fn fract(float: Float, bits: u64, rules: &OpRules) -> Real {
    let keeps_specials = rules.quirks.contains(Quirk::FractBelowOne);
    let x = Real::decode(float, bits);
    let difference = x.add(x.integral(Rounding::Down).negated(), Rounding::Nearest);
    match x {
        _ if !keeps_specials && !rules.quirks.contains(Quirk::CappedFract) => difference,
        Real::Infinite { negative } if keeps_specials => Real::integer(0).with_sign(negative),
        _ if keeps_specials && x.is_zero() => x,
        _ if difference.round(float, Rounding::Up) == Some(float.one()) => {
            Real::decode(float, float.one() - 1)
        }
        _ => difference,
    }
}

/// SPIR-V, OpQuantizeToF16: what half cannot hold as a normal number becomes a zero or an infinity.
pub(crate) fn quantized(x: Real, rounding: Rounding) -> Real {
    const HALF: Float = Float::Half;
    match x.round(HALF, rounding) {
        None => x,
        _ if x.is_tiny(HALF) => Real::integer(0).with_sign(x.is_negative()),
        _ if x.exponent() > Some(HALF.bias() as i64 + 1) => {
            Real::Infinite { negative: x.is_negative() }
        }
        Some(half) => Real::decode(HALF, half),
    }
}

/// `None` if an operand is a NaN or too large, and the rules do not say what to give.
pub(crate) fn whole(op: ToIntOp, site: Site, rules: &OpRules, [a, b, _]: [u64; 3]) -> Option<u64> {
    let float = site.from.format().expect("validation gives this operation floats");
    let (x, mask) = (Real::decode(float, a), site.to.mask());
    let value = match op {
        ToIntOp::FpToSi | ToIntOp::FpToUi => {
            let least = if op == ToIntOp::FpToSi { -i128::from(site.to.sign_bit()) } else { 0 };
            let range = least..=least + i128::from(mask);
            match (x.to_integer(rules.rounding), rules.out_of_range) {
                (Some(value), _) if range.contains(&value) => Some(value),
                (Some(value), OutOfRange::Clamped { .. }) => Some(value.clamp(least, *range.end())),
                (None, OutOfRange::Clamped { nan }) => Some(nan.into()),
                _ => return None,
            }
        }
        ToIntOp::FrexpExponent => {
            // LangRef, "llvm.frexp", does not say what becomes of an exponent that its type cannot hold.
            let limit = i128::from(site.to.sign_bit());
            match x.exponent().map(i128::from) {
                Some(exponent) if !(-limit..limit).contains(&exponent) => return None,
                exponent => exponent,
            }
        }
        ToIntOp::RemQuo => {
            let y = Real::decode(float, b);
            let (rest, quotient) = x.divide(y, true);
            let low = i128::from(quotient % (1 << quotient_bits(rules)));
            let signed = if x.is_negative() == y.is_negative() { low } else { -low };
            rest.exponent().map(|_| signed)
        }
    };
    match value {
        None if rules.quirks.contains(Quirk::OpenExponent) => None,
        value => Some(value.unwrap_or(0) as u64 & mask),
    }
}

/// How many low bits of its quotient `remquo` must get right.
pub(crate) fn quotient_bits(rules: &OpRules) -> u8 {
    if rules.quirks.contains(Quirk::ShortQuotient) { 3 } else { 7 }
}

/// Whether `uitofp nneg` is given a negative number.
pub(crate) const fn breaks_nneg(site: Site, operand: u64) -> bool {
    site.flags.contains(Flags::NNEG) && operand >= site.from.sign_bit()
}

/// The maximum and the minimum that a clamp is made of.
pub(crate) const fn clamp_steps(op: MathOp) -> Option<[MathOp; 2]> {
    match op {
        MathOp::FClamp => Some([MathOp::FMax, MathOp::FMin]),
        MathOp::NClamp => Some([MathOp::MaxNum, MathOp::MinNum]),
        _ => None,
    }
}
