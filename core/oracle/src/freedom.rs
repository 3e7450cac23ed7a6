//! The ways in which a result may differ from the reference, each with the rule that allows it.

use enumset::{EnumSet, EnumSetType, enum_set};

pub type Freedoms = EnumSet<Freedom>;

#[derive(Debug, Hash, EnumSetType, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Freedom {
    NanChoice,
    InsignificantZeroSign,
    OptionalFlush,
    FlushedZeroSign,
    DynamicMode,
    EarlyTininess,
    SignallingMinMax,
    MinMaxZero,
    UnexaminedCanonicalize,
    UnflushedCanonicalize,
    Contraction,
    Reciprocal,
    Accuracy,
    UndefinedValue,
    Poison,

    IgnoredInputFlush,
    IgnoredKernelFlush,
    UnflushedMinMax,
    UnstatedSignallingMinMax,
    UnorderedMinMaxZero,
    AssumedCanonical,
    OneSidedContraction,

    UnboundedRewrite,
    Widened,
}

impl Freedom {
    /// What only the lenient reading allows. The strict reading is the rest.
    pub const DISPUTED: Freedoms = enum_set!(
        Self::IgnoredInputFlush
            | Self::IgnoredKernelFlush
            | Self::UnflushedMinMax
            | Self::UnstatedSignallingMinMax
            | Self::UnorderedMinMaxZero
            | Self::AssumedCanonical
            | Self::OneSidedContraction
    );

    /// What it allows, and where that is written.
    pub const fn rule(self) -> &'static str {
        match self {
            Self::NanChoice => {
                "the sign and payload of a computed NaN are a choice \
                 (LangRef, Behavior of Floating-Point NaN values; OpenCL gives no rule)"
            }
            Self::InsignificantZeroSign => {
                "nsz frees the sign of a zero operand or result (LangRef, Fast-Math Flags)"
            }
            Self::OptionalFlush => {
                "flushing is allowed here, not required (LangRef, denormal-fp-math; \
                 OpenCL SPIR-V Environment, INF, NaN, and Denormalized Numbers)"
            }
            Self::FlushedZeroSign => {
                "the sign of this flushed zero is open (LangRef, llvm.canonicalize against \
                 positive-zero; OpenCL SPIR-V Environment, Edge Case Behavior in Flush To Zero Mode)"
            }
            Self::DynamicMode => "the mode at run time may flush (LangRef, denormal-fp-math)",
            Self::EarlyTininess => {
                "a result may count as subnormal before it is rounded (IEEE 754, 7.5)"
            }
            Self::SignallingMinMax => {
                "min and max may answer a signalling NaN with a NaN \
                 (LangRef 22, llvm.minnum; OpenCL.std, fmin)"
            }
            Self::MinMaxZero => {
                "min and max may give either zero (LangRef to 20, llvm.minnum; C99 fmin)"
            }
            Self::UnexaminedCanonicalize => {
                "canonicalize may go where only floating-point operations use it \
                 (LangRef, llvm.canonicalize)"
            }
            Self::UnflushedCanonicalize => {
                "an output mode alone does not demand a flush (LangRef, denormal-fp-math), though \
                 LLVM counts on canonicalize making one"
            }
            Self::Contraction => "a multiply and an add may fuse (LangRef, Fast-Math Flags)",
            Self::Reciprocal => "arcp allows a * (1 / b) for a / b (LangRef, Fast-Math Flags)",
            Self::Accuracy => {
                "the result need not be rounded to nearest \
                 (OpenCL SPIR-V Environment, Rounding Modes and Relative Error as ULPs)"
            }
            Self::UndefinedValue => {
                "an undefined value may be any bits \
                 (LangRef, Undefined Values and freeze; SPIR-V, FP Fast Math Mode)"
            }
            Self::Poison => "the result is poison, so any value will do (LangRef, Poison Values)",
            Self::IgnoredInputFlush => {
                "the input mode demands a flush, yet LLVM folds as if it did not \
                 (LangRef, denormal-fp-math; llvm#183031)"
            }
            Self::IgnoredKernelFlush => {
                "DenormFlushToZero demands a flush, but OpenCL says nothing of the mode \
                 (SPV_KHR_float_controls)"
            }
            Self::UnflushedMinMax => {
                "min and max may compare flushed operands and return an unflushed one \
                 (WGSL, min; no other specification says so)"
            }
            Self::UnstatedSignallingMinMax => {
                "this release's minnum demands the number for a signalling NaN, and later ones a NaN \
                 (LangRef, llvm.minnum; llvm#112852)"
            }
            Self::UnorderedMinMaxZero => {
                "minnum orders the zeros, but back ends do not all comply \
                 (LangRef 22, llvm.minnum; llvm#174730)"
            }
            Self::AssumedCanonical => {
                "canonicalize may go after an operation that IEEE 754 makes canonical, though \
                 LLVM's need not be (LangRef, llvm.canonicalize)"
            }
            Self::OneSidedContraction => {
                "only the add allows contraction; the multiply must too, but only since LangRef 22 \
                 (Rewrite-based flags)"
            }
            Self::UnboundedRewrite => {
                "the flags allow rewrites with no error bound (LangRef, Rewrite-based flags)"
            }
            Self::Widened => "the set was too large to list and was widened",
        }
    }
}

pub(crate) fn is_disputed(freedoms: Freedoms) -> bool {
    !freedoms.is_disjoint(Freedom::DISPUTED)
}

/// Whether an execution that takes these can be held against a compiler. The text allows the two
/// named here, so they excuse a result, but a compiler may fairly count on their never happening.
pub(crate) fn is_fit_as_evidence(freedoms: Freedoms) -> bool {
    freedoms
        .is_disjoint(Freedom::DISPUTED | Freedom::UnflushedCanonicalize | Freedom::FlushedZeroSign)
}

/// Of two justifications for one result, the one to give is the least.
pub(crate) fn weight(freedoms: Freedoms) -> (bool, bool, bool, usize) {
    let has = |freedom| freedoms.contains(freedom);
    (is_disputed(freedoms), has(Freedom::UnboundedRewrite), has(Freedom::Widened), freedoms.len())
}
