//! The terms in which every contract is stated.

use canonball_ir::{Classes, DenormalMode, Flags, Float, MathOp, Monotonicity, Op, Rounding};
use enumset::{EnumSet, EnumSetType};

use super::Site;
use crate::{Freedom, Freedoms};

/// The freedoms that a choice takes, or `None` if it is forbidden. The reference takes none.
pub(crate) type Allowed = Option<Freedoms>;

pub(crate) const REFERENCE: Allowed = Some(Freedoms::empty());

pub(super) fn by(freedom: Freedom) -> Allowed {
    Some(freedom.into())
}

/// What a contract says of one instruction.
#[derive(Clone, Copy)]
pub(crate) struct OpRules {
    /// The fast-math flags in force, whether the instruction carries them or not.
    pub(crate) flags: Flags,
    /// Value flags that are in force on a disputed reading only.
    pub(crate) doubted: Flags,
    pub(crate) operands: Flushing,
    pub(crate) result: Flushing,
    /// That of the reference.
    pub(crate) rounding: Rounding,
    pub(crate) accuracy: Accuracy,
    /// `None` where the operation works on bits, and a NaN is like any other value.
    pub(crate) nan: Option<NanRule>,
    pub(crate) min_max: MinMaxRule,
    pub(crate) out_of_range: OutOfRange,
    /// Whether an add that may contract can take in a multiplication that may not.
    pub(crate) fuses_any_product: bool,
    /// Whether `canonicalize` may, on a disputed reading, be dropped after another operation.
    pub(crate) assumes_canonical: bool,
    pub(crate) quirks: EnumSet<Quirk>,
}

impl OpRules {
    /// What IEEE 754 says, and the instruction's own flags. Each contract amends this.
    pub(super) fn ieee(site: Site) -> Self {
        let usual = if let Op::ToInt(_) | Op::Math(MathOp::PackRtz) = site.op {
            Rounding::TowardZero
        } else {
            Rounding::Nearest
        };
        let propagates_nan =
            matches!(site.op.row().monotonicity, Monotonicity::MinOrNan | Monotonicity::MaxOrNan);
        Self {
            flags: site.flags & Flags::FAST_MATH,
            doubted: Flags::empty(),
            operands: Flushing::NEVER,
            result: Flushing::NEVER,
            rounding: site.flags.rounding().unwrap_or(usual),
            accuracy: Accuracy::Correct,
            nan: None,
            min_max: MinMaxRule { propagates_nan, ..MinMaxRule::STRICT },
            out_of_range: match site.flags.contains(Flags::SAT) {
                true => OutOfRange::Clamped { nan: 0 },
                false => OutOfRange::Poison,
            },
            fuses_any_product: false,
            assumes_canonical: false,
            quirks: EnumSet::empty(),
        }
    }

    /// Whether a move leaves its value as it is.
    pub(crate) fn is_transparent(&self) -> bool {
        self.nan.is_none() && !(self.flags | self.doubted).intersects(Flags::VALUE)
    }
}

/// The classes that `flags` rule out as an operand or a result.
pub(crate) fn excluded_by(flags: Flags) -> Classes {
    let mut classes = Classes::empty();
    classes.set(Classes::NAN, flags.contains(Flags::NNAN));
    classes.set(Classes::INFINITY, flags.contains(Flags::NINF));
    classes
}

/// What may become of a subnormal.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Flushing {
    pub(crate) kept: Allowed,
    /// Kept only by an operation that then gives it back, or its negation.
    pub(crate) passed_through: Allowed,
    pub(crate) same_sign: Allowed,
    pub(crate) positive: Allowed,
    pub(crate) opposite_sign: Allowed,
}

impl Flushing {
    const NOTHING: Self = Self {
        kept: None,
        passed_through: None,
        same_sign: None,
        positive: None,
        opposite_sign: None,
    };
    pub(crate) const NEVER: Self = Self { kept: REFERENCE, ..Self::NOTHING };

    /// Flushing as `mode` says, where not flushing takes the freedom `kept`.
    pub(super) fn in_mode(mode: DenormalMode, kept: Allowed) -> Self {
        match mode {
            DenormalMode::Ieee => Self::NEVER,
            DenormalMode::PreserveSign => Self { kept, same_sign: REFERENCE, ..Self::NOTHING },
            DenormalMode::PositiveZero => Self { kept, positive: REFERENCE, ..Self::NOTHING },
            DenormalMode::Dynamic => {
                let dynamic = by(Freedom::DynamicMode);
                Self { same_sign: dynamic, positive: dynamic, ..Self::NEVER }
            }
        }
    }

    /// To a zero of either sign, where not flushing takes the freedom `kept`.
    pub(super) fn to_either_zero(kept: Allowed) -> Self {
        let opposite_sign = by(Freedom::FlushedZeroSign);
        Self { opposite_sign, ..Self::in_mode(DenormalMode::PreserveSign, kept) }
    }

    /// The reference keeps subnormals, and `freedom` lets them become a zero of either sign.
    pub(super) fn tolerated_by(freedom: Freedom) -> Self {
        let opposite_sign = Some(freedom | Freedom::FlushedZeroSign);
        Self { same_sign: by(freedom), opposite_sign, ..Self::NEVER }
    }

    /// The zeros that the subnormal with this sign bit may become.
    pub(crate) fn zeros(self, float: Float, sign: u64) -> impl Iterator<Item = (u64, Freedoms)> {
        [(sign, self.same_sign), (0, self.positive), (sign ^ float.sign_bit(), self.opposite_sign)]
            .into_iter()
            .filter_map(|(zero, allowed)| Some((zero, allowed?)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Accuracy {
    Correct,
    OrTowardZero,
    /// Either neighbour of the exact result.
    Adjacent,
    /// An error of at most this many half units in the last place.
    HalfUlps(u64),
    /// At most this many units from the correctly rounded result, or from the exact one.
    UlpsFromRounded(u64),
    /// That of `x - y * trunc(x / y)`, which can be off by a whole `y`.
    OfRemainderFormula,
    /// The upper half of the significand's bits are right, and so is the sign.
    HalfTheDigits,
    /// That of `powi`, as a product of as many factors in any order.
    OfRepeatedProduct,
    /// Vulkan's for an elementary function, which depends on the operands.
    OfShaderFunction,
    /// On either side, that of a product and a sum, which are correctly rounded if there is a mode.
    OfUnfused {
        has_mode: bool,
    },
    /// That of any arrangement of its formula.
    OfFormula,
    /// None is stated, so only the sign and the size of a remainder are known.
    OfAnyRemainder,
}

/// Which NaNs a computed NaN may be. Its sign is always free.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct NanRule {
    /// Besides the preferred NaN and each NaN operand quieted: each NaN operand as it is.
    pub(crate) unchanged: bool,
    pub(crate) any_quiet: bool,
    pub(crate) any_signalling: bool,
}

impl NanRule {
    pub(super) const ANY_QUIET: Self =
        Self { unchanged: true, any_quiet: true, any_signalling: false };
    pub(super) const ANY: Self = Self { any_signalling: true, ..Self::ANY_QUIET };
}

#[derive(Clone, Copy)]
pub(crate) struct MinMaxRule {
    /// A number and a NaN give a NaN. Otherwise the reference is the number.
    pub(crate) propagates_nan: bool,
    pub(crate) nan_for_quiet: Allowed,
    pub(crate) nan_for_signalling: Allowed,
    /// +0 as the lesser of the two zeros.
    pub(crate) unordered_zeros: Allowed,
    /// Either zero even when both operands are the same one.
    pub(crate) any_zero: bool,
    /// A zero that wins over a NaN, or over a number of the other sign, changes its sign.
    pub(crate) zero_beside_other_sign: Allowed,
    /// What it takes to flush one subnormal operand and keep the other.
    pub(crate) partial_flush: Option<Freedom>,
}

impl MinMaxRule {
    const STRICT: Self = Self {
        propagates_nan: false,
        nan_for_quiet: None,
        nan_for_signalling: None,
        unordered_zeros: None,
        any_zero: false,
        zero_beside_other_sign: None,
        partial_flush: Some(Freedom::UnflushedMinMax),
    };
}

/// What a conversion to an integer makes of a NaN, or of a number that does not fit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OutOfRange {
    Poison,
    AnyValue,
    UndefinedBehaviour,
    Clamped { nan: u64 },
}

/// What one contract says of one operation, beyond the terms above.
#[derive(Debug, EnumSetType)]
pub(crate) enum Quirk {
    /// `round` may send a tie either way.
    OpenTies,
    /// A zero that was made of something else, or of -0, may have either sign.
    OpenZeroSign,
    /// The sign of a NaN is 1, -1 or either zero.
    OpenSignOfNan,
    /// `fract` stays below 1, keeps the sign of a zero, and makes a zero of an infinity.
    FractBelowOne,
    /// `fract` stays below 1, and is otherwise `x - floor(x)`.
    CappedFract,
    /// `ldexp` is undefined on overflow or above the largest exponent, and may give zero below the
    /// least.
    NarrowExponent,
    /// `ldexp` may be taken to give zero where its result is subnormal and inexact.
    AbruptUnderflow,
    /// The exponent of an infinity or a NaN is any value, and not 0.
    OpenExponent,
    /// `remquo` gives three bits of the quotient, as in C, and not seven.
    ShortQuotient,
    /// A divisor that is subnormal or near overflow gives any value.
    NarrowDivisor,
    /// Where mathematics has no result, the value is undefined.
    UndefinedMath,
    /// `nsz` frees the sign of a zero operand, and not that of a zero result.
    NszOnOperands,
    /// `nsz` excuses a zero of the other sign, but no execution gives one.
    UnusedNsz,
}
