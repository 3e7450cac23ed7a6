//! The `llvm.amdgcn.*` intrinsics. Each means the instruction that it is named after (AMDGPUUsage, "LLVM IR
//! Intrinsics"), on whichever generation. Names in capitals are entries of AMD's instruction set guides.

use canonball_ir::{DenormalMode, Float, MathOp, Op, ToIntOp};

use super::{Accuracy, Flushing, OpRules, Quirk, Site, by};
use crate::Freedom;

/// `rules` are LangRef's for the operation, which say how the function's denormal mode applies.
pub(super) fn intrinsic_rules(site: Site, from: Float, mut rules: OpRules) -> OpRules {
    use MathOp::*;
    match site.op {
        // V_RCP_F32, V_RSQ_F32 and V_SQRT_F32 are within one unit, and have no subnormals in any mode.
        Op::Math(Rcp | Rsqrt | Sqrt) if from == Float::Single => {
            let always =
                Flushing::in_mode(DenormalMode::PreserveSign, by(Freedom::UnflushedEstimate));
            // A mode that flushes to +0 is taken at its word too.
            let or_positive = |own: Flushing| Flushing {
                positive: own.positive.and(by(Freedom::FlushedZeroSign)),
                ..always
            };
            (rules.operands, rules.result) =
                (or_positive(rules.operands), or_positive(rules.result));
            rules.accuracy = Accuracy::UlpsFromRounded(1);
        }
        Op::Math(Rcp | Rsqrt | Sqrt) => {
            rules.accuracy =
                Accuracy::UlpsFromRounded(if from == Float::Double { 1 << 29 } else { 1 });
        }
        // The steps of V_MED3_F32. What it makes of a signalling NaN depends on MODE, what it makes of two
        // zeros on the generation, and gfx8 does not flush.
        Op::Math(FMed3 | MinNum | MaxNum) => {
            rules.min_max.nan_for_signalling = by(Freedom::SignallingMinMax);
            rules.min_max.unordered_zeros = by(Freedom::MinMaxZero);
            rules.min_max.any_zero = false;
            if rules.operands.kept != Flushing::NEVER.kept {
                rules.operands.kept = by(Freedom::OptionalFlush);
            }
        }
        // V_FRACT_F32
        Op::Math(Fract) => rules.quirks |= Quirk::CappedFract,
        // V_FREXP_EXP_I32_F32 gives 0 for an infinity or a NaN.
        Op::ToInt(ToIntOp::FrexpExponent) => rules.quirks -= Quirk::OpenExponent,
        _ => {}
    }
    rules
}
