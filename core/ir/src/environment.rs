//! The language that a program is written in, and the modes that it is declared to run in.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Flags, Float, Rounding};

/// Each has its own operations, flags and modes, and its own contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dialect {
    Llvm,
    /// SPIR-V for OpenCL.
    Kernel,
    /// SPIR-V for Vulkan.
    Shader,
    Ptx,
}

impl Dialect {
    pub const ALL: [Self; 4] = [Self::Llvm, Self::Kernel, Self::Shader, Self::Ptx];
}

/// What programs are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InstructionSet {
    Plain(Dialect),
    /// LLVM IR with NVVM's intrinsics.
    Nvvm,
    /// LLVM IR with the intrinsics of AMD's GPUs.
    Amdgcn,
}

impl InstructionSet {
    pub const LLVM: Self = Self::Plain(Dialect::Llvm);

    pub const fn dialect(self) -> Dialect {
        match self {
            Self::Plain(dialect) => dialect,
            Self::Nvvm | Self::Amdgcn => Dialect::Llvm,
        }
    }
}

/// What becomes of a subnormal. The contract decides whether flushing is required or only allowed.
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

/// The modes of one format.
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

/// SPIR-V's other execution modes for one format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Controls {
    /// SignedZeroInfNanPreserve.
    pub preserves_specials: bool,
    /// RoundingModeRTE or RoundingModeRTZ.
    pub rounding: Option<Rounding>,
    /// FPFastMathDefault.
    pub default_flags: Option<Flags>,
}

impl Controls {
    pub const NONE: Self = Self { preserves_specials: false, rounding: None, default_flags: None };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Environment {
    denormals: [Denormals; Float::IEEE.len()],
    controls: [Controls; Float::IEEE.len()],
    /// No entry point reaches the function, so it is not known who passes its arguments and takes
    /// its result, or with which flags.
    pub is_unlinked: bool,
}

impl Environment {
    pub const IEEE: Self = Self::uniform(Denormals::IEEE);

    pub const fn uniform(denormals: Denormals) -> Self {
        Self {
            denormals: [denormals; Float::IEEE.len()],
            controls: [Controls::NONE; Float::IEEE.len()],
            is_unlinked: false,
        }
    }

    /// That of a function which declares no mode.
    pub const fn plain(dialect: Dialect) -> Self {
        match dialect {
            Dialect::Llvm | Dialect::Ptx => Self::IEEE,
            Dialect::Kernel | Dialect::Shader => Self::uniform(Denormals::DYNAMIC),
        }
    }

    pub const fn of(self, float: Float) -> Denormals {
        self.denormals[modes_index(float)]
    }

    pub const fn with(mut self, float: Float, denormals: Denormals) -> Self {
        self.denormals[modes_index(float)] = denormals;
        self
    }

    pub const fn with_denormals_of(self, other: Self) -> Self {
        Self { denormals: other.denormals, ..self }
    }

    pub const fn controls(self, float: Float) -> Controls {
        self.controls[modes_index(float)]
    }

    pub const fn with_controls(mut self, float: Float, controls: Controls) -> Self {
        self.controls[modes_index(float)] = controls;
        self
    }

    pub fn map_controls(self, map: impl FnMut(Controls) -> Controls) -> Self {
        Self { controls: self.controls.map(map), ..self }
    }

    /// Whether any format has an FPFastMathDefault, which leaves the others without flags.
    pub fn has_default_flags(self) -> bool {
        self.controls.iter().any(|controls| controls.default_flags.is_some())
    }
}

/// LangRef, "denormal-fp-math": bfloat is in the mode of every type but float.
const fn modes_index(float: Float) -> usize {
    match float {
        Float::Half | Float::Single | Float::Double => float as usize,
        Float::BFloat => Float::Double as usize,
    }
}
