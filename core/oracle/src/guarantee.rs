//! The guarantees that a wrong result can break, each with the rule that gives it.

use canonball_ir::{MathOp, Op};
use serde::{Deserialize, Serialize};

use crate::{
    citation::{Spec::*, *},
    contract::{Flushing, OpRules},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Guarantee {
    Defined,
    CanonicalFlush,
    CanonicalQuiet,
    ZeroSign,
    NanBits,
    SubnormalsKept,
    Flush,
    Rounding,
    Value,
}

/// Vulkan asks only that double be as precise as float, so a report says what it assumes.
const VULKAN_EXACT: (Spec, &str) =
    (Vulkan, "Precision of Individual Operations, with double taken to round as float does");

impl Guarantee {
    /// Completes "…, which".
    pub const fn consequence(self) -> &'static str {
        match self {
            Self::Defined => "makes a defined result poison or undefined",
            Self::CanonicalFlush | Self::Flush => "erases a required flush",
            Self::CanonicalQuiet => "leaves a signalling NaN unquieted",
            Self::ZeroSign => "changes the sign of a zero",
            Self::NanBits => "changes the bits of a NaN",
            Self::SubnormalsKept => "flushes a subnormal that must be kept",
            Self::Rounding => "rounds differently",
            Self::Value => "changes the result",
        }
    }

    pub(crate) fn cited(self, specs: Specs) -> String {
        let in_other_languages = match self {
            Self::Defined => {
                Some("a result that is defined must be written, and must not become undefined")
            }
            Self::ZeroSign => Some(
                "the sign of a zero must be kept, since no mode or decoration here lets a compiler \
                 ignore it",
            ),
            _ => None,
        };
        self.text().outside_llvm(in_other_languages, specs).cited(specs)
    }

    #[rustfmt::skip]
    pub(crate) const fn text(self) -> Rule {
        match self {
            Self::Defined => Rule(
                "poison may be replaced by a value, but a value may never be replaced by poison \
                 or by undefined behaviour",
                &[(LangRef, "Poison Values and Fast-Math Flags"), (OpenCl, "@SPIR-V, Terms"),
                  (Vulkan, "@SPIR-V, Terms")]),
            Self::CanonicalFlush => Rule(
                "if the denormal mode treats subnormal inputs as zero, llvm.canonicalize must \
                 flush them, and it may not be removed if the bits of its result are examined",
                &[(LangRef, "llvm.canonicalize and denormal-fp-math")]),
            Self::CanonicalQuiet => Rule(
                "a call of llvm.canonicalize quiets a signalling NaN, and it may not be removed if the bits \
                 of its result are examined",
                &[(LangRef, "llvm.canonicalize")]),
            Self::ZeroSign => Rule(
                "without nsz the sign of a zero is significant, and a flushed zero has the sign \
                 that the mode gives it",
                &[(LangRef, "Floating-Point Semantics and denormal-fp-math"),
                  (OpenCl, "Edge Case Behavior"), VULKAN_PRECISION, PTX_FLOATS]),
            Self::NanBits => Rule(
                "a bitwise operation may change only the sign of a NaN, and a computed NaN must \
                 be one of those that the specification lists",
                &[LLVM_NANS, OPENCL_SPECIALS, VULKAN_PRECISION, PTX_FLOATS]),
            Self::SubnormalsKept => Rule(
                "a subnormal may be flushed only by a floating-point operation in a mode that \
                 allows it, and never by a bitwise operation, a class test or a move",
                &[(LangRef, "denormal-fp-math and llvm.is.fpclass"), OPENCL_SPECIALS,
                  VULKAN_PRECISION, PTX_FLOATS]),
            Self::Flush => Rule(
                "this operation must give a zero in place of a subnormal",
                &[VULKAN_PRECISION, PTX_FLOATS, (LangRef, "Floating-Point Semantics"), OPENCL_ULPS]),
            Self::Rounding => Rule(
                "each operation is rounded once, within its stated accuracy",
                &[(LangRef, "Floating-Point Semantics"), OPENCL_ULPS, VULKAN_EXACT, PTX_FLOATS]),
            Self::Value => Rule(
                "a result must be the one that its operations define, on every target and at every \
                 optimization level",
                &[(LangRef, "Floating-Point Semantics"), OPENCL_ULPS, VULKAN_EXACT, PTX_FLOATS]),
        }
    }

    pub(crate) fn waive(self, op: Op, rules: &mut OpRules) {
        match (op, self, &mut rules.nan) {
            (Op::Math(MathOp::Canonicalize), Self::CanonicalFlush, _) => {
                rules.operands.kept = Flushing::NEVER.kept
            }
            (Op::Math(MathOp::Canonicalize), Self::CanonicalQuiet, Some(nan)) => {
                nan.unchanged = true
            }
            _ => {}
        }
    }
}
