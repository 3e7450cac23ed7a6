//! The ways in which a result may differ from the reference, each with the rule that allows it.

use enumset::{EnumSet, EnumSetType, enum_set};

use crate::citation::{Spec::*, *};

pub type Freedoms = EnumSet<Freedom>;

#[derive(Debug, Hash, EnumSetType, strum::Display)]
#[enumset(repr = "u64")]
#[strum(serialize_all = "kebab-case")]
pub enum Freedom {
    NanChoice,
    InsignificantZeroSign,
    UnstatedZeroSign,
    OptionalFlush,
    FlushedZeroSign,
    DynamicMode,
    EarlyTininess,
    VanishedOperation,
    SignallingMinMax,
    MinMaxZero,
    EitherOperand,
    SignOfNan,
    TieDirection,
    QuotientBits,
    UnexaminedCanonicalize,
    UnflushedCanonicalize,
    Contraction,
    Reciprocal,
    Accuracy,
    OutsideDomain,
    UndefinedValue,
    Poison,

    IgnoredInputFlush,
    IgnoredKernelFlush,
    InheritedFlush,
    DeclaredDoubleFlush,
    UnflushedMinMax,
    UnstatedSignallingMinMax,
    UnorderedMinMaxZero,
    AssumedCanonical,
    OneSidedContraction,
    UnprotectedSpecial,
    UndefinedMath,
    AbruptUnderflow,
    FractOfZero,

    UnboundedRewrite,
    NoAccuracy,
    UndeclaredMode,
    UndefinedBehaviour,

    Widened,
}

impl Freedom {
    /// What only the lenient reading allows. The strict reading is the rest.
    pub const DISPUTED: Freedoms = enum_set!(
        Self::IgnoredInputFlush
            | Self::IgnoredKernelFlush
            | Self::InheritedFlush
            | Self::DeclaredDoubleFlush
            | Self::UnflushedMinMax
            | Self::UnstatedSignallingMinMax
            | Self::UnorderedMinMaxZero
            | Self::AssumedCanonical
            | Self::OneSidedContraction
            | Self::UnprotectedSpecial
            | Self::UndefinedMath
            | Self::AbruptUnderflow
            | Self::FractOfZero
    );

    /// What leaves no sound set to judge by.
    pub const UNBOUNDED: Freedoms = enum_set!(
        Self::UnboundedRewrite | Self::NoAccuracy | Self::UndeclaredMode | Self::UndefinedBehaviour
    );

    /// What it allows, and every place where that is written.
    pub fn rule(self) -> String {
        self.text().cited(Specs::all())
    }

    #[rustfmt::skip]
    pub(crate) const fn text(self) -> Rule {
        match self {
            Self::NanChoice => Rule(
                "the sign and payload of a computed NaN are a choice",
                &[LLVM_NANS, OPENCL_SPECIALS, VULKAN_PRECISION, PTX_FLOATS]),
            Self::InsignificantZeroSign => Rule(
                "the flag nsz frees the sign of a zero operand or result",
                &[LLVM_FLAGS, (OpenCl, "@SPIR-V, FP Fast Math Mode"), VULKAN_PRECISION]),
            Self::UnstatedZeroSign => Rule(
                "no sign is given for this zero",
                &[(OpenCl, "@OpenCL.std, sign"), (Vulkan, "@GLSL.std.450; SPIR-V, OpQuantizeToF16"),
                  (Ptx, "9.7.3.3")]),
            Self::OptionalFlush => Rule(
                "flushing is allowed here, not required",
                &[LLVM_DENORMALS, OPENCL_SPECIALS, VULKAN_PRECISION]),
            Self::FlushedZeroSign => Rule(
                "the sign of this flushed zero is open",
                &[(LangRef, "llvm.canonicalize against positive-zero"),
                  (OpenCl, "Edge Case Behavior in Flush To Zero Mode"),
                  (Vulkan, "@SPIRV-Registry#430")]),
            Self::DynamicMode => Rule("the mode at run time may flush", &[LLVM_DENORMALS]),
            Self::EarlyTininess => Rule(
                "a result may count as subnormal before it is rounded",
                &[(LangRef, "@IEEE 754, 7.5"), (OpenCl, "Edge Case Behavior in Flush To Zero Mode"),
                  VULKAN_PRECISION, (Ptx, "@IEEE 754, 7.5")]),
            Self::VanishedOperation => Rule(
                "without NoContraction an operation may be rewritten away, and its flush with it",
                &[(Vulkan, "Evaluation of Expressions")]),
            Self::SignallingMinMax => Rule(
                "min and max may answer a signalling NaN with a NaN",
                &[(LangRef, "llvm.minnum"), (OpenCl, "@OpenCL.std, fmin")]),
            Self::MinMaxZero => Rule(
                "min and max may give either zero",
                &[(LangRef, "llvm.minnum up to release 20"), (OpenCl, "@C99, fmin")]),
            Self::EitherOperand => Rule(
                "FMin and FMax may give either operand if one is a NaN",
                &[(Vulkan, "@GLSL.std.450, FMin")]),
            Self::SignOfNan => Rule(
                "the sign of a NaN is 1, -1 or either zero", &[(Vulkan, "@GLSL.std.450, FSign")]),
            Self::TieDirection => Rule(
                "a tie may round either way", &[(Vulkan, "@GLSL.std.450, Round")]),
            Self::QuotientBits => Rule(
                "only the sign and the low bits of the quotient are fixed",
                &[(LangRef, "@C11, 7.12.10.3"), (OpenCl, "@OpenCL.std, remquo")]),
            Self::UnexaminedCanonicalize => Rule(
                "a canonicalize may go where only floating-point operations use it",
                &[(LangRef, "llvm.canonicalize")]),
            Self::UnflushedCanonicalize => Rule(
                "an output mode alone does not demand a flush, though LLVM counts on canonicalize \
                 making one",
                &[LLVM_DENORMALS]),
            Self::Contraction => Rule(
                "a multiply and an add may fuse",
                &[(LangRef, "Fast-Math Flags and llvm.fmuladd"),
                  (OpenCl, "@SPIR-V, ContractionOff; OpenCL.std, mad"),
                  (Vulkan, "Evaluation of Expressions"), (Ptx, "9.7.3.3")]),
            Self::Reciprocal => Rule(
                "the flag arcp allows a * (1 / b) for a / b",
                &[LLVM_FLAGS, (OpenCl, "@SPIR-V, FP Fast Math Mode"), VULKAN_PRECISION]),
            Self::Accuracy => Rule(
                "the result need not be correctly rounded",
                &[(LangRef, "fpmath Metadata"), OPENCL_ULPS, VULKAN_OPERATIONS, (Ptx, "9.7.3.8")]),
            Self::OutsideDomain => Rule(
                "the result is not fixed for these operands",
                &[(LangRef, "llvm.frexp"), (OpenCl, "Out-of-Range Conversions; OpenCL.std"),
                  (Vulkan, "Precision of Individual Operations; GLSL.std.450"), (Ptx, "9.7.3.8")]),
            Self::UndefinedValue => Rule(
                "an undefined value may be any bits",
                &[(LangRef, "Undefined Values and freeze"), (OpenCl, "@SPIR-V, FP Fast Math Mode"),
                  VULKAN_PRECISION, (Ptx, "9.7.1")]),
            Self::Poison => Rule(
                "the result is poison, so any value will do", &[(LangRef, "Poison Values")]),

            Self::IgnoredInputFlush => Rule(
                "the input mode demands a flush, yet LLVM folds as if it did not",
                &[(LangRef, "denormal-fp-math; llvm#183031")]),
            Self::IgnoredKernelFlush => Rule(
                "DenormFlushToZero demands a flush, but OpenCL says nothing of the mode",
                &[(OpenCl, "@SPV_KHR_float_controls")]),
            Self::InheritedFlush => Rule(
                "DenormPreserve does not list this operation, yet its formula must keep subnormals",
                &[VULKAN_OPERATIONS]),
            Self::DeclaredDoubleFlush => Rule(
                "PTX never flushes a double, yet the function's mode says that every operation does",
                &[LLVM_DENORMALS, PTX_FLOATS]),
            Self::UnflushedMinMax => Rule(
                "min and max may compare flushed operands and return an unflushed one, though only \
                 WGSL says so",
                &[(Vulkan, "@WGSL, min")]),
            Self::UnstatedSignallingMinMax => Rule(
                "up to release 20 minnum demands the number for a signalling NaN, and later a NaN",
                &[(LangRef, "llvm.minnum; llvm#112852")]),
            Self::UnorderedMinMaxZero => Rule(
                "from release 21 minnum orders the zeros, but back ends do not all comply",
                &[(LangRef, "llvm.minnum; llvm#174730")]),
            Self::AssumedCanonical => Rule(
                "a canonicalize may go after an operation that IEEE 754 makes canonical, though \
                 LLVM's need not be",
                &[(LangRef, "llvm.canonicalize")]),
            Self::OneSidedContraction => Rule(
                "only the add allows contraction; the multiply must too, but only since release 22",
                &[(LangRef, "Rewrite-based flags")]),
            Self::UnprotectedSpecial => Rule(
                "Vulkan lets OpBitcast and FSign assume that no value is special, though other \
                 texts rely on them",
                &[(Vulkan, "@VK_KHR_shader_float_controls, issue 6; GLSL.std.450, FSign")]),
            Self::UndefinedMath => Rule(
                "a division by zero has an error bound, and also has no defined result; so has a \
                 formula with one in it",
                &[VULKAN_OPERATIONS]),
            Self::AbruptUnderflow => Rule(
                "the text gives ldexp a zero on underflow, with no word of subnormals",
                &[(LangRef, "llvm.ldexp")]),
            Self::FractOfZero => Rule(
                "fract must give -0 for -0 and for -inf, which OpenCL's owners question",
                &[(OpenCl, "Edge Case Behavior; OpenCL-Docs#998")]),

            Self::UnboundedRewrite => Rule(
                "the flags allow rewrites with no error bound",
                &[(LangRef, "Rewrite-based flags"), (OpenCl, "@SPIR-V, FP Fast Math Mode"),
                  (Vulkan, "Evaluation of Expressions"), (Ptx, "9.7.3.3")]),
            Self::NoAccuracy => Rule(
                "OpFRem and OpFMod have no stated accuracy",
                &[(OpenCl, "Relative Error as ULPs; OpenCL-Docs#859")]),
            Self::UndeclaredMode => Rule(
                "the shader asks for a mode that the device does not declare",
                &[(Vulkan, "Runtime SPIR-V Validation")]),
            Self::UndefinedBehaviour => Rule(
                "the behaviour is undefined on this input",
                &[(LangRef, "Undefined Behavior"), (OpenCl, "@SPIR-V, Terms"),
                  (Vulkan, "@SPIR-V, Terms and OpConvertFToS")]),
            Self::Widened => Rule("the set was too large to list and was widened", &[]),
        }
    }
}

pub(crate) fn is_disputed(freedoms: Freedoms) -> bool {
    !freedoms.is_disjoint(Freedom::DISPUTED)
}

pub(crate) fn is_unbounded(freedoms: Freedoms) -> bool {
    !freedoms.is_disjoint(Freedom::UNBOUNDED)
}

/// Whether an execution that takes these can be held against a compiler. The text allows those
/// named here, so they excuse a result, but a compiler may fairly count on their never happening.
pub(crate) fn is_fit_as_evidence(freedoms: Freedoms) -> bool {
    let excuses =
        Freedom::UnflushedCanonicalize | Freedom::FlushedZeroSign | Freedom::VanishedOperation;
    freedoms.is_disjoint(Freedom::DISPUTED | excuses)
}

/// Of two justifications for one result, the one to give is the least.
pub(crate) fn weight(freedoms: Freedoms) -> (bool, bool, bool, usize) {
    let is_widened = freedoms.contains(Freedom::Widened);
    (is_disputed(freedoms), is_unbounded(freedoms), is_widened, freedoms.len())
}
