//! Finite numbers with more precision than any result needs.

use canonball_ir::{Float, Rounding};

/// How to round to a whole number.
#[derive(Clone, Copy)]
pub enum Direction {
    Ieee(Rounding),
    TiesAway,
    TiesTowardZero,
}

impl From<Rounding> for Direction {
    fn from(rounding: Rounding) -> Self {
        Self::Ieee(rounding)
    }
}

/// `significand * 2^exponent`. Where bits were lost the lowest is set, far below any rounding.
#[derive(Clone, Copy)]
pub struct Finite {
    pub(super) negative: bool,
    pub(super) significand: u128,
    pub(super) exponent: i32,
}

impl Finite {
    pub(super) const fn zero(negative: bool) -> Self {
        Self { negative, significand: 0, exponent: 0 }
    }

    /// The power of two of the leading bit.
    pub(super) const fn magnitude(self) -> i32 {
        self.exponent + 127 - self.significand.leading_zeros() as i32
    }

    /// The power of two of one unit in the last place.
    pub(super) fn quantum(self, float: Float) -> i32 {
        self.magnitude().max(1 - float.bias()) - float.mantissa_width() as i32
    }

    /// With the leading bit at 125, which leaves room for a carry and 20 bits below a product.
    pub(super) const fn normalized(self) -> Self {
        let shift = self.significand.leading_zeros() as i32 - 2;
        // A sum may have used its room already.
        let significand = if shift < 0 {
            self.significand >> 1 | self.significand & 1
        } else {
            self.significand << shift
        };
        Self { significand, exponent: self.exponent - shift, ..self }
    }

    pub(super) fn add(self, other: Self, rounding: Rounding) -> Self {
        let cancelled = Self::zero(rounding == Rounding::Down);
        match (self.significand, other.significand) {
            (0, 0) => return if self.negative == other.negative { self } else { cancelled },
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
            0 => cancelled,
            difference => Self { significand: difference, ..large },
        }
    }

    pub(super) fn round(self, float: Float, rounding: Rounding) -> u64 {
        let sign = if self.negative { float.sign_bit() } else { 0 };
        if self.significand == 0 {
            return sign;
        }
        let away = rounding == if self.negative { Rounding::Down } else { Rounding::Up };
        if self.magnitude() > float.bias() {
            return sign | (float.infinity() - u64::from(!away && rounding != Rounding::Nearest));
        }
        let quantum = self.quantum(float);
        let units = self.in_units(quantum, rounding.into());
        // The leading bit carries into the exponent field, as does rounding up past it.
        let field = (quantum + float.mantissa_width() as i32 + float.bias() - 1) as u64;
        sign | ((field << float.mantissa_width()) + units as u64)
    }

    /// The magnitude as a whole number of `2^quantum`, which must fit.
    pub(super) fn in_units(self, quantum: i32, direction: Direction) -> u128 {
        let (kept, rest, half) = match quantum - self.exponent {
            dropped @ ..=0 => (self.significand << -dropped, 0, 1),
            dropped @ 1..128 => {
                let kept = self.significand >> dropped;
                (kept, self.significand - (kept << dropped), 1 << (dropped - 1))
            }
            _ => (0, self.significand.min(1), 2),
        };
        let rounds_away = match direction {
            Direction::Ieee(Rounding::Nearest) => rest + (kept & 1) > half,
            Direction::Ieee(Rounding::TowardZero) => false,
            Direction::Ieee(Rounding::Up) => rest > 0 && !self.negative,
            Direction::Ieee(Rounding::Down) => rest > 0 && self.negative,
            Direction::TiesAway => rest >= half,
            Direction::TiesTowardZero => rest > half,
        };
        kept + u128::from(rounds_away)
    }

    pub(super) fn sqrt(self) -> Self {
        let Self { significand, exponent, .. } = self.normalized();
        let square = significand << (exponent & 1);
        let root = square.isqrt();
        Self {
            significand: root | u128::from(root * root != square),
            exponent: exponent >> 1,
            ..self
        }
    }

    /// The remainder after a quotient that is truncated, or else rounded to nearest, and the low bits
    /// of that quotient's magnitude. Both operands were decoded from one format.
    pub(super) fn divide(self, by: Self, to_nearest: bool) -> (Self, u64) {
        // Past 64 places the divisor is over twice the dividend, whatever it is.
        let divisor = by.significand << (by.exponent - self.exponent).clamp(0, 64);
        let mut places = (self.exponent - by.exponent).max(0);
        let (mut quotient, mut rest) = (self.significand / divisor, self.significand % divisor);
        while places > 0 {
            let step = places.min(64);
            quotient = (quotient << step) + (rest << step) / divisor;
            (rest, places) = ((rest << step) % divisor, places - step);
        }
        let overshoots = to_nearest && 2 * rest + (quotient & 1) > divisor;
        let remainder = Self {
            negative: self.negative != overshoots,
            significand: if overshoots { divisor - rest } else { rest },
            exponent: self.exponent.min(by.exponent),
        };
        (remainder, (quotient as u64).wrapping_add(overshoots.into()))
    }
}
