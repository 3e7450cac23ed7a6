//! The types and flags that each operation takes.

use smallvec::{SmallVec, smallvec};

use crate::{Flags, Float, MathOp, Op, Scalar, ToIntOp, Type, Typing};

const SINGLE: Type = Type::float(Float::Single);
const TWO_SINGLES: Type = SINGLE.with_lanes(2);
const TWO_HALVES: Type = Type::float(Float::Half).with_lanes(2);

impl Op {
    /// Between two types of which at least one is a float. `is_signed` is about the other.
    pub const fn conversion(from: Type, to: Type, is_signed: bool) -> Self {
        match (from.is_float(), to.is_float()) {
            (true, true) if from.width() < to.width() => Self::Math(MathOp::FpExt),
            (true, true) => Self::Math(MathOp::FpTrunc),
            (true, false) => Self::ToInt(if is_signed { ToIntOp::FpToSi } else { ToIntOp::FpToUi }),
            (false, _) => Self::Math(if is_signed { MathOp::SiToFp } else { MathOp::UiToFp }),
        }
    }

    /// The flags that LLVM's syntax has for the operation when it gives a `result`.
    pub fn llvm_flags(self, result: Type) -> Flags {
        let row = self.row();
        row.flags - Flags::FAST_MATH.when(!row.computes_on_floats && !result.is_float())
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
        let row = self.row();
        row.arity.is_none_or(|arity| arity == operands.len())
            && self.has_its_lanes_in(first)
            && match row.typing {
                Typing::Floats => result.is_float() && all_are(result),
                Typing::FloatAndInt => {
                    (result.is_float() && first == result)
                        && (!operands[1].is_float() && operands[1].lanes == result.lanes)
                }
                Typing::WiderFloat => converts([true, true]) && widens,
                Typing::NarrowerFloat => converts([true, true]) && narrows,
                Typing::FloatPair => all_are(SINGLE) && result == TWO_HALVES,
                Typing::FloatsToLane => {
                    first.is_float() && all_are(first) && result == first.with_lanes(1)
                }
                Typing::PairToWord => first == TWO_SINGLES && result == Type::int(32),
                Typing::WordToPair => first == Type::int(32) && result == TWO_SINGLES,
                Typing::IntToFloat => converts([false, true]),
                Typing::FloatsToInt => converts([true, false]) && all_are(first),
                Typing::FloatsToBool => {
                    first.is_float() && all_are(first) && result == first.as_bool()
                }
                Typing::Ints => !result.is_float() && all_are(result),
                Typing::BytePairs => {
                    !result.is_float()
                        && all_are(result)
                        && result.scalar.width().is_multiple_of(16)
                }
                Typing::IntsToBool => {
                    !first.is_float() && all_are(first) && result == first.as_bool()
                }
                Typing::WiderInt => converts([false, false]) && widens,
                Typing::NarrowerInt => converts([false, false]) && narrows,
                Typing::SameWidth => first.width() == result.width(),
                Typing::Choice => {
                    (first == Type::BOOL || first == result.as_bool())
                        && operands[1..] == [result, result]
                }
                Typing::Any => all_are(result),
                Typing::Bools => all_are(Type::BOOL) && result == Type::BOOL,
                Typing::FromLane => first.is_vector() && result == first.with_lanes(1),
                Typing::IntoLane => {
                    result.is_vector() && operands == [result, result.with_lanes(1)]
                }
                Typing::Shuffled => {
                    (first.is_vector() && result.is_vector())
                        && (all_are(first) && first.scalar == result.scalar)
                }
            }
    }

    /// Whether the lanes that it names, if any, exist in operands like `vector`.
    fn has_its_lanes_in(self, vector: Type) -> bool {
        match self {
            Self::ExtractLane(lane) | Self::InsertLane(lane) => lane < vector.lanes,
            Self::Shuffle(mask) => mask.iter().flatten().all(|&lane| lane / 2 < vector.lanes),
            _ => true,
        }
    }

    /// The commonest operand and result types of the operation among values shaped like `float`.
    pub fn usual_types(self, float: Type) -> (SmallVec<[Type; 3]>, Type) {
        let (int, word) = (float.as_int(), float.with_scalar(Scalar::Int(32)));
        let (pair, as_format) = (float.with_lanes(2), |to| float.with_scalar(Scalar::Float(to)));
        let uniform = |from, to| (smallvec![from; self.arity().unwrap_or(2)], to);
        match self.row().typing {
            Typing::Floats | Typing::Any => uniform(float, float),
            Typing::FloatAndInt => (smallvec![float, word], float),
            Typing::WiderFloat => uniform(float, as_format(Float::Double)),
            Typing::NarrowerFloat if float.format() == Some(Float::Double) => {
                uniform(float, as_format(Float::Single))
            }
            Typing::NarrowerFloat => uniform(float, as_format(Float::Half)),
            Typing::FloatPair => uniform(SINGLE, TWO_HALVES),
            Typing::FloatsToLane => uniform(pair, float.with_lanes(1)),
            Typing::PairToWord => uniform(TWO_SINGLES, Type::int(32)),
            Typing::WordToPair => uniform(Type::int(32), TWO_SINGLES),
            Typing::IntToFloat => uniform(word, float),
            Typing::FloatsToInt => uniform(float, word),
            Typing::FloatsToBool => uniform(float, float.as_bool()),
            Typing::Ints | Typing::BytePairs => uniform(int, int),
            Typing::IntsToBool => uniform(int, float.as_bool()),
            Typing::WiderInt => uniform(float.as_bool(), int),
            Typing::NarrowerInt => uniform(int, float.with_scalar(Scalar::Int(8))),
            Typing::SameWidth => uniform(float, int),
            Typing::Choice => (smallvec![float.as_bool(), float, float], float),
            Typing::Bools => uniform(Type::BOOL, Type::BOOL),
            Typing::FromLane => uniform(pair, float.with_lanes(1)),
            Typing::IntoLane => (smallvec![pair, float.with_lanes(1)], pair),
            Typing::Shuffled => uniform(pair, pair),
        }
    }
}
