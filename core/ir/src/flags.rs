//! What an instruction carries besides its operation: fast-math flags, promises about integers, and
//! the modifiers and decorations of PTX and SPIR-V.

use serde::{Deserialize, Serialize};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    #[derive(Serialize, Deserialize)]
    pub struct Flags: u32 {
        const REASSOC = 1;
        const NNAN = 1 << 1;
        const NINF = 1 << 2;
        const NSZ = 1 << 3;
        const ARCP = 1 << 4;
        const CONTRACT = 1 << 5;
        const AFN = 1 << 6;

        const NUW = 1 << 7;
        const NSW = 1 << 8;
        const EXACT = 1 << 9;
        const DISJOINT = 1 << 10;
        const NNEG = 1 << 11;
        const SAMESIGN = 1 << 12;
        /// Counting the zeros of 0 gives poison.
        const NONZERO = 1 << 13;

        /// A call of the OpenCL built-in, which follows OpenCL's rules wherever it appears.
        const OPENCL = 1 << 14;
        /// A call of the NVVM intrinsic, which follows PTX's rules wherever it appears.
        const NVVM = 1 << 15;

        const RN = 1 << 16;
        const RZ = 1 << 17;
        const RP = 1 << 18;
        const RM = 1 << 19;
        /// PTX's `.approx`, or LLVM's `!fpmath`.
        const APPROX = 1 << 20;
        /// PTX's `div.full`.
        const FULL = 1 << 21;
        const FTZ = 1 << 22;
        /// A conversion to an integer that clamps.
        const SAT = 1 << 23;

        /// SPIR-V's NoContraction.
        const PRECISE = 1 << 24;
        /// The fast-math flags are an FPFastMathMode decoration, which overrides every default.
        const EXPLICIT = 1 << 25;
        /// A call of the `llvm.amdgcn` intrinsic, which means AMD's instruction wherever it appears.
        const AMDGCN = 1 << 26;
        /// A call of the function of C's library, and not of LLVM's intrinsic for it.
        const LIBC = 1 << 27;
        /// One of LLVM's constrained intrinsics. Without a rounding flag, its mode is `round.dynamic`.
        const CONSTRAINED = 1 << 28;
        /// With `CONSTRAINED`: `fpexcept.strict`.
        const TRAPPING = 1 << 29;
        /// With `CONSTRAINED`: the function itself has set the rounding mode, and does not assume it.
        const SETMODE = 1 << 30;
    }
}

/// Each is named as in a constrained intrinsic, after `round.`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[derive(strum::Display, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Rounding {
    #[strum(serialize = "tonearest")]
    Nearest,
    #[strum(serialize = "towardzero")]
    TowardZero,
    #[strum(serialize = "upward")]
    Up,
    #[strum(serialize = "downward")]
    Down,
}

impl Rounding {
    pub const ALL: [Self; 4] = [Self::Nearest, Self::TowardZero, Self::Up, Self::Down];

    /// By the number that C's `FLT_ROUNDS` gives it, as LLVM's intrinsics do.
    pub fn from_number(number: u64) -> Option<Self> {
        [Self::TowardZero, Self::Nearest, Self::Up, Self::Down].get(number as usize).copied()
    }

    pub const fn flag(self) -> Flags {
        Flags::from_bits_retain(Flags::RN.bits() << self as u32)
    }
}

impl Flags {
    pub const FAST_MATH: Self = Self::from_bits_retain(0x7f);
    /// The fast-math flags that speak of values, and not of rewriting.
    pub const VALUE: Self = Self::NNAN.union(Self::NINF).union(Self::NSZ);
    pub const REWRITING: Self = Self::FAST_MATH.difference(Self::VALUE);
    pub const INTEGER: Self = Self::from_bits_retain(0x7f << 7);
    /// Those that make an instruction an intrinsic of one target.
    pub const TARGET: Self = Self::NVVM.union(Self::AMDGCN);
    pub const ROUNDING: Self = Self::from_bits_retain(0xf << 16);

    /// The flags' names in lower case, as LLVM and PTX spell them.
    pub fn words(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase())
    }

    pub fn from_word(word: &str) -> Option<Self> {
        let mut known = Self::all().iter_names();
        known.find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, flag)| flag)
    }

    /// Those that make an instruction another operation, such as `ftz`.
    pub fn modifiers(self) -> Self {
        self - Self::FAST_MATH - Self::INTEGER - Self::PRECISE - Self::EXPLICIT - Self::TRAPPING
    }

    pub fn rounding(self) -> Option<Rounding> {
        Rounding::ALL.into_iter().find(|rounding| self.contains(rounding.flag()))
    }

    pub const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}
