//! The float formats, each with one descriptor from which its bit layout follows.
//!
//! A width does not name a format. Code that needs more than a descriptor says matches on the
//! format without a wildcard, so that the compiler lists it when a format is added.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    VariantArray
)]
pub enum Float {
    Half,
    Single,
    Double,
    BFloat,
}

/// A sign, a biased exponent and a mantissa, with IEEE 754's subnormals, infinities and NaNs.
struct Descriptor {
    name: &'static str,
    suffix: &'static str,
    width: u32,
    mantissa_width: u32,
}

/// One value for each format, in the order of [`Float::ALL`].
pub type PerFormat<T> = [T; Float::COUNT];

bitflags::bitflags! {
    /// A set of value classes, numbered as in the mask of `llvm.is.fpclass`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    #[derive(Serialize, Deserialize)]
    pub struct Classes: u16 {
        const SIGNALLING_NAN = 0x1;
        const QUIET_NAN = 0x2;
        const NEGATIVE_INFINITY = 0x4;
        const NEGATIVE_NORMAL = 0x8;
        const NEGATIVE_SUBNORMAL = 0x10;
        const NEGATIVE_ZERO = 0x20;
        const POSITIVE_ZERO = 0x40;
        const POSITIVE_SUBNORMAL = 0x80;
        const POSITIVE_NORMAL = 0x100;
        const POSITIVE_INFINITY = 0x200;
    }
}

impl Classes {
    pub const NAN: Self = Self::SIGNALLING_NAN.union(Self::QUIET_NAN);
    pub const INFINITY: Self = Self::NEGATIVE_INFINITY.union(Self::POSITIVE_INFINITY);
    pub const NORMAL: Self = Self::NEGATIVE_NORMAL.union(Self::POSITIVE_NORMAL);
    pub const SUBNORMAL: Self = Self::NEGATIVE_SUBNORMAL.union(Self::POSITIVE_SUBNORMAL);
    pub const ZERO: Self = Self::NEGATIVE_ZERO.union(Self::POSITIVE_ZERO);
    pub const FINITE: Self = Self::NAN.union(Self::INFINITY).complement();

    /// The classes in words, such as `negative subnormal`.
    pub fn describe(self) -> String {
        let names: Vec<_> = self.iter_names().map(|(name, _)| name).collect();
        names.join(" or ").replace('_', " ").to_lowercase().replace("nan", "NaN")
    }
}

impl Float {
    pub const COUNT: usize = Self::VARIANTS.len();
    pub const ALL: PerFormat<Self> = *Self::VARIANTS.first_chunk().unwrap();
    /// The formats that every language has, and that have modes of their own.
    pub const IEEE: [Self; 3] = [Self::Half, Self::Single, Self::Double];

    #[inline(always)]
    const fn descriptor(self) -> Descriptor {
        let (name, suffix, width, mantissa_width) = match self {
            Self::Half => ("half", "f16", 16, 10),
            Self::Single => ("float", "f32", 32, 23),
            Self::Double => ("double", "f64", 64, 52),
            Self::BFloat => ("bfloat", "bf16", 16, 7),
        };
        Descriptor { name, suffix, width, mantissa_width }
    }

    /// The name of its type in LLVM IR, and in messages.
    pub const fn name(self) -> &'static str {
        self.descriptor().name
    }

    /// Its name within that of an LLVM intrinsic or a PTX instruction.
    pub const fn suffix(self) -> &'static str {
        self.descriptor().suffix
    }

    #[inline]
    pub const fn width(self) -> u32 {
        self.descriptor().width
    }

    /// The stored bits of the significand, without the implicit one.
    #[inline]
    pub const fn mantissa_width(self) -> u32 {
        self.descriptor().mantissa_width
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|float| float.name() == name)
    }

    pub fn from_suffix(suffix: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|float| float.suffix() == suffix)
    }

    /// IEEE 754's binary16, binary32 or binary64. Other formats may be as wide.
    pub const fn ieee_binary(width: u32) -> Option<Self> {
        match width {
            16 => Some(Self::Half),
            32 => Some(Self::Single),
            64 => Some(Self::Double),
            _ => None,
        }
    }

    #[inline]
    pub const fn bias(self) -> i32 {
        (1 << (self.width() - self.mantissa_width() - 2)) - 1
    }

    #[inline]
    pub const fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    #[inline]
    pub const fn quiet_bit(self) -> u64 {
        self.min_normal() >> 1
    }

    #[inline]
    pub const fn min_normal(self) -> u64 {
        1 << self.mantissa_width()
    }

    #[inline]
    pub const fn one(self) -> u64 {
        (self.bias() as u64) << self.mantissa_width()
    }

    #[inline]
    pub const fn infinity(self) -> u64 {
        self.sign_bit() - self.min_normal()
    }

    /// The positive quiet NaN with an all-zero payload.
    #[inline]
    pub const fn preferred_nan(self) -> u64 {
        self.infinity() | self.quiet_bit()
    }

    #[inline]
    pub const fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign_bit() - 1)
    }

    #[inline]
    pub const fn is_negative(self, bits: u64) -> bool {
        bits & self.sign_bit() != 0
    }

    #[inline]
    pub const fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    #[inline]
    pub const fn is_subnormal(self, bits: u64) -> bool {
        self.magnitude(bits).wrapping_sub(1) < self.min_normal() - 1
    }

    /// The first and last bit pattern of each class and sign, in the order of the patterns.
    pub const fn class_ranges(self) -> [(Classes, u64, u64); 12] {
        let (sign, normal) = (self.sign_bit(), self.min_normal());
        let (infinity, quiet) = (self.infinity(), self.preferred_nan());
        [
            (Classes::POSITIVE_ZERO, 0, 0),
            (Classes::POSITIVE_SUBNORMAL, 1, normal - 1),
            (Classes::POSITIVE_NORMAL, normal, infinity - 1),
            (Classes::POSITIVE_INFINITY, infinity, infinity),
            (Classes::SIGNALLING_NAN, infinity + 1, quiet - 1),
            (Classes::QUIET_NAN, quiet, sign - 1),
            (Classes::NEGATIVE_ZERO, sign, sign),
            (Classes::NEGATIVE_SUBNORMAL, sign + 1, sign + (normal - 1)),
            (Classes::NEGATIVE_NORMAL, sign + normal, sign + (infinity - 1)),
            (Classes::NEGATIVE_INFINITY, sign + infinity, sign + infinity),
            (Classes::SIGNALLING_NAN, sign + infinity + 1, sign + (quiet - 1)),
            (Classes::QUIET_NAN, sign + quiet, sign + (sign - 1)),
        ]
    }

    /// The last bit pattern with the class and the sign of `bits`.
    #[inline]
    pub const fn last_of_class(self, bits: u64) -> u64 {
        let last = match self.magnitude(bits) {
            0 => 0,
            m if m < self.min_normal() => self.min_normal() - 1,
            m if m < self.infinity() => self.infinity() - 1,
            m if m == self.infinity() => m,
            m if m < self.preferred_nan() => self.preferred_nan() - 1,
            _ => self.sign_bit() - 1,
        };
        bits & self.sign_bit() | last
    }

    #[inline]
    pub fn classify(self, bits: u64) -> Classes {
        let signed = |classes: [Classes; 2]| classes[usize::from(self.is_negative(bits))];
        match self.magnitude(bits) {
            0 => signed([Classes::POSITIVE_ZERO, Classes::NEGATIVE_ZERO]),
            m if m < self.min_normal() => {
                signed([Classes::POSITIVE_SUBNORMAL, Classes::NEGATIVE_SUBNORMAL])
            }
            m if m < self.infinity() => {
                signed([Classes::POSITIVE_NORMAL, Classes::NEGATIVE_NORMAL])
            }
            m if m == self.infinity() => {
                signed([Classes::POSITIVE_INFINITY, Classes::NEGATIVE_INFINITY])
            }
            m if m < self.preferred_nan() => Classes::SIGNALLING_NAN,
            _ => Classes::QUIET_NAN,
        }
    }

    /// Moves a NaN to another format: the sign stays, and the mantissa stays aligned at its top.
    /// The result is an infinity if narrowing cuts off every set bit.
    #[inline(always)]
    pub const fn move_nan(self, bits: u64, to: Self) -> u64 {
        let mantissa = bits << (64 - self.mantissa_width()) >> (64 - to.mantissa_width());
        (bits >> (self.width() - 1) << (to.width() - 1)) | to.infinity() | mantissa
    }

    /// The exact value. A NaN gives some NaN. Free of branches once inlined, so loops vectorize.
    #[inline(always)]
    pub fn to_f64(self, bits: u64) -> f64 {
        match self {
            Self::Half => Self::Half.widened(bits),
            Self::Single => f64::from(f32::from_bits(bits as u32)),
            Self::Double => f64::from_bits(bits),
            Self::BFloat => Self::BFloat.widened(bits),
        }
    }

    /// Rounds once, to nearest even. A NaN gives some NaN.
    #[inline(always)]
    pub fn nearest(self, value: f64) -> u64 {
        match self {
            Self::Half => Self::Half.narrowed(value),
            Self::Single => u64::from((value as f32).to_bits()),
            Self::Double => value.to_bits(),
            Self::BFloat => Self::BFloat.narrowed(value),
        }
    }

    /// For a format that the host lacks: a magnitude's bits, shifted left by the first number and
    /// added to the second, are those of the equal double, if it is normal.
    #[inline(always)]
    const fn shift_and_rebase(self) -> (u32, u64) {
        (52 - self.mantissa_width(), ((Self::Double.bias() - self.bias()) as u64) << 52)
    }

    #[inline(always)]
    fn widened(self, bits: u64) -> f64 {
        let ((shift, rebase), magnitude) = (self.shift_and_rebase(), self.magnitude(bits));
        let rebased = (magnitude << shift) + rebase;
        let value = if magnitude < self.min_normal() {
            f64::from_bits(rebased + (1 << 52)) - f64::from_bits(rebase + (1 << 52))
        } else if magnitude < self.infinity() {
            f64::from_bits(rebased)
        } else {
            f64::from_bits(rebased | Self::Double.infinity())
        };
        f64::from_bits(value.to_bits() | (bits >> (self.width() - 1) << 63))
    }

    #[inline(always)]
    fn narrowed(self, value: f64) -> u64 {
        let ((shift, rebase), bits) = (self.shift_and_rebase(), value.abs().to_bits());
        let half_unit = 1 << (shift - 1);
        let magnitude = if value.abs() < f64::from_bits(rebase + (1 << 52)) {
            // Doubles near this one are spaced like the subnormals, so adding it rounds to one.
            let grid = f64::from_bits(rebase + (u64::from(1 + shift) << 52));
            (value.abs() + grid).to_bits() - grid.to_bits()
        } else if value.abs() < f64::from_bits((self.infinity() << shift) + rebase - half_unit) {
            (bits - rebase + (half_unit - 1) + (bits >> shift & 1)) >> shift
        } else if value.is_nan() {
            self.preferred_nan()
        } else {
            self.infinity()
        };
        magnitude | (value.to_bits() >> 63 << (self.width() - 1))
    }

    /// The value in few digits, or a NaN's bits.
    pub fn decimal(self, bits: u64) -> String {
        let value = self.to_f64(bits);
        match self {
            _ if self.is_nan(bits) => format!("nan:{bits:#x}"),
            // Up to here the shortest form has no exponent, and fills a whole number up with zeros.
            _ if value.fract() == 0.0 && value.abs() < 1e16 => format!("{value:.1}"),
            _ if self.width() > 32 => format!("{value:?}"),
            _ => format!("{:?}", value as f32),
        }
    }

    /// `NaN` or `sNaN`, after a minus if its sign bit is set.
    pub fn nan_name(self, bits: u64) -> String {
        let sign = if self.is_negative(bits) { "-" } else { "" };
        format!("{sign}{}", if bits & self.quiet_bit() == 0 { "sNaN" } else { "NaN" })
    }

    /// Converts to another format, rounding to nearest even and keeping what fits of a NaN.
    pub fn convert(self, bits: u64, to: Self) -> u64 {
        if self.is_nan(bits) { self.move_nan(bits, to) } else { to.nearest(self.to_f64(bits)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_number_has_its_own_digits() {
        for float in [Float::Single, Float::Double] {
            assert_eq!(float.decimal(float.nearest(4294967296.0)), "4294967296.0");
            assert_eq!(float.decimal(float.sign_bit()), "-0.0");
        }
        assert_eq!(Float::Single.decimal(0x7f7f_ffff), "3.4028235e38");
    }

    fn narrow_formats() -> impl Iterator<Item = Float> {
        Float::ALL.into_iter().filter(|float| float.width() <= 16)
    }

    #[test]
    fn every_narrow_value_survives_a_trip_through_double() {
        for float in narrow_formats() {
            for bits in 0..1 << float.width() {
                assert_eq!(Float::Double.convert(float.convert(bits, Float::Double), float), bits);
            }
        }
        assert_eq!(
            [1, 0x3c00, 0xfbff].map(|bits| Float::Half.to_f64(bits)),
            [2f64.powi(-24), 1.0, -65504.0]
        );
    }

    #[test]
    fn ties_round_to_even() {
        for float in narrow_formats() {
            for bits in 0..float.infinity() - 1 {
                let tie = (float.to_f64(bits) + float.to_f64(bits + 1)) / 2.0;
                assert_eq!(float.nearest(tie), bits + (bits & 1));
                assert_eq!(float.nearest(tie.next_down()), bits);
                assert_eq!(float.nearest(tie.next_up()), bits + 1);
            }
        }
        assert_eq!(Float::Half.nearest(65520f64.next_down()), 0x7bff);
        assert_eq!(Float::Half.nearest(-65520.0), 0xfc00);
    }

    #[test]
    fn class_ranges_tile_the_format() {
        for float in Float::ALL {
            let mut next = 0u128;
            for (class, first, last) in float.class_ranges() {
                assert_eq!(u128::from(first), next);
                assert_eq!((float.classify(first), float.classify(last)), (class, class));
                next = u128::from(last) + 1;
            }
            assert_eq!(next, 1 << float.width());
        }
    }
}
