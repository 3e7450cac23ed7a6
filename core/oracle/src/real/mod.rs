//! Software arithmetic: exact results, rounded once. It shares no code with LLVM's APFloat or with
//! the host's floating-point unit, so it shares none of their faults.

mod finite;

use canonball_ir::{Float, Rounding};
pub(crate) use finite::Direction;
use finite::Finite;

#[derive(Clone, Copy)]
pub enum Real {
    Finite(Finite),
    Infinite {
        negative: bool,
    },
    /// The result of an invalid operation.
    Nan,
}

impl Real {
    pub const fn integer(value: i128) -> Self {
        Self::Finite(Finite { negative: value < 0, significand: value.unsigned_abs(), exponent: 0 })
    }

    pub(crate) fn of(value: f64) -> Self {
        Self::decode(Float::Double, value.to_bits())
    }

    pub fn decode(float: Float, bits: u64) -> Self {
        let (negative, magnitude) = (float.is_negative(bits), float.magnitude(bits));
        if magnitude >= float.infinity() {
            return if float.is_nan(bits) { Self::Nan } else { Self::Infinite { negative } };
        }
        let field = magnitude >> float.mantissa_width();
        let implicit = if field == 0 { 0 } else { float.min_normal() };
        Self::Finite(Finite {
            negative,
            significand: u128::from(magnitude & (float.min_normal() - 1) | implicit),
            exponent: field.max(1) as i32 - float.bias() - float.mantissa_width() as i32,
        })
    }

    pub(crate) const fn is_negative(self) -> bool {
        matches!(
            self,
            Self::Finite(Finite { negative: true, .. }) | Self::Infinite { negative: true }
        )
    }

    pub(crate) const fn is_zero(self) -> bool {
        matches!(self, Self::Finite(Finite { significand: 0, .. }))
    }

    pub(crate) const fn with_sign(self, negative: bool) -> Self {
        if self.is_negative() == negative { self } else { self.negated() }
    }

    pub const fn negated(mut self) -> Self {
        if let Self::Finite(Finite { negative, .. }) | Self::Infinite { negative } = &mut self {
            *negative = !*negative;
        }
        self
    }

    /// `rounding` only decides the sign of a sum that is exactly zero.
    pub fn add(self, other: Self, rounding: Rounding) -> Self {
        match (self, other) {
            (Self::Finite(a), Self::Finite(b)) => Self::Finite(a.add(b, rounding)),
            (Self::Infinite { negative: a }, Self::Infinite { negative: b }) if a == b => self,
            (Self::Infinite { .. }, Self::Finite(_)) => self,
            (Self::Finite(_), Self::Infinite { .. }) => other,
            _ => Self::Nan,
        }
    }

    /// For operands that were decoded, not computed.
    pub(crate) fn div(self, other: Self) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Self::Nan, _) | (_, Self::Nan) | (Self::Infinite { .. }, Self::Infinite { .. }) => {
                Self::Nan
            }
            _ if self.is_zero() && other.is_zero() => Self::Nan,
            (Self::Finite(a), Self::Finite(b)) if !self.is_zero() && !other.is_zero() => {
                let a = a.normalized();
                let inexact = !a.significand.is_multiple_of(b.significand);
                Self::Finite(Finite {
                    negative,
                    significand: (a.significand / b.significand) | u128::from(inexact),
                    exponent: a.exponent - b.exponent,
                })
            }
            (Self::Finite(_), _) if !other.is_zero() => Self::Finite(Finite::zero(negative)),
            _ => Self::Infinite { negative },
        }
    }

    pub(crate) fn sqrt(self) -> Self {
        match self {
            _ if self.is_zero() => self,
            _ if self.is_negative() => Self::Nan,
            Self::Finite(finite) => Self::Finite(finite.sqrt()),
            Self::Infinite { .. } | Self::Nan => self,
        }
    }

    /// As `fmod`, or with `to_nearest` as `remainder`, with the low bits of the quotient's
    /// magnitude. For operands that were decoded.
    pub(crate) fn divide(self, by: Self, to_nearest: bool) -> (Self, u64) {
        match (self, by) {
            (Self::Finite(a), Self::Finite(b)) if !by.is_zero() => {
                let (remainder, quotient) = a.divide(b, to_nearest);
                (Self::Finite(remainder), quotient)
            }
            (Self::Finite(_), Self::Infinite { .. }) => (self, 0),
            _ => (Self::Nan, 0),
        }
    }

    /// To a whole number. A zero keeps the sign.
    pub fn integral(self, direction: impl Into<Direction>) -> Self {
        match self {
            Self::Finite(finite) if finite.exponent < 0 => {
                let significand = finite.in_units(0, direction.into());
                Self::Finite(Finite { significand, exponent: 0, ..finite })
            }
            _ => self,
        }
    }

    /// A whole number; any beyond 2^100 counts as that. `None` for a NaN.
    pub(crate) fn to_integer(self, rounding: Rounding) -> Option<i128> {
        let magnitude = match self {
            Self::Nan => return None,
            Self::Finite(finite) if self.is_zero() || finite.magnitude() < 100 => {
                finite.in_units(0, rounding.into()) as i128
            }
            Self::Finite(_) | Self::Infinite { .. } => 1 << 100,
        };
        Some(if self.is_negative() { -magnitude } else { magnitude })
    }

    /// Times `2^power`.
    pub fn scaled(mut self, power: i64) -> Self {
        if let Self::Finite(Finite { exponent, significand: 1.., .. }) = &mut self {
            // Far enough to take any number out of any format.
            *exponent += power.clamp(-4096, 4096) as i32;
        }
        self
    }

    /// As `frexp` gives it: 0 for a zero, and `None` for what is not finite.
    pub fn exponent(self) -> Option<i64> {
        let Self::Finite(finite) = self else { return None };
        Some(if self.is_zero() { 0 } else { i64::from(finite.magnitude()) + 1 })
    }

    /// `None` for a NaN, whose bits are the contract's to choose.
    pub fn round(self, float: Float, rounding: Rounding) -> Option<u64> {
        match self {
            Self::Finite(finite) => Some(finite.round(float, rounding)),
            Self::Infinite { negative: false } => Some(float.infinity()),
            Self::Infinite { negative: true } => Some(float.infinity() | float.sign_bit()),
            Self::Nan => None,
        }
    }

    /// Whether it needs no rounding.
    pub(crate) fn fits(self, float: Float) -> bool {
        self.round(float, Rounding::Down) == self.round(float, Rounding::Up)
    }

    /// Whether the value is not zero, and below the smallest normal before rounding.
    pub fn is_tiny(self, float: Float) -> bool {
        matches!(self, Self::Finite(finite) if !self.is_zero() && finite.magnitude() < 1 - float.bias())
    }

    /// The least and greatest float within `half_ulps` half units in the last place. A bound that
    /// passes the largest finite value admits infinity, and that value (Vulkan, "Precision of Individual
    /// Operations"). Zeros and infinities are exact.
    pub(crate) fn within(self, float: Float, half_ulps: u64) -> Option<[u64; 2]> {
        let Self::Finite(exact) = self else {
            return self.round(float, Rounding::Nearest).map(|bits| [bits; 2]);
        };
        let significand = if self.is_zero() { 0 } else { half_ulps.into() };
        let bound = |negative, inward, outward| {
            let error = Finite { negative, significand, exponent: exact.quantum(float) - 1 };
            let limit = if self.is_zero() { exact } else { exact.add(error, Rounding::Nearest) };
            let beyond = limit.round(float, outward);
            if float.magnitude(beyond) == float.infinity() {
                beyond
            } else {
                let bits = limit.round(float, inward);
                bits - u64::from(float.magnitude(bits) == float.infinity())
            }
        };
        Some([
            bound(true, Rounding::Up, Rounding::Down),
            bound(false, Rounding::Down, Rounding::Up),
        ])
    }

    /// The least and greatest float within `ulps` of the nearest one. At a power of two the unit is the
    /// larger gap, which is two floats on the side of zero. Zeros and infinities are exact.
    pub(crate) fn around_rounded(self, float: Float, ulps: u64) -> Option<[u64; 2]> {
        let rounded = self.round(float, Rounding::Nearest)?;
        if self.is_zero() || !matches!(self, Self::Finite(_)) {
            return Some([rounded; 2]);
        }
        let (sign, magnitude) = (rounded & float.sign_bit(), float.magnitude(rounded));
        let (exponent, fraction) =
            (magnitude >> float.mantissa_width(), magnitude & ((1 << float.mantissa_width()) - 1));
        let in_lower_binade = if exponent > 1 { ulps.saturating_sub(fraction) } else { 0 };
        let inner = match magnitude.checked_sub(ulps + in_lower_binade) {
            Some(inner) => sign | inner,
            None => (sign ^ float.sign_bit()) | (ulps - magnitude),
        };
        let outer = sign | (magnitude + ulps).min(float.infinity());
        Some(if sign == 0 { [inner, outer] } else { [outer, inner] })
    }
}

impl std::ops::Mul for Real {
    type Output = Self;

    /// For operands that were decoded, not computed: two products would not fit.
    fn mul(self, other: Self) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Self::Finite(a), Self::Finite(b)) => Self::Finite(Finite {
                negative,
                significand: a.significand * b.significand,
                exponent: a.exponent + b.exponent,
            }),
            (Self::Nan, _) | (_, Self::Nan) => Self::Nan,
            _ if self.is_zero() || other.is_zero() => Self::Nan,
            _ => Self::Infinite { negative },
        }
    }
}
