//! The plain facts that every operation states about itself. The rows are in `op.rs`.

use crate::Flags;

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Where LLVM has the operation, its name there, without `llvm.` and types.
    pub name: &'static str,
    /// `None` for a phi, which has an operand for each predecessor.
    pub arity: Option<usize>,
    pub typing: Typing,
    /// Those that LLVM's syntax has for it. A select or a phi has them only on floats.
    pub flags: Flags,
    /// Whether it takes floats as numbers, and so meets a contract's rules for flushing and NaNs.
    /// The others move or test bits, or compute on integers.
    pub computes_on_floats: bool,
    /// Whether its exact result can lie between two floats.
    pub rounds: bool,
    pub monotonicity: Monotonicity,
    pub identities: Identities,
    pub undefined: Undefined,
}

/// The types that an operation takes and gives. Unless stated, all have the same number of lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    /// All of one float type.
    Floats,
    /// A float and an integer, to the type of the float.
    FloatAndInt,
    WiderFloat,
    NarrowerFloat,
    /// Two scalar floats, to a vector of two halves.
    FloatPair,
    /// Floats of one type, to the type of its lanes.
    FloatsToLane,
    /// Between a vector of two floats and a 32-bit integer.
    PairToWord,
    WordToPair,
    IntToFloat,
    FloatsToInt,
    FloatsToBool,
    /// All of one integer type.
    Ints,
    /// All of one integer type, which has an even number of bytes.
    BytePairs,
    IntsToBool,
    WiderInt,
    NarrowerInt,
    /// Any two types with as many bits in all.
    SameWidth,
    /// A condition, for the whole or for each lane, and two values of the result's type.
    Choice,
    /// All of one type, whichever it is.
    Any,
    /// All scalar booleans.
    Bools,
    /// From a vector to the type of its lanes.
    FromLane,
    /// A vector and one lane for it.
    IntoLane,
    /// Two vectors of one type, to any vector of such lanes.
    Shuffled,
}

/// How the result follows the operands, while each of those keeps its class and its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Monotonicity {
    /// In each operand, so the ends of the operands' ranges give the ends of the result's.
    Monotonic,
    /// Not monotonic, or not known to be. This is always sound.
    Irregular,
    /// The lesser operand. A number wins over a NaN, unless the contract says otherwise.
    Min,
    Max,
    /// The lesser operand, or a NaN if either is one.
    MinOrNan,
    MaxOrNan,
}

/// Whether an identity of real numbers can change the result, as `reassoc` and `contract` allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identities {
    Never,
    /// Only together with another such operation, as in `sqrt(x) * sqrt(x)`.
    InChains,
    /// Even alone, given a constant or a repeated operand, as in `x / x`.
    Alone,
}

/// The operands that an operation has no result for, whatever its flags. What a conversion makes of
/// a float that is out of range is left to the contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    Nowhere,
    /// A shift by the width or more gives poison.
    LongShift,
    /// The rest are undefined behaviour.
    ZeroDivisor,
    ZeroDivisorOrOverflow,
    FalseOperand,
}
