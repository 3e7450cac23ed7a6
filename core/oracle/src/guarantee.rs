//! Names what forbidden bits broke, from the bits themselves wherever they show it.

use canonball_ir::{Classes, Flags, Lane, Literal, MathOp, Op, Program};
use serde::{Deserialize, Serialize};

use crate::{
    Contract, Outcome, Permitted,
    citation::{Spec::*, *},
    contract::{Flushing, OpRules},
    sets,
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
    /// For `observed` bits that `permitted`, the set of `program` on `input`, forbids.
    ///
    /// A canonicalize can be deep inside a program, so its duties are found by experiment: would the
    /// bits be permitted without that duty?
    pub fn broken_by(
        observed: &Outcome,
        permitted: &Permitted,
        program: &Program,
        contract: Contract,
        input: &[Literal],
    ) -> Self {
        let explains = |&guarantee: &Self| match permitted.first_forbidden_lane(observed) {
            Some((lane, Lane::Bits(bits))) => {
                sets::evaluate(program, contract, input, Some(guarantee)).result[lane]
                    .find(bits)
                    .is_some()
            }
            _ => false,
        };
        let waived = [Self::CanonicalFlush, Self::CanonicalQuiet].into_iter().find(explains);
        waived.unwrap_or_else(|| Self::shown_by(observed, permitted, program))
    }

    /// As far as the forbidden bits themselves show.
    pub fn shown_by(observed: &Outcome, permitted: &Permitted, program: &Program) -> Self {
        let Some((lane, Lane::Bits(bits))) = permitted.first_forbidden_lane(observed) else {
            return Self::Defined;
        };
        let Some(float) = permitted.ty().format() else { return Self::Value };
        let (set, class) = (permitted.lane(lane), float.classify(bits));
        let permits =
            |classes: Classes| set.pieces(float).any(|(class, _)| classes.contains(class));
        let is_off_by_one = [bits.wrapping_sub(1), bits.wrapping_add(1)]
            .into_iter()
            .any(|near| set.find(near).is_some());
        let asks_for_a_flush = program.flushes() || program.carries(Flags::FTZ);
        let signs = [
            (Self::NanBits, Classes::NAN, permits(Classes::NAN)),
            (Self::ZeroSign, Classes::ZERO, permits(Classes::ZERO)),
            (Self::SubnormalsKept, Classes::ZERO, permits(Classes::SUBNORMAL)),
            (
                Self::Flush,
                Classes::SUBNORMAL,
                asks_for_a_flush && permits(Classes::ZERO) && !permits(Classes::SUBNORMAL),
            ),
            (Self::Rounding, Classes::NORMAL, is_off_by_one),
        ];
        let shown =
            signs.into_iter().find(|&(_, observed, holds)| observed.contains(class) && holds);
        shown.map_or(Self::Value, |(guarantee, ..)| guarantee)
    }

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

    /// What it promises the program that `permitted` is about, and where that is written.
    pub fn rule(self, permitted: &Permitted) -> String {
        self.text().cited(permitted.specs())
    }

    #[rustfmt::skip]
    const fn text(self) -> Rule {
        match self {
            Self::Defined => Rule(
                "poison may be replaced by a value, but a value never by poison or by undefined \
                 behaviour",
                &[(LangRef, "Poison Values and Fast-Math Flags"), (OpenCl, "@SPIR-V, Terms"),
                  (Vulkan, "@SPIR-V, Terms")]),
            Self::CanonicalFlush => Rule(
                "where subnormal inputs count as zero, llvm.canonicalize flushes them, and it may \
                 not be removed if the bits of its result are examined",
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
                "a bitwise operation changes at most the sign of a NaN, and a computed NaN is one \
                 of those that the contract lists",
                &[LLVM_NANS, OPENCL_SPECIALS, VULKAN_PRECISION, PTX_FLOATS]),
            Self::SubnormalsKept => Rule(
                "only a floating-point operation in a mode that allows it may flush a subnormal; \
                 bitwise operations, class tests and moves never do",
                &[(LangRef, "denormal-fp-math and llvm.is.fpclass"), OPENCL_SPECIALS,
                  VULKAN_PRECISION, PTX_FLOATS]),
            Self::Flush => Rule(
                "this operation must give a zero in place of a subnormal",
                &[VULKAN_PRECISION, PTX_FLOATS, (LangRef, "Floating-Point Semantics"), OPENCL_ULPS]),
            Self::Rounding => Rule(
                "each operation is rounded once, within its stated accuracy",
                &[(LangRef, "Floating-Point Semantics"), OPENCL_ULPS, VULKAN_EXACT, PTX_FLOATS]),
            Self::Value => Rule(
                "a result that is no NaN is the operation's own, on every target and at every \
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
