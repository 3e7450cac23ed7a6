//! Software arithmetic: exact results, rounded once. It shares no code with LLVM's APFloat or with
//! the host's floating-point unit, so it shares none of their faults.

use canonball_ir::Float;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rounding {
    Nearest,
    TowardZero,
    Up,
    Down,
}

/// `significand * 2^exponent`. Where bits were lost the lowest is set, far below any rounding.
#[derive(Clone, Copy)]
pub(crate) struct Finite {
    negative: bool,
    significand: u128,
    exponent: i32,
}

#[derive(Clone, Copy)]
pub(crate) enum Real {
    Finite(Finite),
    Infinite {
        negative: bool,
    },
    /// The result of an invalid operation.
    Nan,
}

impl Finite {
    const fn zero(negative: bool) -> Self {
        Self { negative, significand: 0, exponent: 0 }
    }

    /// The power of two of the leading bit.
    const fn magnitude(self) -> i32 {
        self.exponent + 127 - self.significand.leading_zeros() as i32
    }

    /// The power of two of one unit in the last place.
    fn quantum(self, float: Float) -> i32 {
        self.magnitude().max(1 - float.bias()) - float.mantissa_width() as i32
    }

    /// With the leading bit at 125, which leaves room for a carry and 20 bits below a product.
    const fn normalized(self) -> Self {
        let shift = self.significand.leading_zeros() - 2;
        Self {
            significand: self.significand << shift,
            exponent: self.exponent - shift as i32,
            ..self
        }
    }

    fn add(self, other: Self) -> Self {
        match (self.significand, other.significand) {
            (0, 0) => return Self::zero(self.negative && other.negative),
            (0, _) => return other,
            (_, 0) => return self,
            _ => {}
        }
        let mut terms = [self.normalized(), other.normalized()];
        terms.sort_by_key(|term| (term.exponent, term.significand));
        let [small, large] = terms;
        let gap = (large.exponent - small.exponent).min(127) as u32;
        let aligned =
            small.significand >> gap | u128::from(small.significand.trailing_zeros() < gap);
        match large.significand - aligned {
            _ if large.negative == small.negative => {
                Self { significand: large.significand + aligned, ..large }
            }
            0 => Self::zero(false),
            difference => Self { significand: difference, ..large },
        }
    }

    fn round(self, float: Float, rounding: Rounding) -> u64 {
        let sign = if self.negative { float.sign_bit() } else { 0 };
        if self.significand == 0 {
            return sign;
        }
        let away = rounding == if self.negative { Rounding::Down } else { Rounding::Up };
        if self.magnitude() > float.bias() {
            return sign | (float.infinity() - u64::from(!away && rounding != Rounding::Nearest));
        }
        let quantum = self.quantum(float);
        let (kept, rest, half) = match quantum - self.exponent {
            dropped @ ..=0 => (self.significand << -dropped, 0, 1),
            dropped @ 1..128 => {
                let kept = self.significand >> dropped;
                (kept, self.significand - (kept << dropped), 1 << (dropped - 1))
            }
            _ => (0, 1, 2),
        };
        let rounds_up = match rounding {
            Rounding::Nearest => rest + (kept & 1) > half,
            _ => away && rest > 0,
        };
        // The leading bit carries into the exponent field, as does rounding up past it.
        let field = (quantum + float.mantissa_width() as i32 + float.bias() - 1) as u64;
        sign | ((field << float.mantissa_width()) + kept as u64 + u64::from(rounds_up))
    }
}

impl Real {
    pub(crate) fn decode(float: Float, bits: u64) -> Self {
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

    const fn is_negative(self) -> bool {
        matches!(
            self,
            Self::Finite(Finite { negative: true, .. }) | Self::Infinite { negative: true }
        )
    }

    const fn is_zero(self) -> bool {
        matches!(self, Self::Finite(Finite { significand: 0, .. }))
    }

    pub(crate) const fn negated(mut self) -> Self {
        if let Self::Finite(Finite { negative, .. }) | Self::Infinite { negative } = &mut self {
            *negative = !*negative;
        }
        self
    }

    pub(crate) fn add(self, other: Self) -> Self {
        match (self, other) {
            (Self::Finite(a), Self::Finite(b)) => Self::Finite(a.add(b)),
            (Self::Infinite { negative: a }, Self::Infinite { negative: b }) if a == b => self,
            (Self::Infinite { .. }, Self::Finite(_)) => self,
            (Self::Finite(_), Self::Infinite { .. }) => other,
            _ => Self::Nan,
        }
    }

    /// For operands that were decoded, not computed: two products would not fit.
    pub(crate) fn mul(self, other: Self) -> Self {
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

    /// `None` for a NaN, whose bits are the contract's to choose.
    pub(crate) fn round(self, float: Float, rounding: Rounding) -> Option<u64> {
        match self {
            Self::Finite(finite) => Some(finite.round(float, rounding)),
            Self::Infinite { negative: false } => Some(float.infinity()),
            Self::Infinite { negative: true } => Some(float.infinity() | float.sign_bit()),
            Self::Nan => None,
        }
    }

    /// Whether the value is not zero, and below the smallest normal before rounding.
    pub(crate) fn is_tiny(self, float: Float) -> bool {
        matches!(self, Self::Finite(finite) if !self.is_zero() && finite.magnitude() < 1 - float.bias())
    }

    /// The least and greatest float within `half_ulps` half units in the last place. A bound that
    /// passes the largest finite value admits infinity. Zeros and infinities are exact.
    pub(crate) fn within(self, float: Float, half_ulps: u32) -> Option<[u64; 2]> {
        let Self::Finite(exact) = self else {
            return self.round(float, Rounding::Nearest).map(|bits| [bits; 2]);
        };
        let significand = if self.is_zero() { 0 } else { half_ulps.into() };
        let bound = |negative, inward, outward| {
            let error = Finite { negative, significand, exponent: exact.quantum(float) - 1 };
            let limit = if self.is_zero() { exact } else { exact.add(error) };
            let beyond = limit.round(float, outward);
            if float.magnitude(beyond) == float.infinity() {
                beyond
            } else {
                limit.round(float, inward)
            }
        };
        Some([
            bound(true, Rounding::Up, Rounding::Down),
            bound(false, Rounding::Down, Rounding::Up),
        ])
    }
}
