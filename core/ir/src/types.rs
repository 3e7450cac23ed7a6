//! Scalar and short vector types.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Float;

pub const MAX_LANES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Float(Float),
    /// An integer of 1 to 64 bits.
    Int(u8),
}

impl Scalar {
    pub const BOOL: Self = Self::Int(1);

    #[inline]
    pub const fn width(self) -> u32 {
        match self {
            Self::Float(float) => float.width(),
            Self::Int(width) => width as u32,
        }
    }

    pub const fn format(self) -> Option<Float> {
        match self {
            Self::Float(float) => Some(float),
            Self::Int(_) => None,
        }
    }

    /// Every bit of the type, set.
    #[inline]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    #[inline]
    pub const fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    /// Reads `bits` as a two's complement number of this width.
    #[inline]
    pub const fn signed(self, bits: u64) -> i64 {
        (bits << (64 - self.width())) as i64 >> (64 - self.width())
    }
}

/// One lane is a scalar: there are no one-lane vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    pub const BOOL: Self = Self::int(1);

    pub const fn int(width: u8) -> Self {
        Self { scalar: Scalar::Int(width), lanes: 1 }
    }

    pub const fn float(float: Float) -> Self {
        Self { scalar: Scalar::Float(float), lanes: 1 }
    }

    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    pub const fn with_lanes(self, lanes: u8) -> Self {
        Self { lanes, ..self }
    }

    /// The integer type of the same shape.
    pub const fn as_int(self) -> Self {
        self.with_scalar(Scalar::Int(self.scalar.width() as u8))
    }

    pub const fn as_bool(self) -> Self {
        self.with_scalar(Scalar::BOOL)
    }

    /// The format of the lanes, if they are floats.
    pub const fn format(self) -> Option<Float> {
        self.scalar.format()
    }

    pub const fn is_float(self) -> bool {
        self.format().is_some()
    }

    pub const fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub const fn lane_count(self) -> usize {
        self.lanes as usize
    }

    /// The bits of all lanes together.
    #[inline]
    pub const fn width(self) -> u32 {
        self.scalar.width() * self.lanes as u32
    }

    /// Lane `lane` of a value of this type reinterpreted as lanes of `to`, little-endian: the
    /// lanes that it overlaps, each with the shift that brings it into place (left if positive).
    pub fn overlaps(self, to: Scalar, lane: usize) -> impl Iterator<Item = (usize, i32)> {
        let (from, to) = (self.scalar.width() as usize, to.width() as usize);
        let start = lane * to;
        (start / from..=(start + to - 1) / from)
            .map(move |source| (source, (source * from) as i32 - start as i32))
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Float(float) => f.write_str(float.name()),
            Self::Int(width) => write!(f, "i{width}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            write!(f, "<{} x {}>", self.lanes, self.scalar)
        } else {
            self.scalar.fmt(f)
        }
    }
}
