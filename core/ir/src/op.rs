//! The operations: their names, operand types and flags.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::{Classes, MAX_LANES, Type};

/// Operations that round, and may flush subnormals and choose a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum MathOp {
    FAdd,
    FSub,
    FMul,
    FDiv,
    Fma,
    MinNum,
    MaxNum,
    Canonicalize,
    FpExt,
    FpTrunc,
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
    ExtractLane(u8),
    InsertLane(u8),
    Shuffle(ShuffleMask),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    #[derive(Serialize, Deserialize)]
    pub struct Flags: u16 {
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
        /// A call of the OpenCL built-in, which follows OpenCL's rules wherever it appears.
        const OPENCL = 1 << 13;
    }
}

impl Flags {
    pub const FAST_MATH: Self = Self::from_bits_retain(0x7f);

    /// The flags' names in lower case, as LLVM spells them.
    pub fn words(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase())
    }
}

impl Op {
    /// LLVM's name for the instruction, or for the intrinsic without `llvm.` and its types.
    pub fn name(self) -> &'static str {
        match self {
            Self::Math(op) => op.into(),
            Self::Sign(op) => op.into(),
            Self::Int(op) => op.into(),
            Self::Resize(op) => op.into(),
            Self::FCmp(_) => "fcmp",
            Self::IsFpClass(_) => "is.fpclass",
            Self::ICmp(_) => "icmp",
            Self::Bitcast => "bitcast",
            Self::Select => "select",
            Self::Phi => "phi",
            Self::Freeze => "freeze",
            Self::ExtractLane(_) => "extractelement",
            Self::InsertLane(_) => "insertelement",
            Self::Shuffle(_) => "shufflevector",
        }
    }

    /// The operation called `name`, among those that the name alone determines.
    pub fn from_name(name: &str) -> Option<Self> {
        (name.parse().map(Self::Math))
            .or_else(|_| name.parse().map(Self::Sign))
            .or_else(|_| name.parse().map(Self::Int))
            .or_else(|_| name.parse().map(Self::Resize))
            .ok()
            .or_else(|| {
                let others = [Self::Bitcast, Self::Select, Self::Phi, Self::Freeze];
                others.into_iter().find(|op| op.name() == name)
            })
    }

    /// The name of the same operation in OpenCL C and in the OpenCL.std instruction set.
    pub const fn opencl_name(self) -> Option<&'static str> {
        match self {
            Self::Math(MathOp::Fma) => Some("fma"),
            Self::Math(MathOp::MinNum) => Some("fmin"),
            Self::Math(MathOp::MaxNum) => Some("fmax"),
            Self::Sign(SignOp::FAbs) => Some("fabs"),
            Self::Sign(SignOp::CopySign) => Some("copysign"),
            _ => None,
        }
    }

    pub fn from_opencl_name(name: &str) -> Option<Self> {
        let math = MathOp::VARIANTS.iter().copied().map(Self::Math);
        let sign = SignOp::VARIANTS.iter().copied().map(Self::Sign);
        math.chain(sign).find(|op| op.opencl_name() == Some(name))
    }

    /// The number of operands; a phi's depends on its block.
    pub const fn arity(self) -> Option<usize> {
        use MathOp::*;
        Some(match self {
            Self::Math(Canonicalize | FpExt | FpTrunc)
            | Self::Sign(SignOp::FNeg | SignOp::FAbs)
            | Self::IsFpClass(_)
            | Self::Resize(_)
            | Self::Bitcast
            | Self::Freeze
            | Self::ExtractLane(_) => 1,
            Self::Math(FAdd | FSub | FMul | FDiv | MinNum | MaxNum)
            | Self::Sign(SignOp::CopySign)
            | Self::FCmp(_)
            | Self::Int(_)
            | Self::ICmp(_)
            | Self::InsertLane(_)
            | Self::Shuffle(_) => 2,
            Self::Math(Fma) | Self::Select => 3,
            Self::Phi => return None,
        })
    }

    /// The flags that the operation may carry when it gives a `result`.
    pub fn allowed_flags(self, result: Type) -> Flags {
        match self {
            _ if self.opencl_name().is_some() => Flags::FAST_MATH | Flags::OPENCL,
            Self::Math(MathOp::FpExt | MathOp::FpTrunc) => Flags::FAST_MATH | Flags::OPENCL,
            Self::Math(_) | Self::Sign(_) | Self::FCmp(_) => Flags::FAST_MATH,
            Self::Select | Self::Phi if result.is_float() => Flags::FAST_MATH,
            Self::Int(IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Shl)
            | Self::Resize(Resize::Trunc) => Flags::NUW | Flags::NSW,
            Self::Int(IntOp::LShr | IntOp::AShr) => Flags::EXACT,
            Self::Int(IntOp::Or) => Flags::DISJOINT,
            Self::Resize(Resize::ZExt) => Flags::NNEG,
            Self::ICmp(_) => Flags::SAMESIGN,
            _ => Flags::empty(),
        }
    }

    /// Whether the operation takes `operands` to `result`.
    pub fn accepts(self, operands: &[Type], result: Type) -> bool {
        let Some(&first) = operands.first() else { return false };
        let all_are = |ty: Type| operands.iter().all(|&operand| operand == ty);
        let converts = |floats: bool, widens: bool| {
            (first.is_float(), result.is_float(), first.lanes) == (floats, floats, result.lanes)
                && first != result
                && (first.width() < result.width()) == widens
        };
        self.arity().is_none_or(|arity| arity == operands.len())
            && match self {
                Self::Math(MathOp::FpExt) => converts(true, true),
                Self::Math(MathOp::FpTrunc) => converts(true, false),
                Self::Math(_) | Self::Sign(_) => result.is_float() && all_are(result),
                Self::FCmp(_) | Self::IsFpClass(_) => {
                    first.is_float() && all_are(first) && result == first.as_bool()
                }
                Self::Int(_) => !result.is_float() && all_are(result),
                Self::ICmp(_) => !first.is_float() && all_are(first) && result == first.as_bool(),
                Self::Resize(resize) => converts(false, resize != Resize::Trunc),
                Self::Bitcast => first.width() == result.width(),
                Self::Select => {
                    (first == Type::BOOL || first == result.as_bool())
                        && operands[1..] == [result, result]
                }
                Self::Phi | Self::Freeze => all_are(result),
                Self::ExtractLane(lane) => {
                    first.is_vector() && lane < first.lanes && result == first.with_lanes(1)
                }
                Self::InsertLane(lane) => {
                    result.is_vector()
                        && lane < result.lanes
                        && operands == [result, result.with_lanes(1)]
                }
                Self::Shuffle(mask) => {
                    (first.is_vector() && result.is_vector())
                        && (all_are(first) && first.scalar == result.scalar)
                        && mask.iter().flatten().all(|&lane| lane < 2 * first.lanes)
                }
            }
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
