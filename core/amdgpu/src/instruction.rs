//! Decoded instructions. Each is a few parts that all read before any writes, which serves packed,
//! dual and wide forms alike. Every modifier has become a field of a source or a destination.

use canonball_ir::{Float, Relations};
use smallvec::SmallVec;

/// A word of the one register file: the scalar registers, the special ones, and then one lane of
/// each vector register.
pub(crate) type Register = usize;

pub(crate) const VCC: Register = 106;
/// `ttmp0` to `ttmp11`.
pub(crate) const TRAP_TEMPORARIES: Register = 108;
pub(crate) const SCC: Register = 120;
pub(crate) const MODE: Register = 121;
pub(crate) const M0: Register = 122;
/// What is written here is lost.
pub(crate) const NULL: Register = 124;
pub(crate) const EXEC: Register = 126;
pub(crate) const VGPRS: Register = 128;
pub(crate) const AGPRS: Register = VGPRS + 256;

pub(crate) const fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

pub(crate) const fn sign_extended(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// The type of an operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind {
    pub(crate) class: Class,
    /// The room that it takes in a register: 16, 32 or 64 bits.
    pub(crate) width: u32,
    /// The low bits that count, such as the 5 of a shift's amount.
    pub(crate) used: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Unsigned,
    Signed,
    Float(Float),
}

impl Kind {
    pub(crate) const WORD: Self = Self::unsigned(32);
    /// This lane's bit of a mask, or SCC.
    pub(crate) const FLAG: Self = Self::WORD.low(1);

    pub(crate) const fn unsigned(width: u32) -> Self {
        Self { class: Class::Unsigned, width, used: width }
    }

    pub(crate) const fn signed(width: u32) -> Self {
        Self { class: Class::Signed, ..Self::unsigned(width) }
    }

    pub(crate) const fn float(float: Float) -> Self {
        Self { class: Class::Float(float), ..Self::unsigned(float.width()) }
    }

    pub(crate) const fn low(self, used: u32) -> Self {
        Self { class: Class::Unsigned, used, ..self }
    }

    pub(crate) const fn format(self) -> Option<Float> {
        if let Class::Float(float) = self.class { Some(float) } else { None }
    }

    pub(crate) const fn value(self, bits: u64) -> i128 {
        match self.class {
            Class::Signed => sign_extended(bits, self.used) as i128,
            Class::Unsigned | Class::Float(_) => bits as i128,
        }
    }

    /// The nearest integer that it can hold.
    pub(crate) fn saturated(self, value: i128) -> i128 {
        let least = if self.class == Class::Signed { -1 << (self.used - 1) } else { 0 };
        value.clamp(least, least + i128::from(mask(self.used)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Register(Register),
    Constant(u64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Source {
    pub(crate) origin: Origin,
    pub(crate) kind: Kind,
    /// The field that SDWA or `op_sel` selects.
    pub(crate) shift: u32,
    pub(crate) width: u32,
    pub(crate) extends_sign: bool,
    pub(crate) abs: bool,
    pub(crate) neg: bool,
}

impl Source {
    pub(crate) const ZERO: Self = Self::new(Origin::Constant(0), Kind::WORD);

    pub(crate) const fn new(origin: Origin, kind: Kind) -> Self {
        let width = kind.width;
        Self { origin, kind, shift: 0, width, extends_sign: false, abs: false, neg: false }
    }

    pub(crate) const fn register(register: Register, kind: Kind) -> Self {
        Self::new(Origin::Register(register), kind)
    }
}

/// What becomes of the rest of a register when a field of it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rest {
    Zeroed,
    Kept,
    KeptOrZeroed,
    SignExtended,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Destination {
    pub(crate) register: Register,
    pub(crate) shift: u32,
    pub(crate) width: u32,
    pub(crate) rest: Rest,
}

impl Destination {
    pub(crate) const fn whole(register: Register, width: u32) -> Self {
        Self { register, shift: 0, width, rest: Rest::Zeroed }
    }

    pub(crate) const fn field(register: Register, shift: u32, width: u32) -> Self {
        Self { register, shift, width, rest: Rest::Kept }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extreme {
    Min,
    Max,
}

/// What a minimum or a maximum makes of a number and a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NanRule {
    /// The number, unless the NaN is signalling and the mode is IEEE.
    ByMode,
    Number,
    Nan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumDiscriminants)]
pub(crate) enum FloatOp {
    Add,
    Sub,
    Mul,
    Fma,
    /// It rounds twice, and has no subnormals.
    Mad,
    /// In a `legacy` form, zero times anything is zero.
    MulLegacy,
    FmaLegacy,
    MadLegacy,
    /// Each operand is a half or a float, and so is the result.
    Mix {
        is_fused: bool,
    },
    /// The second step takes the third operand.
    Pick(NanRule, Extreme, Option<Extreme>),
    Median(NanRule),
    Floor,
    Ceil,
    Trunc,
    RoundEven,
    Fract,
    Ldexp,
    FrexpMantissa,
    FrexpExponent,
    Rcp,
    Rsq,
    Sqrt,
    Exp2,
    Log2,
    DivScale,
    DivFmas,
    DivFixup,
    Convert,
    ConvertTowardZero,
    ConvertToNearest,
    /// One half of `v_pack_b32_f16`.
    Pack,
    Compare(Relations),
    Class,
}

impl FloatOp {
    pub(crate) fn number(self) -> u64 {
        FloatOpDiscriminants::from(self) as u64
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Float(FloatOp),
    /// It gives the exact result, of which the destination takes the low bits.
    Integer(fn(i128, i128, i128) -> i128),
    /// Of integers.
    Compare(Relations),
    /// Any function of three bits, by its truth table.
    Bitwise(u8),
    Move,
    ReadLane,
    ReadFirstLane,
    WriteLane,
    /// The last two sources and the offset add up to the address. A store's data is the first.
    Load {
        offset: u32,
        bytes: u32,
    },
    Store {
        offset: u32,
        bytes: u32,
    },
}

/// What a part's second result says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    NonZero,
    /// The result did not fit, or `div_scale` asks for a scaling.
    Carry,
    /// A minimum or a maximum took its first operand.
    First,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub(crate) operation: Operation,
    pub(crate) sources: [Source; 3],
    pub(crate) result: Kind,
    pub(crate) destination: Destination,
    pub(crate) flag: Option<(Flag, Destination)>,
    pub(crate) clamp: bool,
    /// The output modifier, as a power of two.
    pub(crate) scale: i32,
    /// Whether EXEC governs it.
    pub(crate) is_per_lane: bool,
}

impl Part {
    pub(crate) const fn scalar_move(source: Source, destination: Destination) -> Self {
        Self {
            operation: Operation::Move,
            sources: [source, Source::ZERO, Source::ZERO],
            result: source.kind,
            destination,
            flag: None,
            clamp: false,
            scale: 0,
            is_per_lane: false,
        }
    }
}

pub(crate) type Parts = SmallVec<[Part; 1]>;

#[derive(Debug)]
pub(crate) enum Instruction {
    Compute(Parts),
    /// It is taken if whether the source is zero is `if_zero`.
    Branch {
        source: Source,
        if_zero: bool,
        target: usize,
    },
    End,
}
