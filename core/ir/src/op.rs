//! The operations and their names.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::{Classes, MAX_LANES};

/// Operations that round, and may flush subnormals and choose a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum MathOp {
    FAdd,
    FSub,
    FMul,
    FDiv,
    /// The remainder with the sign of the dividend, as C's `fmod`.
    FRem,
    /// The remainder with the sign of the divisor.
    FMod,
    /// The remainder after a quotient that is rounded to nearest.
    Remainder,
    Fma,
    /// A multiplication and an addition that may fuse.
    FMulAdd,
    Sqrt,
    Rcp,
    Floor,
    Ceil,
    FTrunc,
    Round,
    RoundEven,
    Rint,
    NearbyInt,
    Fract,
    Ldexp,
    /// The significand that `frexp` gives.
    Frexp,
    MinNum,
    MaxNum,
    Minimum,
    Maximum,
    MinimumNum,
    MaximumNum,
    /// GLSL's and OpenCL's `min`, which need not cope with a NaN.
    FMin,
    FMax,
    /// `fmin(fmax(x, low), high)`
    FClamp,
    /// `minnum(maxnum(x, low), high)`
    NClamp,
    Saturate,
    Sign,
    /// To a value that half can hold, without its subnormals.
    Quantize,
    Canonicalize,
    FpExt,
    FpTrunc,
    SiToFp,
    UiToFp,
}

/// Operations from floats to an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum ToIntOp {
    FpToSi,
    FpToUi,
    #[strum(serialize = "frexp.exponent")]
    FrexpExponent,
    /// The low bits of the quotient that goes with `remainder`.
    RemQuo,
}

/// Operations on the sign alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum SignOp {
    FNeg,
    FAbs,
    CopySign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    SMin,
    SMax,
    UMin,
    UMax,
    Abs,
    CtLz,
    CtTz,
    CtPop,
    BSwap,
    FShl,
    FShr,
    #[strum(serialize = "uadd.sat")]
    UAddSat,
    #[strum(serialize = "usub.sat")]
    USubSat,
    #[strum(serialize = "sadd.sat")]
    SAddSat,
    #[strum(serialize = "ssub.sat")]
    SSubSat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Resize {
    ZExt,
    SExt,
    Trunc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum IntPredicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

bitflags::bitflags! {
    /// A float comparison, as the outcomes for which it is true. Numbered like LLVM's predicates.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Relations: u8 {
        const EQUAL = 1;
        const GREATER = 2;
        const LESS = 4;
        const UNORDERED = 8;
    }
}

impl Relations {
    const NAMES: [&str; 16] = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", //
        "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
    ];

    pub const fn name(self) -> &'static str {
        Self::NAMES[(self.bits() & 15) as usize]
    }

    pub fn from_predicate(name: &str) -> Option<Self> {
        Self::from_bits(Self::NAMES.iter().position(|&known| known == name)? as u8)
    }
}

/// For each result lane, a lane of the two operands laid end to end, or `None` for poison.
pub type ShuffleMask = [Option<u8>; MAX_LANES];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Math(MathOp),
    Sign(SignOp),
    ToInt(ToIntOp),
    FCmp(Relations),
    IsFpClass(Classes),
    Int(IntOp),
    ICmp(IntPredicate),
    Resize(Resize),
    Bitcast,
    Select,
    /// One operand for each predecessor of its block, in the order of the blocks.
    Phi,
    Freeze,
    /// Gives its operand, and the behaviour is undefined unless that is true.
    Assume,
    ExtractLane(u8),
    InsertLane(u8),
    Shuffle(ShuffleMask),
}

impl Op {
    /// One of each operation, with some predicate, mask or lane where it has one.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let mut middle_lanes = [None; MAX_LANES];
        middle_lanes[..2].copy_from_slice(&[Some(1), Some(2)]);
        (MathOp::VARIANTS.iter().copied().map(Self::Math))
            .chain(SignOp::VARIANTS.iter().copied().map(Self::Sign))
            .chain(ToIntOp::VARIANTS.iter().copied().map(Self::ToInt))
            .chain([Self::FCmp(Relations::LESS), Self::IsFpClass(Classes::NAN)])
            .chain(IntOp::VARIANTS.iter().copied().map(Self::Int))
            .chain(Resize::VARIANTS.iter().copied().map(Self::Resize))
            .chain([Self::ICmp(IntPredicate::Ult), Self::Bitcast, Self::Select, Self::Phi])
            .chain([Self::Freeze, Self::Assume, Self::ExtractLane(1), Self::InsertLane(1)])
            .chain([Self::Shuffle(middle_lanes)])
    }

    /// Where LLVM has the operation, its name there, without `llvm.` and types.
    pub fn name(self) -> &'static str {
        match self {
            Self::Math(op) => op.into(),
            Self::Sign(op) => op.into(),
            Self::ToInt(op) => op.into(),
            Self::Int(op) => op.into(),
            Self::Resize(op) => op.into(),
            Self::FCmp(_) => "fcmp",
            Self::IsFpClass(_) => "is.fpclass",
            Self::ICmp(_) => "icmp",
            Self::Bitcast => "bitcast",
            Self::Select => "select",
            Self::Phi => "phi",
            Self::Freeze => "freeze",
            Self::Assume => "assume",
            Self::ExtractLane(_) => "extractelement",
            Self::InsertLane(_) => "insertelement",
            Self::Shuffle(_) => "shufflevector",
        }
    }

    /// The operation called `name`, among those that the name alone determines.
    pub fn from_name(name: &str) -> Option<Self> {
        (name.parse().map(Self::Math))
            .or_else(|_| name.parse().map(Self::Sign))
            .or_else(|_| name.parse().map(Self::ToInt))
            .or_else(|_| name.parse().map(Self::Int))
            .or_else(|_| name.parse().map(Self::Resize))
            .ok()
            .or_else(|| {
                let others = [Self::Bitcast, Self::Select, Self::Phi, Self::Freeze, Self::Assume];
                others.into_iter().find(|op| op.name() == name)
            })
    }

    /// The twin that stands for it in a finding, if the bug is in both.
    pub const fn plainer(self) -> Option<Self> {
        use MathOp::*;
        let Self::Math(op) = self else { return None };
        Some(Self::Math(match op {
            FSub => FAdd,
            FDiv => FMul,
            FMulAdd => Fma,
            MaxNum => MinNum,
            Maximum => Minimum,
            MaximumNum => MinimumNum,
            FMax => FMin,
            Ceil | FTrunc | Round | RoundEven | Rint | NearbyInt => Floor,
            _ => return None,
        }))
    }

    /// Whether it can make the behaviour undefined, and so matters even if nothing uses it.
    pub const fn can_trap(self) -> bool {
        use IntOp::*;
        matches!(self, Self::Assume | Self::Int(UDiv | SDiv | URem | SRem))
    }

    /// For an operation that only moves lanes: the operand and the lane in it that give result
    /// lane `lane`, or `None` for poison. `operand_lanes` is the length of the first operand.
    pub fn lane_source(self, lane: usize, operand_lanes: usize) -> Option<(usize, usize)> {
        match self {
            Self::ExtractLane(index) => Some((0, usize::from(index))),
            Self::InsertLane(index) if usize::from(index) == lane => Some((1, 0)),
            Self::Shuffle(mask) => {
                mask[lane].map(usize::from).map(|at| (at / operand_lanes, at % operand_lanes))
            }
            _ => Some((0, lane)),
        }
    }
}
