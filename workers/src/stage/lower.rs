//! The ways that have been proposed to express `llvm.canonicalize` in SPIR-V, which lacks it. No
//! released tool does any of them, so Canonball applies them itself.

use anyhow::{Result, anyhow};
use canonball_findings::{Role, Step};
use canonball_formats::{Format, canonicalize_by_class};
use canonball_ir::{Builder, Def, Denormals, Flags, Float, MathOp, Op, Program, ValueId};
use itertools::Itertools;
use strum::VariantArray;

use super::{Own, Slot, Stage, Work};

#[derive(Clone, Copy, Debug, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub(crate) enum Lowering {
    /// `x * 1.0`
    MulOne,
    /// `minnum(x, x)`
    MinSelf,
    /// `x + -0.0`
    AddNegZero,
    /// Tests the class, and flushes or quiets on the bits.
    ClassSelect,
}

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    slot.expect(&[Format::LlvmIr])?;
    let lowering = match (&step.flags[..], &step.version) {
        ([name], None) => name.parse().ok(),
        _ => None,
    };
    let lowering = lowering.ok_or_else(|| {
        anyhow!(
            "{step} is unknown; write lower(NAME) with one of {}",
            Lowering::VARIANTS.iter().join(", ")
        )
    })?;
    Ok(Stage::new(None, Role::Proposal, Format::LlvmIr, Work::Own(Own::Lower(lowering))))
}

impl Lowering {
    pub(super) fn apply(self, program: &Program) -> Option<Program> {
        let lowered = program.rewrite(|builder, _, value| match (&value.def, value.ty.format()) {
            (Def::Inst(inst), Some(float)) if inst.op == Op::Math(MathOp::Canonicalize) => self
                .expand(builder, inst.args[0], inst.flags, float, program.environment().of(float)),
            _ => builder.push(value),
        });
        lowered.ok()
    }

    fn expand(
        self,
        builder: &mut Builder,
        x: ValueId,
        flags: Flags,
        float: Float,
        modes: Denormals,
    ) -> ValueId {
        let ty = builder.type_of(x);
        let (op, other) = match self {
            Self::MulOne => (MathOp::FMul, builder.splat(ty, float.one())),
            Self::MinSelf => (MathOp::MinNum, x),
            Self::AddNegZero => (MathOp::FAdd, builder.splat(ty, float.sign_bit())),
            Self::ClassSelect => return canonicalize_by_class(builder, x, float, modes),
        };
        // A rewrite flag would let the new arithmetic combine with its neighbours.
        let value_flags = flags & Flags::VALUE;
        builder.flagged(Op::Math(op), value_flags, ty, &[x, other])
    }
}
