//! Contracts, and the rules that each gives an operation. Nothing here computes a result.

use canonball_ir::{DenormalMode, Denormals, Environment, Flags, Float, MathOp, Op};
use serde::{Deserialize, Serialize};

use crate::{Freedom, Freedoms};

/// Whose rules give a program its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub enum Contract {
    /// The LangRef of one major release. `extra_nans` is for targets that document no set of NaN
    /// payloads, as GPUs do not: there a computed NaN may be any quiet one.
    Llvm { version: u32, extra_nans: bool },
    /// A SPIR-V kernel on any full-profile device.
    OpenCl,
}

/// The freedoms that a choice takes, or `None` if it is forbidden. The reference takes none.
pub(crate) type Allowed = Option<Freedoms>;

const REFERENCE: Allowed = Some(Freedoms::empty());

fn by(freedom: Freedom) -> Allowed {
    Some(freedom.into())
}

/// What may become of a subnormal.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Flushing {
    pub(crate) kept: Allowed,
    pub(crate) same_sign: Allowed,
    pub(crate) positive: Allowed,
    pub(crate) opposite_sign: Allowed,
}

impl Flushing {
    const NOTHING: Self = Self { kept: None, same_sign: None, positive: None, opposite_sign: None };
    pub(crate) const NEVER: Self = Self { kept: REFERENCE, ..Self::NOTHING };

    /// Flushing as `mode` says, where not flushing takes the freedom `kept`.
    fn in_mode(mode: DenormalMode, kept: Allowed) -> Self {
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

    /// The zeros that the subnormal with this sign bit may become.
    pub(crate) fn zeros(self, float: Float, sign: u64) -> impl Iterator<Item = (u64, Freedoms)> {
        [(sign, self.same_sign), (0, self.positive), (sign ^ float.sign_bit(), self.opposite_sign)]
            .into_iter()
            .filter_map(|(zero, allowed)| Some((zero, allowed?)))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Accuracy {
    Nearest,
    NearestOrTowardZero,
    /// An error of at most this many half units in the last place.
    HalfUlps(u32),
}

/// Which NaNs a computed NaN may be. Its sign is always free.
#[derive(Clone, Copy)]
pub(crate) struct NanRule {
    /// Besides the preferred NaN and each NaN operand quieted: each NaN operand as it is.
    pub(crate) unchanged: bool,
    pub(crate) any_quiet: bool,
    pub(crate) any_signalling: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct MinMaxRule {
    /// A NaN, not the number, for a signalling operand.
    pub(crate) nan_for_signalling: Freedom,
    /// +0 as the lesser of the two zeros.
    pub(crate) unordered_zeros: Freedom,
    /// Either zero even when both operands are the same one.
    pub(crate) any_zero: bool,
}

/// One row of a contract.
#[derive(Clone, Copy)]
pub(crate) struct OpRules {
    pub(crate) operands: Flushing,
    pub(crate) result: Flushing,
    pub(crate) accuracy: Accuracy,
    /// `None` where the operation works on bits, and a NaN is like any other value.
    pub(crate) nan: Option<NanRule>,
    pub(crate) min_max: MinMaxRule,
}

impl Contract {
    /// Whether a broken flag or an undefined lane is poison, or merely some value.
    pub(crate) const fn has_poison(self) -> bool {
        matches!(self, Self::Llvm { .. })
    }

    /// The rules for `op` from operands in the format `from` to a result in `to`.
    pub(crate) fn rules(
        self,
        op: Op,
        flags: Flags,
        environment: Environment,
        [from, to]: [Float; 2],
    ) -> OpRules {
        let modes =
            Denormals { input: environment.of(from).input, output: environment.of(to).output };
        let rules = match self {
            Self::Llvm { version, extra_nans } if !flags.contains(Flags::OPENCL) => {
                llvm(op, modes, version, extra_nans)
            }
            // A built-in is compiled elsewhere, and need not do what its caller's mode allows.
            Self::Llvm { .. } => {
                let flushing = |mode| {
                    if mode == DenormalMode::Ieee { Flushing::NEVER } else { opencl_may_flush() }
                };
                OpRules {
                    operands: flushing(modes.input),
                    result: flushing(modes.output),
                    ..opencl(op, modes, [from, to])
                }
            }
            Self::OpenCl => opencl(op, modes, [from, to]),
        };
        match op {
            // Moving a value is no floating-point operation, in either contract.
            Op::Select | Op::Phi => bitwise(rules),
            _ => rules,
        }
    }
}

const fn bitwise(rules: OpRules) -> OpRules {
    OpRules { operands: Flushing::NEVER, result: Flushing::NEVER, nan: None, ..rules }
}

fn llvm(op: Op, modes: Denormals, version: u32, extra_nans: bool) -> OpRules {
    // "Behavior of Floating-Point NaN values" is first in LangRef 18; before it any NaN will do.
    let any_nan = version < 18;
    let nan =
        NanRule { unchanged: true, any_quiet: any_nan || extra_nans, any_signalling: any_nan };
    let min_max = match version {
        21.. => MinMaxRule {
            nan_for_signalling: Freedom::SignallingMinMax,
            unordered_zeros: Freedom::UnorderedMinMaxZero,
            any_zero: false,
        },
        _ => MinMaxRule {
            nan_for_signalling: Freedom::UnstatedSignallingMinMax,
            unordered_zeros: Freedom::MinMaxZero,
            any_zero: version <= 16,
        },
    };
    // "denormal-fp-math": an operation must flush its inputs, and may flush its output.
    let arithmetic = OpRules {
        operands: Flushing::in_mode(modes.input, by(Freedom::IgnoredInputFlush)),
        result: Flushing::in_mode(modes.output, by(Freedom::OptionalFlush)),
        accuracy: Accuracy::Nearest,
        nan: Some(nan),
        min_max,
    };
    match op {
        Op::Math(MathOp::Canonicalize) => OpRules {
            operands: canonical_flushing(modes),
            result: Flushing::NEVER,
            nan: Some(NanRule { unchanged: false, any_signalling: false, ..nan }),
            ..arithmetic
        },
        // "Behavior of Floating-Point NaN values": these never change anything but the sign bit.
        Op::Sign(_) => bitwise(arithmetic),
        _ => arithmetic,
    }
}

/// `llvm.canonicalize` flushes where subnormals are unsupported, which an input mode says for
/// certain and an output mode only suggests. Its text keeps the sign, and positive-zero does not.
/// The reference is what LLVM's own constant folder gives.
fn canonical_flushing(modes: Denormals) -> Flushing {
    let mut flushing = match modes {
        Denormals::IEEE => return Flushing::NEVER,
        Denormals { input, .. } if input.flushes() => Flushing::in_mode(input, None),
        Denormals { output, .. } if output.flushes() => {
            Flushing::in_mode(output, by(Freedom::UnflushedCanonicalize))
        }
        _ => Flushing::in_mode(DenormalMode::Dynamic, None),
    };
    let may_be_positive = |mode| matches!(mode, DenormalMode::PositiveZero | DenormalMode::Dynamic);
    if may_be_positive(modes.input) || may_be_positive(modes.output) {
        flushing.positive = flushing.positive.or(by(Freedom::FlushedZeroSign));
    }
    flushing.same_sign = flushing.same_sign.or(by(Freedom::FlushedZeroSign));
    flushing
}

fn opencl_may_flush() -> Flushing {
    Flushing {
        same_sign: by(Freedom::OptionalFlush),
        opposite_sign: Some(Freedom::OptionalFlush | Freedom::FlushedZeroSign),
        ..Flushing::NEVER
    }
}

/// Sections are those of the OpenCL SPIR-V Environment.
fn opencl(op: Op, modes: Denormals, [from, to]: [Float; 2]) -> OpRules {
    // "INF, NaN, and Denormalized Numbers": a device may lack subnormals, except in double.
    let flushing = |mode, float| match (mode, float) {
        (DenormalMode::Ieee, _) | (DenormalMode::Dynamic, Float::Double) => Flushing::NEVER,
        (DenormalMode::Dynamic, _) => opencl_may_flush(),
        (DenormalMode::PreserveSign | DenormalMode::PositiveZero, _) => Flushing {
            opposite_sign: by(Freedom::FlushedZeroSign),
            ..Flushing::in_mode(DenormalMode::PreserveSign, by(Freedom::IgnoredKernelFlush))
        },
    };
    OpRules {
        operands: flushing(modes.input, from),
        result: flushing(modes.output, to),
        // "Relative Error as ULPs", and "Rounding Modes" for half.
        accuracy: match (op, to) {
            (Op::Math(MathOp::FDiv), Float::Single) => Accuracy::HalfUlps(5),
            (Op::Math(MathOp::FDiv), Float::Half) => Accuracy::HalfUlps(2),
            (_, Float::Half) => Accuracy::NearestOrTowardZero,
            _ => Accuracy::Nearest,
        },
        // There is no rule for a NaN's sign or payload, in OpFNegate, fabs and copysign either.
        nan: Some(NanRule { unchanged: true, any_quiet: true, any_signalling: false }),
        min_max: MinMaxRule {
            nan_for_signalling: Freedom::SignallingMinMax,
            unordered_zeros: Freedom::MinMaxZero,
            any_zero: false,
        },
    }
}
