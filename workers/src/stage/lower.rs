//! The ways that have been proposed to express `llvm.canonicalize` in SPIR-V, which lacks it. No
//! released tool does any of them, so Canonball applies them itself.

use anyhow::{Result, anyhow};
use canonball_findings::{Role, Step};
use canonball_formats::{
    Artifact, Format,
    llvm::{self, Style},
};
use canonball_ir::{
    Builder, Classes, Def, Denormals, Flags, Float, IntOp, MathOp, Op, Program, ValueId,
};
use itertools::Itertools;
use strum::VariantArray;

use super::{Slot, Stage, Work};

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
    Ok(Stage::new(None, Role::Proposal, Format::LlvmIr, Work::Lower(lowering)))
}

impl Lowering {
    /// A function that cannot be read or written is left out, and is missed where the route ends.
    pub(super) fn apply_to_module(
        self,
        input: &Artifact,
        names: &[String],
        style: Style,
    ) -> Artifact {
        let module = input.open().ok();
        let lower = |name: &String| {
            let lowered = self.apply(&module.as_ref()?.program(name).ok()?)?;
            style.form.expresses(&lowered).then(|| (name.clone(), lowered))
        };
        let lowered = names.iter().filter_map(lower).collect_vec();
        Artifact::LlvmIr(llvm::write_named(
            lowered.iter().map(|(name, program)| (name.clone(), program)),
            style,
        ))
    }

    fn apply(self, program: &Program) -> Option<Program> {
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
            Self::ClassSelect => {
                let quiet =
                    patch(builder, x, Classes::SIGNALLING_NAN, IntOp::Or, float.quiet_bit());
                return match modes.flushes() {
                    true => patch(builder, quiet, Classes::SUBNORMAL, IntOp::And, float.sign_bit()),
                    false => quiet,
                };
            }
        };
        // A rewrite flag would let the new arithmetic combine with its neighbours.
        let value_flags = flags & Flags::VALUE;
        builder.flagged(Op::Math(op), value_flags, ty, &[x, other])
    }
}

/// `x`, or where it is in `classes`, its bits combined with `mask`.
fn patch(builder: &mut Builder, x: ValueId, classes: Classes, op: IntOp, mask: u64) -> ValueId {
    let ty = builder.type_of(x);
    let applies = builder.inst(Op::IsFpClass(classes), ty.as_bool(), &[x]);
    let operands = [builder.inst(Op::Bitcast, ty.as_int(), &[x]), builder.splat(ty.as_int(), mask)];
    let bits = builder.inst(Op::Int(op), ty.as_int(), &operands);
    let patched = builder.inst(Op::Bitcast, ty, &[bits]);
    builder.inst(Op::Select, ty, &[applies, patched, x])
}
