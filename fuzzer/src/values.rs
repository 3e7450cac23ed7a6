//! The values at which floating-point behaviour changes.

use canonball_ir::{Float, Scalar};

pub(crate) const SPECIAL_COUNT: usize = 40;

/// The plainest first, each followed by its negation. An index means the same in every format.
pub(crate) fn special_floats(float: Float) -> [u64; SPECIAL_COUNT] {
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
pub(crate) fn specials(scalar: Scalar) -> Vec<u64> {
    let mask = scalar.mask();
    let floats = Float::with_width(scalar.width()).map(special_floats);
    let integers = [0, 1, mask, mask >> 1, scalar.sign_bit(), u64::from(scalar.width() - 1)];
    let integers = integers.into_iter().filter(|_| matches!(scalar, Scalar::Int(_)));
    integers.map(|bits| bits & mask).chain(floats.into_iter().flatten()).collect()
}

/// How far down the list of specials `bits` are; last if they are not on it.
pub(crate) fn rank(scalar: Scalar, bits: u64) -> usize {
    let specials = specials(scalar);
    specials.iter().position(|&special| special == bits).unwrap_or(specials.len())
}

/// The value that plays the same part in another format.
pub(crate) fn counterpart(from: Float, to: Float, bits: u64) -> u64 {
    match special_floats(from).iter().position(|&special| special == bits) {
        Some(index) => special_floats(to)[index],
        None if from.is_subnormal(bits) => {
            1 | if from.is_negative(bits) { to.sign_bit() } else { 0 }
        }
        None => from.convert(bits, to),
    }
}
