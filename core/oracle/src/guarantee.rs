//! Names what forbidden bits broke. The name is found by experiment: it is the guarantee without
//! which the contract would have permitted them.

use canonball_ir::{Classes, Def, Flags, Float, Lane, Literal, MathOp, Op, Program};
use serde::{Deserialize, Serialize};

use crate::{
    Contract, Freedoms, Outcome, Permitted,
    contract::{Flushing, OpRules},
    sets::{self, Member, Set},
};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Guarantee {
    Defined,
    CanonicalFlush,
    CanonicalQuiet,
    ZeroSign,
    NanBits,
    SubnormalsKept,
    Rounding,
    Value,
}

impl Guarantee {
    /// The narrowest first, so that the name says as much as it can.
    const WAIVABLE: [Self; 6] = [
        Self::CanonicalFlush,
        Self::CanonicalQuiet,
        Self::NanBits,
        Self::ZeroSign,
        Self::SubnormalsKept,
        Self::Rounding,
    ];

    /// For `observed` bits that `permitted`, the set of `program` on `input`, forbids.
    pub fn broken_by(
        observed: &Outcome,
        permitted: &Permitted,
        program: &Program,
        contract: Contract,
        input: &[Literal],
    ) -> Self {
        let Some((lane, Lane::Bits(bits))) = permitted.first_forbidden_lane(observed) else {
            return Self::Defined;
        };
        let explains = |&guarantee: &Self| {
            sets::evaluate(program, contract, input, Some(guarantee)).0[lane].find(bits).is_some()
        };
        Self::WAIVABLE.into_iter().find(explains).unwrap_or(Self::Value)
    }

    /// Completes "…, which".
    pub const fn consequence(self) -> &'static str {
        match self {
            Self::Defined => "makes a defined result poison or undefined",
            Self::CanonicalFlush => "erases a required flush",
            Self::CanonicalQuiet => "leaves a signalling NaN unquieted",
            Self::ZeroSign => "changes the sign of a zero",
            Self::NanBits => "changes the bits of a NaN",
            Self::SubnormalsKept => "flushes a subnormal that must be kept",
            Self::Rounding => "rounds differently",
            Self::Value => "changes the result",
        }
    }

    /// What it promises, and where that is written.
    pub const fn rule(self) -> &'static str {
        match self {
            Self::Defined => {
                "Poison may be replaced by a value, but a value never by poison or by undefined \
                 behaviour (LangRef, Poison Values and Fast-Math Flags)."
            }
            Self::CanonicalFlush => {
                "Where subnormal inputs count as zero, llvm.canonicalize flushes them, and it may \
                 not be removed if the bits of its result are examined (LangRef, llvm.canonicalize \
                 and denormal-fp-math)."
            }
            Self::CanonicalQuiet => {
                "llvm.canonicalize quiets a signalling NaN, and it may not be removed if the bits \
                 of its result are examined (LangRef, llvm.canonicalize)."
            }
            Self::ZeroSign => {
                "Without nsz the sign of a zero is significant, and a flushed zero has the sign \
                 that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math)."
            }
            Self::NanBits => {
                "fneg, fabs and copysign change only the sign of a NaN, moving one changes nothing, \
                 and a computed one is the preferred NaN or comes from an operand (LangRef, \
                 Behavior of Floating-Point NaN values)."
            }
            Self::SubnormalsKept => {
                "Only a floating-point operation in a flushing mode may flush a subnormal; sign \
                 operations, class tests and moves never do (LangRef, denormal-fp-math and \
                 llvm.is.fpclass)."
            }
            Self::Rounding => {
                "Each operation is rounded once, to nearest even (LangRef, Floating-Point Semantics)."
            }
            Self::Value => {
                "A result that is no NaN has the same bits on every target and at every \
                 optimization level (LangRef, Floating-Point Semantics)."
            }
        }
    }

    pub(crate) fn waive_rules(self, op: Op, rules: &mut OpRules, flags: &mut Flags) {
        let canonicalizes = op == Op::Math(MathOp::Canonicalize);
        match self {
            Self::CanonicalFlush if canonicalizes => {
                rules.operands = Flushing { kept: Flushing::NEVER.kept, ..rules.operands };
            }
            Self::CanonicalQuiet if canonicalizes => {
                rules.nan.iter_mut().for_each(|nan| nan.unchanged = true);
            }
            Self::ZeroSign => *flags |= Flags::NSZ,
            _ => {}
        }
    }

    pub(crate) fn waive_value(self, def: &Def, float: Float, set: &mut Set) {
        let (sign, infinity) = (float.sign_bit(), float.infinity());
        let rounds = matches!(def, Def::Inst(inst) if matches!(inst.op, Op::Math(_)));
        for (class, piece) in set.clone().pieces(float) {
            let (first, last) = match self {
                Self::ZeroSign if Classes::ZERO.contains(class) => (0, 0),
                Self::SubnormalsKept if Classes::SUBNORMAL.contains(class) => (0, 0),
                // A quiet NaN stays quiet: a signalling one would explain too much, in minnum.
                Self::NanBits if class == Classes::QUIET_NAN => (float.preferred_nan(), sign - 1),
                Self::NanBits if class == Classes::SIGNALLING_NAN => (infinity + 1, sign - 1),
                Self::Rounding
                    if rounds && (Classes::NORMAL | Classes::SUBNORMAL).contains(class) =>
                {
                    set.add(Member { first: piece.first - 1, last: piece.last + 1, ..piece });
                    continue;
                }
                _ => continue,
            };
            for sign in [0, sign] {
                set.add(Member::range(first | sign, last | sign, Freedoms::empty()));
            }
        }
    }
}
