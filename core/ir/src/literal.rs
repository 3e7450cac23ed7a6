//! Concrete values: constants, inputs and results.

use std::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Lane {
    Bits(u64),
    /// Any bits, chosen anew at each use.
    Undef,
    Poison,
}

impl Lane {
    pub const fn bits(self) -> Option<u64> {
        match self {
            Self::Bits(bits) => Some(bits),
            Self::Undef | Self::Poison => None,
        }
    }
}

/// Written as hex, `0x7fc00000`, and a vector as `<0x0001 poison>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Literal {
    pub ty: Type,
    pub lanes: SmallVec<[Lane; 2]>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not the bits of a {ty}")]
pub struct LiteralError {
    text: String,
    ty: Type,
}

impl Literal {
    pub fn filled(ty: Type, lane: Lane) -> Self {
        Self { ty, lanes: SmallVec::from_elem(lane, ty.lane_count()) }
    }

    pub fn splat(ty: Type, bits: u64) -> Self {
        Self::filled(ty, Lane::Bits(bits))
    }

    pub fn from_bits(ty: Type, lanes: impl IntoIterator<Item = u64>) -> Self {
        Self { ty, lanes: lanes.into_iter().map(Lane::Bits).collect() }
    }

    /// The bits of the lanes that have any.
    pub fn bits(&self) -> impl Iterator<Item = u64> {
        self.lanes.iter().filter_map(|lane| lane.bits())
    }

    pub fn is_defined(&self) -> bool {
        self.bits().count() == self.lanes.len()
    }

    pub(crate) fn fits_its_type(&self) -> bool {
        self.lanes.len() == self.ty.lane_count()
            && self.bits().all(|bits| bits <= self.ty.scalar.mask())
    }

    /// Reads what `Display` writes.
    pub fn parse(text: &str, ty: Type) -> Result<Self, LiteralError> {
        let vector = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        let lanes = vector.unwrap_or(text).split_whitespace().map(|lane| match lane {
            "undef" => Some(Lane::Undef),
            "poison" => Some(Lane::Poison),
            _ => u64::from_str_radix(lane.strip_prefix("0x")?, 16).ok().map(Lane::Bits),
        });
        lanes
            .collect::<Option<_>>()
            .map(|lanes| Self { ty, lanes })
            .filter(Self::fits_its_type)
            .ok_or_else(|| LiteralError { text: text.to_owned(), ty })
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self.ty.scalar.width().div_ceil(4) as usize;
        let lanes = self.lanes.iter().map(|lane| match lane {
            Lane::Bits(bits) => format!("0x{bits:0digits$x}"),
            Lane::Undef => "undef".to_owned(),
            Lane::Poison => "poison".to_owned(),
        });
        let lanes = lanes.collect::<Vec<_>>().join(" ");
        if self.ty.is_vector() { write!(f, "<{lanes}>") } else { f.write_str(&lanes) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Float;

    #[test]
    fn text_round_trips_and_must_fit_the_type() {
        let pair = Type::float(Float::Half).with_lanes(2);
        assert_eq!(Literal::parse("<0x1 poison>", pair).unwrap().to_string(), "<0x0001 poison>");
        for wrong in ["0x1", "<0x1 0x10000>", "<0x1 0x2 0x3>", "<1 2>", ""] {
            assert!(Literal::parse(wrong, pair).is_err(), "{wrong}");
        }
    }
}
