//! The ways that have been proposed to express `llvm.canonicalize` in SPIR-V, which lacks it. No
//! released tool does any of them, so Canonball applies them itself.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use canonball_findings::{Role, Step};
use canonball_formats::{Format, canonicalize_by_class};
use canonball_ir::{Builder, Def, Denormals, Flags, Float, MathOp, Op, Program, ValueId};
use itertools::Itertools;
use strum::VariantArray;

use super::{Own, Slot, Stage, Work};
use crate::{FileError, check::load, shell::Shell};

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
    if let ([file], None) = (&step.flags[..], &step.version)
        && file.to_ascii_lowercase().ends_with(".ll")
    {
        let own = Own::LowerAs(UsersLowering::read(Path::new(file), slot)?);
        return Ok(Stage::new(None, Role::Proposal, Format::LlvmIr, Work::Own(own)));
    }
    let lowering = match (&step.flags[..], &step.version) {
        ([name], None) => name.parse().ok(),
        _ => None,
    };
    let lowering = lowering.ok_or_else(|| {
        anyhow!(
            "{step} is unknown; write lower(FILE.ll), or lower(NAME) with one of {}",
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

/// Functions from a float to the same type, without branches. Each stands for `canonicalize` on its type.
pub(crate) struct UsersLowering(Vec<Program>);

impl UsersLowering {
    fn read(path: &Path, slot: &Slot) -> Result<Self> {
        let document = load(path, slot.toolchains, &Shell::new(&slot.toolchains.settings)?)?;
        let unreadable = |error| FileError::unreadable(path, &document, &error);
        let module = document.open().map_err(unreadable)?;
        let mut functions: Vec<_> = module
            .functions()
            .into_iter()
            .map(|(name, _)| module.program(name).map_err(unreadable))
            .try_collect()?;
        functions.retain(|function| {
            function.blocks().len() == 1
                && function.result_type().is_float()
                && function.params().iter().map(|param| param.ty).eq([function.result_type()])
        });
        ensure!(
            !functions.is_empty(),
            "{path:?} has no function without branches from a float to the same type; define one"
        );
        Ok(Self(functions))
    }

    /// Of several functions for one type, that with the program's denormal mode is taken. `None` if there is none.
    pub(super) fn apply(&self, program: &Program) -> Option<Program> {
        let mut is_whole = true;
        let lowered = program.rewrite(|builder, _, value| {
            let (Def::Inst(inst), Some(float)) = (&value.def, value.ty.format()) else {
                return builder.push(value);
            };
            let fitting = self.0.iter().filter(|function| function.result_type() == value.ty);
            let function = fitting.min_by_key(|function| {
                function.environment().of(float) != program.environment().of(float)
            });
            match (inst.op, function) {
                (Op::Math(MathOp::Canonicalize), Some(function)) => {
                    builder.inline(function, &inst.args)
                }
                (op, _) => {
                    is_whole &= op != Op::Math(MathOp::Canonicalize);
                    builder.push(value)
                }
            }
        });
        lowered.ok().filter(|_| is_whole)
    }
}
