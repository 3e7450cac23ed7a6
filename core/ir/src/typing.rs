//! The types and flags that each operation takes.

use smallvec::{SmallVec, smallvec};

use crate::{Flags, Float, IntOp, MathOp, Op, Resize, Scalar, SignOp, ToIntOp, Type};

impl Op {
    /// The number of operands; a phi's depends on its block.
    pub const fn arity(self) -> Option<usize> {
        use {IntOp::*, MathOp::*};
        Some(match self {
            Self::Math(
                Sqrt | Rcp | Floor | Ceil | FTrunc | Round | RoundEven | Rint | NearbyInt | Fract
                | Frexp | Saturate | Sign | Quantize | Canonicalize | FpExt | FpTrunc | SiToFp
                | UiToFp,
            )
            | Self::Sign(SignOp::FNeg | SignOp::FAbs)
            | Self::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi | ToIntOp::FrexpExponent)
            | Self::Int(Abs | CtLz | CtTz | CtPop | BSwap)
            | Self::IsFpClass(_)
            | Self::Resize(_)
            | Self::Bitcast
            | Self::Freeze
            | Self::Assume
            | Self::ExtractLane(_) => 1,
            Self::Math(Fma | FMulAdd | FClamp | NClamp) | Self::Int(FShl | FShr) | Self::Select => {
                3
            }
            Self::Math(_)
            | Self::Sign(SignOp::CopySign)
            | Self::ToInt(ToIntOp::RemQuo)
            | Self::FCmp(_)
            | Self::Int(_)
            | Self::ICmp(_)
            | Self::InsertLane(_)
            | Self::Shuffle(_) => 2,
            Self::Phi => return None,
        })
    }

    /// The flags that LLVM's syntax has for the operation when it gives a `result`.
    pub fn llvm_flags(self, result: Type) -> Flags {
        use IntOp::*;
        match self {
            Self::Math(MathOp::UiToFp) | Self::Resize(Resize::ZExt) => Flags::NNEG,
            Self::Math(MathOp::SiToFp | MathOp::Frexp) => Flags::empty(),
            Self::Math(_) | Self::Sign(_) | Self::FCmp(_) => Flags::FAST_MATH,
            Self::Select | Self::Phi if result.is_float() => Flags::FAST_MATH,
            Self::Int(Add | Sub | Mul | Shl) | Self::Resize(Resize::Trunc) => {
                Flags::NUW | Flags::NSW
            }
            Self::Int(LShr | AShr | UDiv | SDiv) => Flags::EXACT,
            Self::Int(Or) => Flags::DISJOINT,
            Self::Int(Abs) => Flags::NSW,
            Self::Int(CtLz | CtTz) => Flags::NONZERO,
            Self::ICmp(_) => Flags::SAMESIGN,
            _ => Flags::empty(),
        }
    }

    /// Whether the `flags` mean something here, in some language.
    pub(crate) fn can_carry(self, flags: Flags, first: Type, result: Type) -> bool {
        self.llvm_flags(result).contains(flags & Flags::INTEGER)
            && (first.is_float() || result.is_float() || Flags::INTEGER.contains(flags))
            && (flags & Flags::ROUNDING).bits().count_ones() <= 1
    }

    /// Whether the operation takes `operands` to `result`.
    pub fn accepts(self, operands: &[Type], result: Type) -> bool {
        let Some(&first) = operands.first() else { return false };
        let all_are = |ty: Type| operands.iter().all(|&operand| operand == ty);
        let converts = |floats: [bool; 2]| {
            [first.is_float(), result.is_float()] == floats && first.lanes == result.lanes
        };
        let (widens, narrows) = (first.width() < result.width(), first.width() > result.width());
        self.arity().is_none_or(|arity| arity == operands.len())
            && match self {
                Self::Math(MathOp::FpExt) => converts([true, true]) && widens,
                Self::Math(MathOp::FpTrunc) => converts([true, true]) && narrows,
                Self::Math(MathOp::SiToFp | MathOp::UiToFp) => converts([false, true]),
                Self::Math(MathOp::Ldexp) => {
                    (result.is_float() && first == result)
                        && (!operands[1].is_float() && operands[1].lanes == result.lanes)
                }
                Self::Math(_) | Self::Sign(_) => result.is_float() && all_are(result),
                Self::ToInt(_) => converts([true, false]) && all_are(first),
                Self::FCmp(_) | Self::IsFpClass(_) => {
                    first.is_float() && all_are(first) && result == first.as_bool()
                }
                Self::Int(op) => {
                    let has_pairs_of_bytes = result.scalar.width().is_multiple_of(16);
                    !result.is_float()
                        && all_are(result)
                        && (op != IntOp::BSwap || has_pairs_of_bytes)
                }
                Self::ICmp(_) => !first.is_float() && all_are(first) && result == first.as_bool(),
                Self::Resize(Resize::Trunc) => converts([false, false]) && narrows,
                Self::Resize(_) => converts([false, false]) && widens,
                Self::Bitcast => first.width() == result.width(),
                Self::Select => {
                    (first == Type::BOOL || first == result.as_bool())
                        && operands[1..] == [result, result]
                }
                Self::Phi | Self::Freeze => all_are(result),
                Self::Assume => first == Type::BOOL && result == Type::BOOL,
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

    /// The commonest operand and result types of the operation among values shaped like `float`.
    pub fn usual_types(self, float: Type) -> (SmallVec<[Type; 3]>, Type) {
        let (int, word) = (float.as_int(), float.with_scalar(Scalar::Int(32)));
        let pair = float.with_lanes(2);
        let uniform = |from, to| (smallvec![from; self.arity().unwrap_or(2)], to);
        match self {
            Self::Math(MathOp::FpExt) => {
                uniform(float, float.with_scalar(Scalar::Float(Float::Double)))
            }
            Self::Math(MathOp::FpTrunc) if float.format() == Some(Float::Double) => {
                uniform(float, float.with_scalar(Scalar::Float(Float::Single)))
            }
            Self::Math(MathOp::FpTrunc) => {
                uniform(float, float.with_scalar(Scalar::Float(Float::Half)))
            }
            Self::Math(MathOp::SiToFp | MathOp::UiToFp) => uniform(word, float),
            Self::Math(MathOp::Ldexp) => (smallvec![float, word], float),
            Self::Math(_) | Self::Sign(_) | Self::Phi | Self::Freeze => uniform(float, float),
            Self::ToInt(_) => uniform(float, word),
            Self::FCmp(_) | Self::IsFpClass(_) => uniform(float, float.as_bool()),
            Self::Int(_) => uniform(int, int),
            Self::ICmp(_) => uniform(int, float.as_bool()),
            Self::Resize(Resize::Trunc) => uniform(int, float.with_scalar(Scalar::Int(8))),
            Self::Resize(_) => uniform(float.as_bool(), int),
            Self::Bitcast => uniform(float, int),
            Self::Select => (smallvec![float.as_bool(), float, float], float),
            Self::Assume => uniform(Type::BOOL, Type::BOOL),
            Self::ExtractLane(_) => uniform(pair, float.with_lanes(1)),
            Self::InsertLane(_) => (smallvec![pair, float.with_lanes(1)], pair),
            Self::Shuffle(_) => uniform(pair, pair),
        }
    }
}
