//! The operations, each with its [`Row`].

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::{
    Classes, Flags, Identities::*, MAX_LANES, Monotonicity::*, Row, Typing::*, Undefined::*,
};

/// Declares each enum with its rows. After the enum's name come the fields of [`Row`] that each of
/// its operations states, and a row with the fields that they all share.
macro_rules! operations {
    ($($(#[$about:meta])* $family:ident ($($field:ident),*) $shared:ident {
        $($(#[$doc:meta])* $op:ident $name:tt $arity:literal $facts:expr,)*
    })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[derive(Serialize, Deserialize, EnumString, IntoStaticStr, VariantArray)]
        pub enum $family {
            $($(#[$doc])* #[strum(serialize = $name)] $op,)*
        }

        impl $family {
            #[inline(always)]
            pub const fn row(self) -> Row {
                let (name, arity, ($($field),*)) = match self {
                    $(Self::$op => ($name, Some($arity), $facts),)*
                };
                Row { name, arity, $($field,)* ..$shared }
            }
        }
    )*};
}

// Each row starts with the operation, its name and its number of operands.
operations! {
    /// Operations that give a float, and may round, flush subnormals and choose a NaN.
    MathOp (typing, flags, rounds, monotonicity, identities) ON_FLOATS {
        FAdd         "fadd"         2 (Floats,        FAST, ROUNDS, Monotonic, Alone),
        FSub         "fsub"         2 (Floats,        FAST, ROUNDS, Monotonic, Alone),
        FMul         "fmul"         2 (Floats,        FAST, ROUNDS, Monotonic, Alone),
        FDiv         "fdiv"         2 (Floats,        FAST, ROUNDS, Monotonic, Alone),
        /// The remainder with the sign of the dividend, as C's `fmod`.
        FRem         "frem"         2 (Floats,        FAST, EXACT,  Irregular, Alone),
        /// The remainder with the sign of the divisor.
        FMod         "fmod"         2 (Floats,        FAST, ROUNDS, Irregular, Alone),
        /// The remainder after a quotient that is rounded to nearest.
        Remainder    "remainder"    2 (Floats,        FAST, EXACT,  Irregular, Alone),
        Fma          "fma"          3 (Floats,        FAST, ROUNDS, Monotonic, Alone),
        /// A multiplication and an addition that may fuse.
        FMulAdd      "fmuladd"      3 (Floats,        FAST, ROUNDS, Monotonic, Alone),
        /// AMD's forms, in which a product with a zero is +0, whatever the other factor is.
        FMulLegacy   "fmul.legacy"  2 (Floats,        FAST, ROUNDS, Monotonic, Alone),
        FmaLegacy    "fma.legacy"   3 (Floats,        FAST, ROUNDS, Monotonic, Alone),
        Sqrt         "sqrt"         1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Rcp          "rcp"          1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Rsqrt        "rsqrt"        1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Floor        "floor"        1 (Floats,        FAST, EXACT,  Monotonic, Never),
        Ceil         "ceil"         1 (Floats,        FAST, EXACT,  Monotonic, Never),
        FTrunc       "ftrunc"       1 (Floats,        FAST, EXACT,  Monotonic, Never),
        Round        "round"        1 (Floats,        FAST, EXACT,  Monotonic, Never),
        RoundEven    "roundeven"    1 (Floats,        FAST, EXACT,  Monotonic, Never),
        Rint         "rint"         1 (Floats,        FAST, EXACT,  Monotonic, Never),
        NearbyInt    "nearbyint"    1 (Floats,        FAST, EXACT,  Monotonic, Never),
        Fract        "fract"        1 (Floats,        FAST, ROUNDS, Irregular, InChains),
        Ldexp        "ldexp"        2 (FloatAndInt,   FAST, ROUNDS, Monotonic, InChains),
        /// The significand that `frexp` gives.
        Frexp        "frexp"        1 (Floats,        NONE, EXACT,  Irregular, Never),
        MinNum       "minnum"       2 (Floats,        FAST, EXACT,  Min,       Never),
        MaxNum       "maxnum"       2 (Floats,        FAST, EXACT,  Max,       Never),
        Minimum      "minimum"      2 (Floats,        FAST, EXACT,  MinOrNan,  Never),
        Maximum      "maximum"      2 (Floats,        FAST, EXACT,  MaxOrNan,  Never),
        MinimumNum   "minimumnum"   2 (Floats,        FAST, EXACT,  Min,       Never),
        MaximumNum   "maximumnum"   2 (Floats,        FAST, EXACT,  Max,       Never),
        /// GLSL's and OpenCL's `min`, which need not cope with a NaN.
        FMin         "fmin"         2 (Floats,        FAST, EXACT,  Min,       Never),
        FMax         "fmax"         2 (Floats,        FAST, EXACT,  Max,       Never),
        /// `fmin(fmax(x, low), high)`
        FClamp       "fclamp"       3 (Floats,        FAST, EXACT,  Monotonic, Never),
        /// `minnum(maxnum(x, low), high)`
        NClamp       "nclamp"       3 (Floats,        FAST, EXACT,  Monotonic, Never),
        /// The middle one of three, or the least if any is a NaN.
        FMed3        "fmed3"        3 (Floats,        FAST, EXACT,  Monotonic, Never),
        Saturate     "saturate"     1 (Floats,        FAST, EXACT,  Monotonic, Never),
        Sign         "sign"         1 (Floats,        FAST, EXACT,  Monotonic, Never),
        /// To a value that half can hold, without its subnormals.
        Quantize     "quantize"     1 (Floats,        FAST, ROUNDS, Monotonic, Never),
        Canonicalize "canonicalize" 1 (Floats,        FAST, EXACT,  Monotonic, Never),
        FpExt        "fpext"        1 (WiderFloat,    FAST, EXACT,  Monotonic, InChains),
        FpTrunc      "fptrunc"      1 (NarrowerFloat, FAST, ROUNDS, Monotonic, InChains),
        /// Two floats, rounded toward zero, as the lanes of a vector of halves.
        PackRtz      "cvt.pkrtz"    2 (FloatPair,     FAST, ROUNDS, Monotonic, InChains),
        SiToFp       "sitofp"       1 (IntToFloat,    NONE, ROUNDS, Monotonic, InChains),
        UiToFp       "uitofp"       1 (IntToFloat,    NNEG, ROUNDS, Monotonic, InChains),
        /// `x - y` if that is positive, and otherwise +0.
        FDim         "fdim"         2 (Floats,        FAST, ROUNDS, Monotonic, Alone),
        /// 0 if the second operand is less than the first, and otherwise 1.
        Step         "step"         2 (Floats,        FAST, EXACT,  Monotonic, Never),
        Pow          "pow"          2 (Floats,        FAST, ROUNDS, Irregular, Alone),
        PowI         "powi"         2 (FloatAndInt,   FAST, ROUNDS, Irregular, InChains),
        Exp          "exp"          1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Exp2         "exp2"         1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Exp10        "exp10"        1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Expm1        "expm1"        1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Log          "log"          1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Log2         "log2"         1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Log10        "log10"        1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Log1p        "log1p"        1 (Floats,        FAST, ROUNDS, Irregular, InChains),
        Sin          "sin"          1 (Floats,        FAST, ROUNDS, Irregular, InChains),
        Cos          "cos"          1 (Floats,        FAST, ROUNDS, Irregular, InChains),
        Tan          "tan"          1 (Floats,        FAST, ROUNDS, Irregular, InChains),
        Asin         "asin"         1 (Floats,        FAST, ROUNDS, Irregular, InChains),
        Acos         "acos"         1 (Floats,        FAST, ROUNDS, Irregular, InChains),
        Atan         "atan"         1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Atan2        "atan2"        2 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Sinh         "sinh"         1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Cosh         "cosh"         1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Tanh         "tanh"         1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Asinh        "asinh"        1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Acosh        "acosh"        1 (Floats,        FAST, ROUNDS, Irregular, InChains),
        Atanh        "atanh"        1 (Floats,        FAST, ROUNDS, Irregular, InChains),
        Cbrt         "cbrt"         1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Hypot        "hypot"        2 (Floats,        FAST, ROUNDS, Monotonic, InChains),
        Erf          "erf"          1 (Floats,        FAST, ROUNDS, Monotonic, InChains),
    }

    /// Built-ins of GLSL and OpenCL that are as accurate as a formula of other operations.
    FormulaOp (typing, identities) OF_A_FORMULA {
        Dot        "dot"         2 (FloatsToLane, InChains),
        Length     "length"      1 (FloatsToLane, InChains),
        /// `x * (1 - a) + y * a`
        Mix        "mix"         3 (Floats,       InChains),
        /// The two edges, and then the value.
        SmoothStep "smoothstep"  3 (Floats,       InChains),
        /// Two floats as halves, the first in the low bits.
        PackHalf   "pack.half"   1 (PairToWord,   InChains),
        UnpackHalf "unpack.half" 1 (WordToPair,   InChains),
    }

    /// Operations from floats to an integer.
    ToIntOp (typing, monotonicity) ON_FLOATS {
        FpToSi        "fptosi"         1 (FloatsToInt, Monotonic),
        FpToUi        "fptoui"         1 (FloatsToInt, Monotonic),
        FrexpExponent "frexp.exponent" 1 (FloatsToInt, Monotonic),
        /// The low bits of the quotient that goes with `remainder`.
        RemQuo        "remquo"         2 (FloatsToInt, Irregular),
    }

    /// Operations on the sign alone.
    SignOp (typing, flags) ON_FLOATS {
        FNeg     "fneg"     1 (Floats, FAST),
        FAbs     "fabs"     1 (Floats, FAST),
        CopySign "copysign" 2 (Floats, FAST),
    }

    IntOp (typing, flags, undefined) ON_BITS {
        Add     "add"      2 (Ints,      NO_WRAP,         Nowhere),
        Sub     "sub"      2 (Ints,      NO_WRAP,         Nowhere),
        Mul     "mul"      2 (Ints,      NO_WRAP,         Nowhere),
        UDiv    "udiv"     2 (Ints,      Flags::EXACT,    ZeroDivisor),
        SDiv    "sdiv"     2 (Ints,      Flags::EXACT,    ZeroDivisorOrOverflow),
        URem    "urem"     2 (Ints,      NONE,            ZeroDivisor),
        SRem    "srem"     2 (Ints,      NONE,            ZeroDivisorOrOverflow),
        And     "and"      2 (Ints,      NONE,            Nowhere),
        Or      "or"       2 (Ints,      Flags::DISJOINT, Nowhere),
        Xor     "xor"      2 (Ints,      NONE,            Nowhere),
        Shl     "shl"      2 (Ints,      NO_WRAP,         LongShift),
        LShr    "lshr"     2 (Ints,      Flags::EXACT,    LongShift),
        AShr    "ashr"     2 (Ints,      Flags::EXACT,    LongShift),
        SMin    "smin"     2 (Ints,      NONE,            Nowhere),
        SMax    "smax"     2 (Ints,      NONE,            Nowhere),
        UMin    "umin"     2 (Ints,      NONE,            Nowhere),
        UMax    "umax"     2 (Ints,      NONE,            Nowhere),
        Abs     "abs"      1 (Ints,      Flags::NSW,      Nowhere),
        CtLz    "ctlz"     1 (Ints,      Flags::NONZERO,  Nowhere),
        CtTz    "cttz"     1 (Ints,      Flags::NONZERO,  Nowhere),
        CtPop   "ctpop"    1 (Ints,      NONE,            Nowhere),
        BSwap   "bswap"    1 (BytePairs, NONE,            Nowhere),
        FShl    "fshl"     3 (Ints,      NONE,            Nowhere),
        FShr    "fshr"     3 (Ints,      NONE,            Nowhere),
        UAddSat "uadd.sat" 2 (Ints,      NONE,            Nowhere),
        USubSat "usub.sat" 2 (Ints,      NONE,            Nowhere),
        SAddSat "sadd.sat" 2 (Ints,      NONE,            Nowhere),
        SSubSat "ssub.sat" 2 (Ints,      NONE,            Nowhere),
    }

    Resize (typing, flags, undefined) ON_BITS {
        ZExt  "zext"  1 (WiderInt,    NNEG,    Nowhere),
        SExt  "sext"  1 (WiderInt,    NONE,    Nowhere),
        Trunc "trunc" 1 (NarrowerInt, NO_WRAP, Nowhere),
    }
}

/// The pattern of the elementary functions, which no contract wants correctly rounded.
#[macro_export]
macro_rules! elementary {
    () => {
        $crate::elementary!(
            Pow PowI Exp Exp2 Exp10 Expm1 Log Log2 Log10 Log1p Sin Cos Tan Asin Acos Atan Atan2
            Sinh Cosh Tanh Asinh Acosh Atanh Cbrt Hypot Erf
        )
    };
    ($($name:ident)+) => { $($crate::MathOp::$name)|+ };
}

const NONE: Flags = Flags::empty();
const FAST: Flags = Flags::FAST_MATH;
const NNEG: Flags = Flags::NNEG;
const NO_WRAP: Flags = Flags::NUW.union(Flags::NSW);
const ROUNDS: bool = true;
const EXACT: bool = false;

const OF_A_FORMULA: Row = Row { flags: FAST, rounds: true, ..ON_FLOATS };
const A_CONDITION: Row = Row { undefined: FalseOperand, ..ON_BITS };
const ON_FLOATS: Row = Row { computes_on_floats: true, ..ON_BITS };
const ON_BITS: Row = Row {
    name: "",
    arity: None,
    typing: Any,
    flags: NONE,
    computes_on_floats: false,
    rounds: false,
    monotonicity: Irregular,
    identities: Never,
    undefined: Nowhere,
};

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
#[cfg_attr(test, derive(strum::EnumCount))]
pub enum Op {
    Math(MathOp),
    Formula(FormulaOp),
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
    /// Gives its operand. Unless that is true, the input needs more trips of a loop or more of a buffer
    /// than the reader followed, and the program does not say what the function does.
    Within,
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
            .chain(FormulaOp::VARIANTS.iter().copied().map(Self::Formula))
            .chain(SignOp::VARIANTS.iter().copied().map(Self::Sign))
            .chain(ToIntOp::VARIANTS.iter().copied().map(Self::ToInt))
            .chain([Self::FCmp(Relations::LESS), Self::IsFpClass(Classes::NAN)])
            .chain(IntOp::VARIANTS.iter().copied().map(Self::Int))
            .chain(Resize::VARIANTS.iter().copied().map(Self::Resize))
            .chain([Self::ICmp(IntPredicate::Ult), Self::Bitcast, Self::Select, Self::Phi])
            .chain([Self::Freeze, Self::Assume, Self::ExtractLane(1), Self::InsertLane(1)])
            .chain([Self::Shuffle(middle_lanes), Self::Within])
    }

    #[inline(always)]
    pub const fn row(self) -> Row {
        let (name, arity, typing, flags, rest) = match self {
            Self::Math(op) => return op.row(),
            Self::Formula(op) => return op.row(),
            Self::Sign(op) => return op.row(),
            Self::ToInt(op) => return op.row(),
            Self::Int(op) => return op.row(),
            Self::Resize(op) => return op.row(),
            Self::FCmp(_) => ("fcmp", Some(2), FloatsToBool, FAST, ON_FLOATS),
            Self::IsFpClass(_) => ("is.fpclass", Some(1), FloatsToBool, NONE, ON_BITS),
            Self::ICmp(_) => ("icmp", Some(2), IntsToBool, Flags::SAMESIGN, ON_BITS),
            Self::Bitcast => ("bitcast", Some(1), SameWidth, NONE, ON_BITS),
            Self::Select => ("select", Some(3), Choice, FAST, ON_BITS),
            Self::Phi => ("phi", None, Any, FAST, ON_BITS),
            Self::Freeze => ("freeze", Some(1), Any, NONE, ON_BITS),
            Self::Assume => ("assume", Some(1), Bools, NONE, A_CONDITION),
            Self::Within => ("within", Some(1), Bools, NONE, A_CONDITION),
            Self::ExtractLane(_) => ("extractelement", Some(1), FromLane, NONE, ON_BITS),
            Self::InsertLane(_) => ("insertelement", Some(2), IntoLane, NONE, ON_BITS),
            Self::Shuffle(_) => ("shufflevector", Some(2), Shuffled, NONE, ON_BITS),
        };
        Row { name, arity, typing, flags, ..rest }
    }

    pub const fn name(self) -> &'static str {
        self.row().name
    }

    /// The number of operands; a phi's depends on its block.
    pub const fn arity(self) -> Option<usize> {
        self.row().arity
    }

    /// The operation called `name`, among those that the name alone determines.
    pub fn from_name(name: &str) -> Option<Self> {
        (name.parse().map(Self::Math))
            .or_else(|_| name.parse().map(Self::Formula))
            .or_else(|_| name.parse().map(Self::Sign))
            .or_else(|_| name.parse().map(Self::ToInt))
            .or_else(|_| name.parse().map(Self::Int))
            .or_else(|_| name.parse().map(Self::Resize))
            .ok()
            .or_else(|| {
                let others = [
                    Self::Bitcast,
                    Self::Select,
                    Self::Phi,
                    Self::Freeze,
                    Self::Assume,
                    Self::Within,
                ];
                others.into_iter().find(|op| op.name() == name)
            })
    }

    /// The related operation that a reduced program uses in its place, if the bug shows in both.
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
        match self.row().undefined {
            Nowhere | LongShift => false,
            ZeroDivisor | ZeroDivisorOrOverflow | FalseOperand => true,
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

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use strum::EnumCount;

    use super::*;

    #[test]
    fn all_has_each_variant_under_a_name_of_its_own() {
        let variants: HashSet<_> = Op::all().map(|op| std::mem::discriminant(&op)).collect();
        let names: HashSet<_> = Op::all().map(Op::name).collect();
        assert_eq!((variants.len(), names.len()), (Op::COUNT, Op::all().count()));
    }
}
