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
