//! Each operation by MPFR.

use std::cmp::Ordering;

use canonball_ir::{Float, MathOp, Op, Relations, Rounding, Scalar, ToIntOp};
use rug::{
    Float as Big,
    float::{Round, Special},
    ops::AssignRound,
};

use super::Question;

/// Holds any operand, and over twice as much as any result.
const PRECISION: u32 = 128;

const fn mode(rounding: Rounding) -> Round {
    [Round::Nearest, Round::Zero, Round::Up, Round::Down][rounding as usize]
}

/// Rounded so that rounding it again gives what one rounding would: in the same direction, or for
/// ties to an odd last bit.
fn computed<T>(rounding: Rounding, expression: impl Fn() -> T) -> Big
where
    Big: AssignRound<T, Round = Round, Ordering = Ordering>,
{
    let (mut value, error) = Big::with_val_round(PRECISION, expression(), mode(rounding));
    if rounding == Rounding::Nearest && error != Ordering::Equal {
        value.set_prec(PRECISION + 2);
        if error == Ordering::Less { value.next_up() } else { value.next_down() }
    }
    value
}

fn whole(value: Big, rounding: Rounding) -> Big {
    [Big::round_even, Big::trunc, Big::ceil, Big::floor][rounding as usize](value)
}

fn encoded(value: Big, float: Float, rounding: Rounding) -> Option<u64> {
    let Some(exponent) = value.get_exp() else {
        return (!value.is_nan()).then(|| float.nearest(value.to_f64()));
    };
    let unit = (exponent - 1).max(1 - float.bias()) - float.mantissa_width() as i32;
    let rounded = whole(value >> unit, rounding) << unit;
    let inward = [
        Rounding::TowardZero,
        if rounded.is_sign_negative() { Rounding::Up } else { Rounding::Down },
    ];
    let bits = float.nearest(rounded.to_f64());
    Some(bits - u64::from(float.magnitude(bits) == float.infinity() && inward.contains(&rounding)))
}

fn truncated_remainder(x: &Big, y: &Big) -> Big {
    Big::with_val(PRECISION, x % y)
}

pub(super) fn answer(question: Question, operands: [u64; 3]) -> Option<u64> {
    use MathOp::*;
    let Question { op, from, to, rounding, .. } = question;
    let [x, y, z] = operands.map(|bits| match from {
        Scalar::Float(float) => Big::with_val(PRECISION, float.to_f64(bits)),
        _ if op == Op::Math(SiToFp) => Big::with_val(PRECISION, from.signed(bits)),
        Scalar::Int(_) => Big::with_val(PRECISION, bits),
    });
    let number = |value: f64| Big::with_val(PRECISION, value);
    let Op::Math(op) = op else { return integer(question, x, &y) };
    let value = match op {
        FAdd => computed(rounding, || &x + &y),
        FSub => computed(rounding, || &x - &y),
        FMul => computed(rounding, || &x * &y),
        FDiv => computed(rounding, || &x / &y),
        Fma => computed(rounding, || x.mul_add_ref(&y, &z)),
        Sqrt => computed(rounding, || x.sqrt_ref()),
        Rcp => computed(rounding, || x.recip_ref()),
        FRem => truncated_remainder(&x, &y),
        FMod => match truncated_remainder(&x, &y) {
            rest if rest.is_zero() || x.is_sign_negative() == y.is_sign_negative() => rest,
            rest => computed(rounding, || &rest + &y),
        },
        Remainder => x.remainder(&y),
        Floor => x.floor(),
        Ceil => x.ceil(),
        FTrunc => x.trunc(),
        Round => x.round(),
        RoundEven => x.round_even(),
        Fract => {
            let floor = x.clone().floor();
            computed(rounding, || &x - &floor)
        }
        Ldexp => x << (operands[1] as i32).clamp(-9999, 9999),
        Frexp => x.clone() >> x.get_exp().unwrap_or(0),
        Minimum | Maximum if x.is_nan() || y.is_nan() => return None,
        Minimum | MinimumNum => x.min(&y),
        Maximum | MaximumNum => x.max(&y),
        Sign | Saturate if x.is_nan() => number(0.0),
        Sign if x.is_zero() => x,
        Sign => x.signum(),
        Saturate => x.max(&number(0.0)).min(&number(1.0)),
        Quantize if x.get_exp().is_some_and(|exponent| exponent < -13) => {
            Big::with_val(PRECISION, Special::Zero).copysign(&x)
        }
        Quantize => number(Float::Half.to_f64(encoded(x, Float::Half, rounding)?)),
        _ => x,
    };
    encoded(value, to.format()?, rounding)
}

fn integer(Question { op, to, rounding, .. }: Question, x: Big, y: &Big) -> Option<u64> {
    let value = match op {
        Op::FCmp(holds) => {
            let relation = match x.partial_cmp(y) {
                Some(order) => [Relations::LESS, Relations::EQUAL, Relations::GREATER]
                    [(order as i8 + 1) as usize],
                None => Relations::UNORDERED,
            };
            holds.contains(relation).into()
        }
        Op::ToInt(ToIntOp::FrexpExponent) => {
            x.is_finite().then(|| x.get_exp().unwrap_or(0))?.into()
        }
        // Taking out whole multiples of 16 y leaves the low bits of the quotient as they are.
        Op::ToInt(ToIntOp::RemQuo) => {
            let quotient = (truncated_remainder(&x, &(y.clone() << 4)) / y).round_even();
            quotient.is_finite().then(|| quotient.to_f64() as i128 % 8)?
        }
        _ => {
            let least =
                if op == Op::ToInt(ToIntOp::FpToSi) { -i128::from(to.sign_bit()) } else { 0 };
            (whole(x, rounding).to_f64() as i128).clamp(least, least + i128::from(to.mask()))
        }
    };
    Some(value as u64 & to.mask())
}
