//! Intervals of numbers, and their way into a set of bit patterns.

use canonball_ir::{Classes, Float, Rounding};
use itertools::Itertools;

use super::set::{Member, Set};
use crate::{Freedom, Freedoms, real::Real};

/// Orders the numbers by value, with -0 just below +0.
pub(super) const fn rank(float: Float, bits: u64) -> i64 {
    let magnitude = float.magnitude(bits) as i64;
    if float.is_negative(bits) { !magnitude } else { magnitude }
}

/// Every number between the least and the greatest that it was shown.
pub(super) struct Hull {
    float: Float,
    low: i64,
    high: i64,
}

impl Hull {
    pub(super) const fn new(float: Float) -> Self {
        Self { float, low: i64::MAX, high: i64::MIN }
    }

    pub(super) fn include(&mut self, rank: i64) {
        (self.low, self.high) = (self.low.min(rank), self.high.max(rank));
    }

    pub(super) fn extend(&mut self, numbers: impl IntoIterator<Item = u64>) {
        numbers.into_iter().for_each(|bits| self.include(rank(self.float, bits)));
    }

    pub(super) fn add_to(&self, set: &mut Set, freedoms: Freedoms) {
        if self.high >= 0 {
            set.add(Member::range(self.low.max(0) as u64, self.high as u64, freedoms));
        }
        if self.low < 0 {
            let negative = |rank: i64| !rank as u64 | self.float.sign_bit();
            set.add(Member::range(negative(self.high.min(-1)), negative(self.low), freedoms));
        }
    }
}

/// Adds the floats from `low` to `high`, and the next one beyond each.
pub(super) fn add_between(set: &mut Set, float: Float, [low, high]: [f64; 2], freedom: Freedom) {
    let mut hull = Hull::new(float);
    // A real zero has no sign.
    let [low, high] = [if low == 0.0 { -0.0 } else { low }, if high == 0.0 { 0.0 } else { high }];
    hull.extend(Real::of(low).round(float, Rounding::Down));
    hull.extend(Real::of(high).round(float, Rounding::Up));
    hull.add_to(set, freedom.into());
}

/// Its least and greatest member, if all are finite.
pub(super) fn bounds(set: &Set, float: Float) -> Option<[f64; 2]> {
    set.pieces(float).all(|(class, _)| Classes::FINITE.contains(class)).then_some(())?;
    let ends = set.pieces(float).flat_map(|(_, piece)| [piece.first, piece.last]);
    ends.map(|bits| float.to_f64(bits)).minmax().into_option().map(Into::into)
}
