//! What "simpler" means. Earlier parts count for more, and the last ones only settle on one
//! spelling, so that different paths to a bug tend to meet.

use std::collections::BTreeSet;

use canonball_ir::{
    Controls, Def, Denormals, Dialect, Environment, Float, Inst, MathOp, Op, Program,
};

use crate::values::rank;

pub(super) fn cost(program: &Program, dialect: Dialect) -> [usize; 9] {
    let values = || program.values().map(|(_, value)| value);
    let insts = || program.insts().map(|(_, inst)| inst);
    let restricted = |def: &Def| matches!(def, Def::Param(promise) if promise.restricts());
    let flags: u32 = insts().map(|inst| inst.flags.bits().count_ones()).sum();
    let constants = || program.constants().map(|(_, literal)| literal);
    [
        program.instruction_count() + program.blocks().len(),
        values().map(|value| value.ty.lane_count()).max().unwrap_or(1),
        flags as usize + values().filter(|value| restricted(&value.def)).count(),
        modes(program, dialect),
        constants().count(),
        program.params().len(),
        program.formats().map(|float| [2, 0, 1][float as usize]).sum(),
        insts().map(|inst| spelling(inst.op)).sum::<usize>()
            + values().map(|v| classes(&v.def)).sum::<usize>(),
        constants().flat_map(|c| c.bits().map(|bits| rank(c.ty.scalar, bits))).sum(),
    ]
}

fn modes(program: &Program, dialect: Dialect) -> usize {
    let environment = program.environment();
    let [general, single] = [Float::Double, Float::Single].map(|float| environment.of(float));
    let oddness = |denormals: Denormals| match denormals {
        _ if denormals == Environment::plain(dialect).of(Float::Single) => 0,
        Denormals::IEEE | Denormals::PRESERVE_SIGN => 1,
        _ => 2 + usize::from(denormals.input != denormals.output),
    };
    let controls = Float::ALL.map(|float| {
        let Controls { preserves_specials, rounding, default_flags } = environment.controls(float);
        usize::from(preserves_specials)
            + usize::from(rounding.is_some())
            + default_flags.map_or(0, |flags| 2 + flags.iter().count())
    });
    oddness(general)
        + oddness(single)
        + 8 * usize::from(general != single)
        + controls.iter().sum::<usize>()
}

/// The operation that stands for `op` in a finding, if the bug is in both.
pub(super) const fn plainer(op: Op) -> Option<Op> {
    match op {
        Op::Math(MathOp::FSub) => Some(Op::Math(MathOp::FAdd)),
        Op::Math(MathOp::FDiv) => Some(Op::Math(MathOp::FMul)),
        Op::Math(MathOp::MaxNum) => Some(Op::Math(MathOp::MinNum)),
        Op::Math(MathOp::Maximum) => Some(Op::Math(MathOp::Minimum)),
        Op::Math(MathOp::MaximumNum) => Some(Op::Math(MathOp::MinimumNum)),
        Op::Math(MathOp::FMax) => Some(Op::Math(MathOp::FMin)),
        Op::Math(
            MathOp::Ceil | MathOp::FTrunc | MathOp::Round | MathOp::RoundEven | MathOp::Rint,
        ) => Some(Op::Math(MathOp::Floor)),
        _ => None,
    }
}

fn spelling(op: Op) -> usize {
    match op {
        Op::IsFpClass(classes) => classes.iter().count(),
        _ => usize::from(plainer(op).is_some()),
    }
}

fn classes(def: &Def) -> usize {
    match def {
        Def::Param(promise) => promise.never.iter().count(),
        Def::Const(_) | Def::Inst(_) => 0,
    }
}

/// The operations, flags and modes of a program. Reduction only ever takes some away, so a program
/// that lacks one of a reduced program's cannot reduce to it.
pub fn ingredients(program: &Program) -> BTreeSet<&'static str> {
    let of_instruction = |(_, inst): (_, &Inst)| {
        let flags = inst.flags.iter_names().map(|(name, _)| name);
        flags.chain([plainer(inst.op).unwrap_or(inst.op).name()])
    };
    let flushing = program
        .formats()
        .any(|float| program.environment().of(float).flushes())
        .then_some("flushing");
    program.insts().flat_map(of_instruction).chain(flushing).collect()
}
