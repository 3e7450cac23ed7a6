//! The denormal modes that a program is declared to run in.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Float;

/// What becomes of a subnormal. The contract decides whether that is a duty or a licence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum DenormalMode {
    #[default]
    Ieee,
    PreserveSign,
    PositiveZero,
    /// Not declared: the platform decides at run time.
    Dynamic,
}

impl DenormalMode {
    pub const fn flushes(self) -> bool {
        matches!(self, Self::PreserveSign | Self::PositiveZero)
    }
}

/// The modes of one width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize)]
pub struct Denormals {
    pub output: DenormalMode,
    pub input: DenormalMode,
}

impl Denormals {
    pub const IEEE: Self = Self::both(DenormalMode::Ieee);
    pub const PRESERVE_SIGN: Self = Self::both(DenormalMode::PreserveSign);
    pub const DYNAMIC: Self = Self::both(DenormalMode::Dynamic);

    pub const fn both(mode: DenormalMode) -> Self {
        Self { output: mode, input: mode }
    }

    pub const fn flushes(self) -> bool {
        self.output.flushes() || self.input.flushes()
    }
}

/// In LLVM's order, output first.
impl fmt::Display for Denormals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.output, self.input)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Environment([Denormals; 3]);

impl Environment {
    pub const IEEE: Self = Self::uniform(Denormals::IEEE);

    pub const fn uniform(denormals: Denormals) -> Self {
        Self([denormals; 3])
    }

    pub const fn of(self, float: Float) -> Denormals {
        self.0[float as usize]
    }

    pub const fn with(mut self, float: Float, denormals: Denormals) -> Self {
        self.0[float as usize] = denormals;
        self
    }
}
