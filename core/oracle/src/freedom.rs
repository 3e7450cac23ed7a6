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
    Regrouping,
    Approximation,
    Accuracy,
    OutsideDomain,
    UndefinedValue,
    Poison,

    IgnoredInputFlush,
    UnflushedHalf,
    IgnoredKernelFlush,
    InheritedFlush,
    DeclaredDoubleFlush,
    PromotedBfloat,
    UnflushedMinMax,
    UnstatedSignallingMinMax,
    UnorderedMinMaxZero,
    AssumedCanonical,
    GrossApproximation,
    UnprotectedSpecial,
    UndefinedNeighbour,
    UndefinedMath,
    AbruptUnderflow,
    FractOfZero,
    UnflushedEstimate,

    UnboundedRewrite,
    NoAccuracy,
    UndeclaredMode,
    UndefinedBehaviour,
    OpenHardware,
    BeyondLimits,

    Widened,
}

impl Freedom {
    /// What only the lenient reading allows. The strict reading is the rest.
    pub const DISPUTED: Freedoms = enum_set!(
        Self::IgnoredInputFlush
            | Self::UnflushedHalf
            | Self::IgnoredKernelFlush
            | Self::InheritedFlush
            | Self::DeclaredDoubleFlush
            | Self::PromotedBfloat
            | Self::UnflushedMinMax
            | Self::UnstatedSignallingMinMax
            | Self::UnorderedMinMaxZero
            | Self::AssumedCanonical
            | Self::GrossApproximation
            | Self::UnprotectedSpecial
            | Self::UndefinedNeighbour
            | Self::UndefinedMath
            | Self::AbruptUnderflow
            | Self::FractOfZero
            | Self::UnflushedEstimate
    );

    /// What leaves no sound set to judge by.
    pub const UNBOUNDED: Freedoms = enum_set!(
        Self::UnboundedRewrite
            | Self::NoAccuracy
            | Self::UndeclaredMode
            | Self::UndefinedBehaviour
            | Self::OpenHardware
            | Self::BeyondLimits
    );

    /// What stands for all the arrangements of an expression at once.
    pub const REWRITTEN: Freedoms =
        enum_set!(Self::Regrouping | Self::Approximation | Self::UnboundedRewrite);

    /// What fast math allows.
    pub const FAST_MATH: Freedoms =
        enum_set!(Self::REWRITTEN | Self::Contraction | Self::Reciprocal);

    /// What it allows, and every place where that is written.
    pub fn rule(self) -> String {
        self.text().cited(Specs::all())
    }

    pub(crate) fn cited(self, specs: Specs) -> String {
        let in_spirv = match self {
            Self::InsignificantZeroSign => Some(
                "a zero may have either sign, unless SignedZeroInfNanPreserve or a fast-math mode \
                 without NSZ applies",
            ),
            Self::Reciprocal => Some("AllowRecip allows a * (1 / b) for a / b"),
            Self::Regrouping => Some(
                "without NoContraction, or with AllowReassoc, an expression may become any other that is \
                 equal over the reals",
            ),
            Self::DynamicMode => Some("no denormal mode is declared, so the device may flush"),
            _ => None,
        };
        self.text().outside_llvm(in_spirv, specs).cited(specs)
    }

    #[rustfmt::skip]
    const fn text(self) -> Rule {
        match self {
            Self::NanChoice => Rule(
                "a computed NaN may have either sign, and one of several payloads",
                &[LLVM_NANS, OPENCL_SPECIALS, VULKAN_PRECISION, PTX_FLOATS]),
            Self::InsignificantZeroSign => Rule(
                "under nsz, a zero operand may have either sign, and up to LLVM 22 so may a zero result",
                &[LLVM_FLAGS, SPIRV_FAST_MATH, VULKAN_PRECISION]),
            Self::UnstatedZeroSign => Rule(
                "the specification does not say which sign this zero has",
                &[(OpenCl, "@OpenCL.std, sign"), (Vulkan, "@GLSL.std.450; SPIR-V, OpQuantizeToF16"),
                  (Ptx, "9.7.3.3"), (Amdgpu, "V_FMA_DX9_ZERO_F32")]),
            Self::OptionalFlush => Rule(
                "flushing is allowed here, not required",
                &[LLVM_DENORMALS, OPENCL_SPECIALS, VULKAN_PRECISION]),
            Self::FlushedZeroSign => Rule(
                "this subnormal may be flushed to a zero of either sign",
                &[(LangRef, "llvm.canonicalize against positive-zero"),
                  (OpenCl, "Edge Case Behavior in Flush To Zero Mode"),
                  (Vulkan, "@SPIRV-Registry#430")]),
            Self::DynamicMode => Rule(
                "the denormal mode is chosen at run time, so it may be one that flushes",
                &[LLVM_DENORMALS]),
            Self::EarlyTininess => Rule(
                "a result may count as subnormal before it is rounded",
                &[(LangRef, "@IEEE 754, 7.5"), (OpenCl, "Edge Case Behavior in Flush To Zero Mode"),
                  VULKAN_PRECISION, (Ptx, "@IEEE 754, 7.5")]),
            Self::VanishedOperation => Rule(
                "without NoContraction an operation may be optimized away, and then it flushes \
                 nothing",
                &[VULKAN_EVALUATION]),
            Self::SignallingMinMax => Rule(
                "min and max of a number and a signalling NaN may give a NaN",
                &[(LangRef, "llvm.minnum"), (OpenCl, "@OpenCL.std, fmin"), (Amdgpu, "V_MIN_F32")]),
            Self::MinMaxZero => Rule(
                "min and max of -0 and +0 may give either zero",
                &[(LangRef, "llvm.minnum up to release 20"), (OpenCl, "@C99, fmin"),
                  (Amdgpu, "V_MED3_F32")]),
            Self::EitherOperand => Rule(
                "FMin and FMax may give either operand if one is a NaN",
                &[(Vulkan, "@GLSL.std.450, FMin")]),
            Self::SignOfNan => Rule(
                "FSign of a NaN may give 1, -1 or either zero",
                &[(Vulkan, "@GLSL.std.450, FSign")]),
            Self::TieDirection => Rule(
                "a tie may round either way", &[(Vulkan, "@GLSL.std.450, Round")]),
            Self::QuotientBits => Rule(
                "only the sign and the low bits of the quotient are fixed",
                &[(LangRef, "@C11, 7.12.10.3"), (OpenCl, "@OpenCL.std, remquo")]),
            Self::UnexaminedCanonicalize => Rule(
                "a canonicalize may be removed if only floating-point operations use its result",
                &[(LangRef, "llvm.canonicalize")]),
            Self::UnflushedCanonicalize => Rule(
                "canonicalize need not flush if only the output mode flushes, although LLVM \
                 assumes that it does",
                &[LLVM_DENORMALS]),
            Self::Contraction => Rule(
                "a multiply and an add may be fused",
                &[(LangRef, "Fast-Math Flags and llvm.fmuladd"),
                  (OpenCl, "@SPIR-V, ContractionOff; OpenCL.std, mad"),
                  VULKAN_EVALUATION, (Ptx, "9.7.3.3")]),
            Self::Reciprocal => Rule(
                "the flag arcp allows a * (1 / b) for a / b",
                &[LLVM_FLAGS, SPIRV_FAST_MATH, VULKAN_PRECISION]),
            Self::Regrouping => Rule(
                "an expression whose instructions all carry reassoc, contract or arcp may become another \
                 that is equal over the reals",
                &[LLVM_REWRITES, SPIRV_FAST_MATH, VULKAN_EVALUATION, (Ptx, "9.7.3.3")]),
            Self::Approximation => Rule(
                "under afn, a function or a division may be approximated", &[LLVM_REWRITES]),
            Self::Accuracy => Rule(
                "the result need not be correctly rounded",
                &[(LangRef, "fpmath Metadata and Standard C/C++ Library Intrinsics"), OPENCL_ULPS, VULKAN_OPERATIONS, (Ptx, "9.7.3.8"),
                  (Amdgpu, "V_RCP_F32")]),
            Self::OutsideDomain => Rule(
                "the specification does not fix the result for these operands",
                &[(LangRef, "llvm.frexp"), (OpenCl, "Out-of-Range Conversions; OpenCL.std"),
                  (Vulkan, "Precision of Individual Operations; GLSL.std.450"), (Ptx, "9.7.3.8")]),
            Self::UndefinedValue => Rule(
                "an undefined value may be any bits",
                &[(LangRef, "Undefined Values and freeze"), SPIRV_FAST_MATH,
                  VULKAN_PRECISION, (Ptx, "9.7.1")]),
            Self::Poison => Rule(
                "the result is poison, so any value is permitted",
                &[(LangRef, "Poison Values")]),

            Self::IgnoredInputFlush => Rule(
                "the input denormal mode requires a flush, but LLVM folds x * 1.0 and the like to x in \
                 any mode",
                &[(LangRef, "denormal-fp-math; llvm#183031")]),
            Self::UnflushedHalf => Rule(
                "the input denormal mode requires a flush, but many processors have no such mode for a \
                 16-bit format",
                &[LLVM_DENORMALS]),
            Self::IgnoredKernelFlush => Rule(
                "DenormFlushToZero requires a flush, but the OpenCL environment never mentions \
                 that mode",
                &[(OpenCl, "@SPV_KHR_float_controls")]),
            Self::InheritedFlush => Rule(
                "DenormPreserve does not list this operation, but the formula that defines its \
                 accuracy must keep subnormals",
                &[VULKAN_OPERATIONS]),
            Self::DeclaredDoubleFlush => Rule(
                "PTX never flushes a double, but the function's denormal mode says that every \
                 operation does",
                &[LLVM_DENORMALS, PTX_FLOATS]),
            Self::PromotedBfloat => Rule(
                "float's own denormal mode is not bfloat's, but back ends compute a bfloat as a float",
                &[LLVM_DENORMALS]),
            Self::UnflushedMinMax => Rule(
                "min and max may compare flushed operands and return an unflushed one, though only \
                 WGSL says so",
                &[(Vulkan, "@WGSL, min")]),
            Self::UnstatedSignallingMinMax => Rule(
                "up to LLVM 20, minnum of a number and a signalling NaN must give the number, \
                 but later releases and the back ends give a NaN",
                &[(LangRef, "llvm.minnum; llvm#112852")]),
            Self::UnorderedMinMaxZero => Rule(
                "from LLVM 21, minnum must treat -0 as less than +0, but not all back ends do",
                &[(LangRef, "llvm.minnum; llvm#174730")]),
            Self::AssumedCanonical => Rule(
                "a canonicalize may be removed after an operation whose result is canonical in \
                 IEEE 754, but in LLVM that result need not be canonical",
                &[(LangRef, "llvm.canonicalize")]),
            Self::GrossApproximation => Rule(
                "afn sets no bound, but this result is no approximation of the function",
                &[LLVM_REWRITES]),
            Self::UnprotectedSpecial => Rule(
                "Vulkan lets OpBitcast and FSign assume that no value is a NaN, an infinity or \
                 -0, but other specifications rely on their handling those values",
                &[(Vulkan, "@VK_KHR_shader_float_controls, Issues, item 6; GLSL.std.450, FSign")]),
            Self::UndefinedNeighbour => Rule(
                "results are computed for each component, but a NaN or an infinity in one may be read to make \
                 the whole vector undefined",
                &[SPIRV_FAST_MATH, (Vulkan, "@SPIR-V, FP Fast Math Mode")]),
            Self::UndefinedMath => Rule(
                "Vulkan gives a division by zero an error bound but also leaves its result \
                 undefined, and so too for a formula that contains one",
                &[VULKAN_OPERATIONS]),
            Self::AbruptUnderflow => Rule(
                "LangRef says that ldexp gives zero on underflow, and does not mention \
                 subnormals",
                &[(LangRef, "llvm.ldexp")]),
            Self::FractOfZero => Rule(
                "fract must give -0 for -0 and for -inf, but OpenCL's maintainers question that \
                 rule",
                &[(OpenCl, "Edge Case Behavior; OpenCL-Docs#998")]),

            Self::UnflushedEstimate => Rule(
                "AMD's estimates of a float always flush, but LLVM folds their intrinsics as if \
                 they did not",
                &[(Amdgpu, "V_RCP_F32")]),
            Self::UnboundedRewrite => Rule(
                "on this input a rewritten expression may overflow, divide by zero or lose a NaN, so its \
                 result has no bound",
                &[LLVM_REWRITES, SPIRV_FAST_MATH, VULKAN_EVALUATION, (Ptx, "9.7.3.3")]),
            Self::NoAccuracy => Rule(
                "the operation has no stated accuracy for these operands",
                &[(OpenCl, "Relative Error as ULPs; OpenCL-Docs#859"), VULKAN_OPERATIONS]),
            Self::UndeclaredMode => Rule(
                "the shader asks for a mode that the device does not declare",
                &[(Vulkan, "Runtime SPIR-V Validation")]),
            Self::UndefinedBehaviour => Rule(
                "the behaviour is undefined on this input",
                &[(LangRef, "Undefined Behavior"), (OpenCl, "@SPIR-V, Terms"),
                  (Vulkan, "@SPIR-V, Terms and OpConvertFToS")]),
            Self::OpenHardware => Rule(
                "AMD's documents and measurements do not settle whether this code gives a \
                 permitted result",
                &[]),
            Self::BeyondLimits => Rule(
                "this input needs more trips of a loop or more of a buffer than Canonball follows",
                &[]),
            Self::Widened => Rule(
                "the permitted results were too many to list, so a wider range stands in for \
                 them",
                &[]),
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

pub(crate) fn lightest(justifications: impl Iterator<Item = Freedoms>) -> Option<Freedoms> {
    justifications.min_by_key(|&freedoms| weight(freedoms))
}

/// Of two justifications for one result, the one to give is the least.
pub(crate) fn weight(freedoms: Freedoms) -> (bool, bool, bool, usize) {
    let is_widened = !freedoms.is_disjoint(Freedom::Widened | Freedom::REWRITTEN);
    (is_disputed(freedoms), is_unbounded(freedoms), is_widened, freedoms.len())
}
