//! The ways that have been proposed to express `llvm.canonicalize` in SPIR-V, which lacks it. No
//! released tool does any of them, so Canonball applies them itself.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use canonball_findings::Role;
use canonball_formats::{Format, canonicalize_by_class};
use canonball_ir::{Builder, Def, Denormals, Flags, Float, MathOp, Op, Program, ValueId};
use canonball_route::{Lowering, Step};
use itertools::Itertools;
use strum::VariantArray;

use super::{BuiltIn, Slot, Stage};
use crate::{FileError, load};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let (role, output) = (Role::Proposal, Format::LlvmIr);
    match (&step.arguments()[..], &step.version) {
        ([file], None) if file.to_ascii_lowercase().ends_with(".ll") => {
            Ok(Stage::built_in(role, output, UsersLowering::read(Path::new(file), slot)?))
        }
        ([name], None) if let Ok(lowering) = name.parse::<Lowering>() => {
            Ok(Stage::built_in(role, output, lowering))
        }
        _ => bail!(
            "{step} is unknown; write lower(FILE.ll), or lower(NAME) with one of {}",
            Lowering::VARIANTS.iter().join(", ")
        ),
    }
}

impl BuiltIn for Lowering {
    fn translate(&self, program: &Program) -> Option<Program> {
        let lowered = program.rewrite(|builder, _, value| match (&value.def, value.ty.format()) {
            (Def::Inst(inst), Some(float)) if inst.op == Op::Math(MathOp::Canonicalize) => expand(
                *self,
                builder,
                inst.args[0],
                inst.flags,
                float,
                program.environment().of(float),
            ),
            _ => builder.push(value),
        });
        lowered.ok()
    }
}

fn expand(
    lowering: Lowering,
    builder: &mut Builder,
    x: ValueId,
    flags: Flags,
    float: Float,
    modes: Denormals,
) -> ValueId {
    let ty = builder.type_of(x);
    let (op, other) = match lowering {
        Lowering::MulOne => (MathOp::FMul, builder.splat(ty, float.one())),
        Lowering::MinSelf => (MathOp::MinNum, x),
        Lowering::AddNegZero => (MathOp::FAdd, builder.splat(ty, float.sign_bit())),
        Lowering::ClassSelect => return canonicalize_by_class(builder, x, float, modes),
    };
    // A rewrite flag would let the new arithmetic combine with its neighbours.
    let value_flags = flags & Flags::VALUE;
    builder.flagged(Op::Math(op), value_flags, ty, &[x, other])
}

/// Functions from a float to the same type, without branches. Each stands for `canonicalize` on its type.
struct UsersLowering(Vec<Program>);

impl UsersLowering {
    fn read(path: &Path, slot: &Slot) -> Result<Self> {
        let document = load(path, &Default::default(), slot.toolchains)?;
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
}

impl BuiltIn for UsersLowering {
    /// Of several functions for one type, that with the program's denormal mode is taken. `None` if there is none.
    fn translate(&self, program: &Program) -> Option<Program> {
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
