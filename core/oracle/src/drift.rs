//! How far a legal rewrite moved a result from the reference.

use std::cmp::Reverse;

use canonball_ir::{Classes, Float, Scalar};
use itertools::izip;

use crate::{Column, Inputs};

/// The greatest is the one that a programmer most wants to see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Drift {
    /// Nothing about it is subnormal, infinite or a NaN.
    is_ordinary: bool,
    /// The binary exponent of the relative change, which is 0 if no digit is left.
    lost_digits: i32,
    /// The greatest binary exponent of an argument, up or down.
    remoteness: Reverse<i32>,
}

impl Drift {
    /// `None` if the `observed` numbers of that `row` are those of the `reference`, or if either is poison.
    pub(crate) fn of(
        inputs: &Inputs,
        [reference, observed]: [&Column; 2],
        row: usize,
    ) -> Option<Self> {
        [reference, observed].iter().all(|column| column.literal(row).is_defined()).then_some(())?;
        let change = |(a, b): (u64, u64)| match reference.ty.scalar {
            Scalar::Float(float) if float.is_nan(a) && float.is_nan(b) => None,
            Scalar::Float(float) => {
                let [a, b] = [a, b].map(|bits| float.to_f64(bits));
                (a != b).then(|| libm::ilogb(((a - b).abs() / a.abs().max(b.abs())).min(1.0)))
            }
            Scalar::Int(_) => (a != b).then_some(0),
        };
        let lost_digits =
            izip!(reference.row_bits(row), observed.row_bits(row)).filter_map(change).max()?;
        let is_ordinary = floats(inputs.columns().iter().chain([reference, observed]), row)
            .all(|(float, bits)| (Classes::NORMAL | Classes::ZERO).contains(float.classify(bits)));
        let exponents = floats(inputs.columns().iter(), row)
            .map(|(float, bits)| libm::frexp(float.to_f64(bits)).1.abs());
        Some(Self { is_ordinary, lost_digits, remoteness: Reverse(exponents.max().unwrap_or(0)) })
    }
}

fn floats<'c>(
    columns: impl Iterator<Item = &'c Column>,
    row: usize,
) -> impl Iterator<Item = (Float, u64)> {
    columns
        .filter_map(|column| Some((column.ty.format()?, column)))
        .flat_map(move |(float, column)| column.row_bits(row).map(move |bits| (float, bits)))
}
