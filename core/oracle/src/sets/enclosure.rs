//! Where every arrangement of an expression ends up, on one input. `docs/verdicts.md` has the argument.
//!
//! All arrangements have one value over the reals. Each of their roundings errs by a share of some partial
//! result, and none of those adds more to the whole than the expression does with every term made positive.

use std::ops::{Add, Mul, Neg};

use canonball_ir::Float;
use smallvec::SmallVec;

use crate::elementary::epsilon;

/// One for each lane of a value, or none if no rewrite looks into it.
pub(super) type Enclosures = SmallVec<[Enclosure; 1]>;

#[derive(Clone, Copy)]
pub(super) struct Enclosure {
    /// Over the reals.
    value: f64,
    /// How far that can move because an operand has more than one permitted value.
    radius: f64,
    /// The value with every term made positive.
    magnitude: f64,
    /// Of the expression when it is multiplied out. No term is rounded more often than their sum.
    terms: f64,
    factors: f64,
    /// Bounds on every partial product, with 1 between them.
    largest: f64,
    smallest: f64,
    /// Otherwise a partial product may be inverted or go into a function, and must not underflow either.
    is_polynomial: bool,
    /// How far from 1 the product of its logarithms' operands can be, which a sum of them may compute.
    logged: f64,
    grid: Grid,
}

/// The coarsest of the formats that an expression rounds to.
#[derive(Clone, Copy)]
struct Grid {
    epsilon: f64,
    min_normal: f64,
    max: f64,
}

impl Grid {
    const EXACT: Self = Self { epsilon: 0.0, min_normal: 0.0, max: f64::MAX };

    fn of(float: Float) -> Self {
        let [min_normal, max] =
            [float.min_normal(), float.infinity() - 1].map(|bits| float.to_f64(bits));
        Self { epsilon: epsilon(float), min_normal, max }
    }

    const fn coarser(self, other: Self) -> Self {
        Self {
            epsilon: self.epsilon.max(other.epsilon),
            min_normal: self.min_normal.max(other.min_normal),
            max: self.max.min(other.max),
        }
    }
}

impl Enclosure {
    /// Whatever is computed from it has no bound either.
    pub(super) const UNBOUNDED: Self = Self { largest: f64::INFINITY, ..Self::between([0.0; 2]) };

    /// An operand that no rewrite looks into.
    pub(super) const fn between([low, high]: [f64; 2]) -> Self {
        let (value, magnitude) = (low + (high - low) / 2.0, low.abs().max(high.abs()));
        Self {
            value,
            radius: if low == high { 0.0 } else { (high - value).max(value - low).next_up() },
            magnitude,
            terms: 1.0,
            factors: 1.0,
            largest: magnitude.max(1.0),
            smallest: if magnitude == 0.0 { 1.0 } else { magnitude.min(1.0) },
            is_polynomial: true,
            logged: 1.0,
            grid: Grid::EXACT,
        }
    }

    /// The least and the greatest result. `None` if some arrangement may leave the range of its format.
    pub(super) fn ends(&self) -> Option<[f64; 2]> {
        let Self { largest, smallest, logged, grid: Grid { min_normal, max, .. }, .. } = *self;
        let is_invertible =
            smallest > 4.0 * min_normal && 4.0 * largest.max(logged) * min_normal < 1.0;
        let error = self.error();
        (4.0 * largest < max && (self.is_polynomial || is_invertible) && self.slack() <= 1.0)
            .then_some([self.value - error, self.value + error])
            .filter(|ends| ends.iter().all(|end| end.abs() < max))
    }

    /// The relative error of one term. The factor of two covers the errors of errors, and those of `value`.
    fn slack(&self) -> f64 {
        2.0 * (self.terms + self.factors) * self.grid.epsilon
    }

    fn error(&self) -> f64 {
        self.inherited_error() + self.slack() * self.magnitude
    }

    /// What does not come of rounding. A step that underflows is off by at most the least normal number,
    /// which the remaining factors then multiply.
    fn inherited_error(&self) -> f64 {
        let underflow = self.terms * self.factors * self.grid.min_normal * self.largest;
        (self.radius + underflow) * (1.0 + self.slack())
    }

    pub(super) fn rounded_to(self, float: Float) -> Self {
        Self { grid: self.grid.coarser(Grid::of(float)), ..self }
    }

    /// As an operand in that format, which may be read as zero if it is subnormal.
    pub(super) fn flushable(self, float: Float) -> Self {
        let is_tiny = self.value.abs() - self.radius < Grid::of(float).min_normal;
        if is_tiny { self.or(Self::between([0.0; 2])) } else { self }
    }

    /// After a step that only rounds.
    pub(super) const fn converted(self) -> Self {
        Self { factors: self.factors + 1.0, ..self }
    }

    /// After a step that may be off by a `share` of its result.
    pub(super) const fn off_by(self, share: f64) -> Self {
        Self { radius: self.radius + share * self.magnitude, ..self }
    }

    pub(super) const fn abs(self) -> Self {
        Self { value: self.value.abs(), ..self }
    }

    pub(super) fn reciprocal(self) -> Self {
        let least = self.value.abs() - self.error();
        if self.ends().is_none() || least <= self.error() {
            return Self::UNBOUNDED;
        }
        // A divisor that cancels has a larger relative error, which the magnitude carries on.
        Self {
            value: self.value.recip(),
            radius: self.inherited_error() / least / least,
            magnitude: self.magnitude / least / least,
            terms: 1.0,
            factors: self.terms + self.factors,
            largest: self.smallest.min(least).recip(),
            smallest: self.largest.recip(),
            is_polynomial: false,
            ..self
        }
    }

    /// For a value that is this one or the `other`.
    pub(super) fn or(self, other: Self) -> Self {
        let low = (self.value - self.radius).min(other.value - other.radius);
        let high = (self.value + self.radius).max(other.value + other.radius);
        Self::between([low, high]).beside(self).beside(other)
    }

    /// For a value that a compiler may find to be the `other`, or its negation.
    pub(super) fn like(self, other: Self) -> Self {
        Self { radius: self.radius + other.radius, ..self.beside(other) }
    }

    /// For a function's result, which a rewrite may merge with what lies inside its `operand`. Cancellation in
    /// the operand counts as far as it shows in the result.
    pub(super) fn of_function_of(self, operand: Self) -> Self {
        let shown = operand.magnitude.min(self.radius / operand.grid.epsilon);
        self.beside(Self { magnitude: shown, ..operand })
    }

    /// For a function whose identities have partial results up to `growth` times as far from 1.
    pub(super) fn with_identities(self, growth: f64) -> Self {
        if growth.is_nan() {
            return Self::UNBOUNDED;
        }
        Self {
            largest: self.largest * growth,
            smallest: self.smallest / growth,
            is_polynomial: false,
            ..self
        }
    }

    /// For a built-in that a compiler may replace with its `formula`, and then regroup with its operands.
    pub(super) const fn with_partial_products_of(self, formula: Self) -> Self {
        Self { largest: self.largest.max(formula.largest), ..self }
    }

    /// For the logarithm of an `operand`, which may be split into one for each factor, or merged with another.
    pub(super) fn of_logarithm_of(self, operand: Self) -> Self {
        let spread = operand.spread();
        Self {
            magnitude: self.magnitude.max(2.0 * spread.log2()),
            logged: self.logged.max(spread),
            ..self
        }
    }

    /// For what is left of a `dividend` after a multiple of something is taken away. That is a difference, which
    /// keeps the dividend's error: `fract(x + n)` may become `fract(x)`.
    pub(super) const fn of_remainder_of(self, dividend: Self) -> Self {
        Self { magnitude: self.magnitude.max(dividend.magnitude), ..self }
    }

    pub(super) const fn magnitude(&self) -> f64 {
        self.magnitude
    }

    /// How many times a partial product, or its reciprocal, can exceed 1.
    pub(super) fn spread(&self) -> f64 {
        self.largest.max(self.smallest.recip())
    }

    /// With its own value and radius, and in all else the worse of the two.
    const fn beside(self, other: Self) -> Self {
        Self {
            magnitude: self.magnitude.max(other.magnitude),
            terms: self.terms.max(other.terms),
            factors: self.factors.max(other.factors),
            largest: self.largest.max(other.largest),
            smallest: self.smallest.min(other.smallest),
            is_polynomial: self.is_polynomial && other.is_polynomial,
            logged: self.logged.max(other.logged),
            grid: self.grid.coarser(other.grid),
            ..self
        }
    }
}

impl Add for Enclosure {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            radius: self.radius + other.radius,
            magnitude: self.magnitude + other.magnitude,
            terms: self.terms + other.terms,
            largest: self.largest + other.largest,
            logged: self.logged * other.logged,
            ..self.beside(other)
        }
    }
}

impl Mul for Enclosure {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self {
            value: self.value * other.value,
            radius: self.radius * other.magnitude + other.radius * self.magnitude,
            magnitude: self.magnitude * other.magnitude,
            terms: self.terms * other.terms,
            factors: self.factors + other.factors,
            largest: self.largest * other.largest,
            smallest: self.smallest * other.smallest,
            ..self.beside(other)
        }
    }
}

impl Neg for Enclosure {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, ..self }
    }
}
