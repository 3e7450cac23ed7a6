//! The values at which floating-point behaviour changes.

use std::sync::LazyLock;

use canonball_ir::{Float, PerFormat, Scalar};
use fastrand::Rng;

pub const SPECIAL_COUNT: usize = 40;

/// The plainest first, each followed by its negation. An index means the same in every format.
pub fn special_floats(float: Float) -> [u64; SPECIAL_COUNT] {
    let (infinity, normal, one) = (float.infinity(), float.min_normal(), float.one());
    let magnitudes: [u64; SPECIAL_COUNT / 2] = [
        0,
        one,
        1,
        infinity,
        float.preferred_nan(),
        infinity | float.quiet_bit() >> 1,
        normal,
        infinity - 1,
        normal - 1,
        one + normal,
        one - normal,
        float.nearest(3.0),
        one + 1,
        one - 1,
        normal >> 1,
        float.preferred_nan() | float.quiet_bit() >> 1 | 1,
        infinity | 1,
        infinity - normal,
        // Half a unit in the last place of one, which makes ties.
        one - normal * u64::from(float.mantissa_width() + 1),
        float.nearest(0.1),
    ];
    std::array::from_fn(|n| magnitudes[n / 2] | if n % 2 == 1 { float.sign_bit() } else { 0 })
}

/// For an integer as wide as a float, that float's specials: they are also its masks.
pub fn specials(scalar: Scalar) -> &'static [u64] {
    static FLOATS: LazyLock<PerFormat<[u64; SPECIAL_COUNT]>> =
        LazyLock::new(|| Float::ALL.map(special_floats));
    static INTEGERS: LazyLock<[Vec<u64>; 64]> =
        LazyLock::new(|| std::array::from_fn(|less| special_integers(Scalar::Int(less as u8 + 1))));
    match scalar {
        Scalar::Float(float) => &FLOATS[float as usize],
        Scalar::Int(width) => &INTEGERS[usize::from(width) - 1],
    }
}

fn special_integers(scalar: Scalar) -> Vec<u64> {
    let (mask, floats) = (scalar.mask(), Float::ieee_binary(scalar.width()).map(special_floats));
    let integers = [0, 1, mask, mask >> 1, scalar.sign_bit(), u64::from(scalar.width() - 1)];
    integers.into_iter().map(|bits| bits & mask).chain(floats.into_iter().flatten()).collect()
}

/// A value that arithmetic on is likely to carry, round at a tie, underflow or overflow.
pub fn awkward(scalar: Scalar, random: &mut Rng) -> u64 {
    let bits = match (scalar, random.u8(..8)) {
        (_, 0) => random.u64(..),
        (Scalar::Float(float), 1) => near_a_whole_tie(float, random),
        (Scalar::Float(float), 2) => near_a_narrow_tie(float, random),
        (Scalar::Float(float), _) => patterned(float, random),
        (Scalar::Int(_), _) => awkward_integer(scalar, random),
    };
    bits & scalar.mask()
}

/// A mantissa of runs of ones and zeros, with an exponent near an end of the range or near one.
fn patterned(float: Float, random: &mut Rng) -> u64 {
    let (width, bias) = (float.mantissa_width(), float.bias() as u64);
    let mantissa = match random.u8(..6) {
        0 => 0,
        1 | 2 => u64::MAX,
        3 => 1 << random.u32(..width),
        4 => (u64::MAX << random.u32(..width)) ^ (u64::MAX << random.u32(..=width)),
        _ => random.u64(..),
    };
    let exponent = match random.u8(..8) {
        0..3 => random.u64(..3),
        3..6 => bias + random.u64(..=6) - 3,
        6 => 2 * bias - random.u64(..3),
        _ => random.u64(..=2 * bias),
    };
    random.u64(..) & float.sign_bit() | exponent << width | mantissa & (float.min_normal() - 1)
}

/// The same, or a neighbour, and of either sign.
fn nudged(float: Float, bits: u64, random: &mut Rng) -> u64 {
    bits.wrapping_add_signed(random.i64(-1..=1)) ^ random.u64(..) & float.sign_bit()
}

/// What nearly cancels `other`, or makes a tie when added to it.
pub fn awkward_beside(float: Float, other: u64, random: &mut Rng) -> u64 {
    let half_a_unit = (other & float.infinity())
        .saturating_sub(u64::from(float.mantissa_width() + 1) * float.min_normal());
    nudged(float, if random.bool() { other } else { half_a_unit }, random)
}

/// `bits` with an exponent at which its product with `factor` is about to underflow or overflow.
pub fn near_the_end_with(float: Float, factor: u64, bits: u64, random: &mut Rng) -> u64 {
    let (width, bias) = (float.mantissa_width(), i64::from(float.bias()));
    let product = if random.u8(..4) == 0 { 2 * bias } else { 0 } + random.i64(-3..=1);
    let exponent = (product + bias - (float.magnitude(factor) >> width) as i64).clamp(0, 2 * bias);
    bits & !float.infinity() | (exponent as u64) << width
}

/// Between two whole numbers, or at the end of an integer type.
pub fn near_a_whole_tie(float: Float, random: &mut Rng) -> u64 {
    let tie = match random.u8(..3) {
        0 => random.u64(..3) as f64 + 0.5,
        1 => (random.u64(..) >> random.u32(63 - float.mantissa_width()..64)) as f64 + 0.5,
        _ => 2f64
            .powi([7, 8, 15, 16, 31, 32, 63, 64, float.mantissa_width() as i32][random.usize(..9)]),
    };
    nudged(float, float.nearest(tie), random)
}

/// Between two values of a narrower format.
pub fn near_a_narrow_tie(float: Float, random: &mut Rng) -> u64 {
    let mut narrower = Float::ALL.into_iter().filter(|other| other.width() < float.width());
    let narrow = narrower.nth(random.usize(..narrower.clone().count().max(1))).unwrap_or(float);
    let edges =
        [0, narrow.min_normal() - 1, narrow.infinity() - 1, random.u64(..narrow.infinity())];
    let below = edges[random.usize(..edges.len())];
    let unit = narrow.to_f64(below | 1) - narrow.to_f64(below & !1);
    nudged(float, float.nearest(narrow.to_f64(below) + unit / 2.0), random)
}

/// An integer that some format must round at or beside a tie, or an exponent.
fn awkward_integer(scalar: Scalar, random: &mut Rng) -> u64 {
    let float = Float::ALL[random.usize(..Float::COUNT)];
    let leading = 1u64 << random.u32(..scalar.width());
    let magnitude: u64 = match random.u8(..4) {
        0 => random.u64(..8),
        1 => random.u64(..=2 * float.bias() as u64 + u64::from(float.mantissa_width())),
        _ => leading | (random.u64(1..4) * leading.unbounded_shr(float.mantissa_width() + 1)),
    };
    let value = magnitude.wrapping_add_signed(random.i64(-1..=1));
    if random.u8(..3) == 0 { value.wrapping_neg() } else { value }
}

/// How far down the list of specials `bits` are; last if they are not on it.
pub fn rank(scalar: Scalar, bits: u64) -> usize {
    let specials = specials(scalar);
    specials.iter().position(|&special| special == bits).unwrap_or(specials.len())
}

/// The value that plays the same part in another format.
pub fn counterpart(from: Float, to: Float, bits: u64) -> u64 {
    match special_floats(from).iter().position(|&special| special == bits) {
        Some(index) => special_floats(to)[index],
        None if from.is_subnormal(bits) => {
            1 | if from.is_negative(bits) { to.sign_bit() } else { 0 }
        }
        None => from.convert(bits, to),
    }
}
