//! The three instructions around a division's Newton steps. The guides' pseudocode for them does not
//! divide correctly, so these follow what was measured on gfx1100 and gfx1201 (rocjitsu, `division.h`).

use canonball_ir::Float;
use canonball_oracle::Real;

use crate::alu::Alu;

/// The stored exponent, which is 0 for a subnormal.
const fn exponent(float: Float, bits: u64) -> i32 {
    (float.magnitude(bits) >> float.mantissa_width()) as i32
}

/// The power of two that operands are scaled by, and the gap between exponents that calls for it.
const fn limits(float: Float) -> (i64, i32) {
    match float {
        Float::Half | Float::Single | Float::BFloat => (64, 96),
        Float::Double => (128, 768),
    }
}

/// Moves `value`, which is one of the other two, away from the ends of the range. Also says whether the
/// quotient must be scaled back.
pub(crate) fn scale(alu: &mut Alu, float: Float, operands: [u64; 3]) -> (Option<u64>, bool) {
    let [value, denominator, numerator] = operands.map(|bits| alu.input(float, bits));
    let [below, above] = [denominator, numerator].map(|bits| exponent(float, bits));
    let (power, gap) = limits(float);
    let (is_huge, is_tiny) = (above - below >= gap, below - above >= gap);
    let reciprocal_is_tiny = below >= 2 * float.bias() - 1;
    // The powers for the denominator and for the numerator.
    let powers = match () {
        () if is_huge => [power, 0],
        () if below == 0 => [power; 2],
        () if reciprocal_is_tiny => [-power, if is_tiny { 0 } else { -power }],
        () if is_tiny => [0, power],
        () if above <= float.mantissa_width() as i32 + 1 => [power; 2],
        () => [0; 2],
    };
    let scaled = match powers[usize::from(value != denominator)] {
        _ if float.magnitude(denominator) == 0 || float.magnitude(numerator) == 0 => None,
        0 => (!float.is_nan(value)).then(|| alu.output(float, value)),
        power => alu.rounded(float, Real::decode(float, value).scaled(power)),
    };
    (scaled, powers[0] != powers[1])
}

/// The last step. It never flushes an operand, and scales before its one rounding.
pub(crate) fn fmas(alu: &mut Alu, float: Float, operands: [u64; 3], scales: bool) -> Option<u64> {
    let [a, b, c] = operands.map(|bits| Real::decode(float, bits));
    let direction = if exponent(float, operands[2]) > float.bias() { 1 } else { -1 };
    let power = if scales { direction * limits(float).0 } else { 0 };
    alu.rounded(float, (a * b).add(c, alu.mode.rounding(float)).scaled(power))
}

/// Gives the `quotient` its sign, and replaces it where the operands are special.
pub(crate) fn fixup(
    alu: &mut Alu,
    float: Float,
    [quotient, denominator, numerator]: [u64; 3],
) -> Option<u64> {
    let [below, above] = [denominator, numerator].map(|bits| alu.input(float, bits));
    let sign = (below ^ above) & float.sign_bit();
    let is_ordinary = |bits| (1..float.infinity()).contains(&float.magnitude(bits));
    if !is_ordinary(below) || !is_ordinary(above) {
        let special = float.to_f64(above) / float.to_f64(below);
        return (!special.is_nan()).then(|| float.nearest(special));
    }
    let mut beyond =
        |power| alu.rounded(float, Real::decode(float, sign | float.one()).scaled(power));
    let range = float.bias() + float.mantissa_width() as i32;
    if float != Float::Half && exponent(float, below) - exponent(float, above) > range {
        beyond(-4096)
    } else if float.magnitude(quotient) >= float.infinity() {
        beyond(4096)
    } else {
        Some(sign | float.magnitude(quotient))
    }
}
