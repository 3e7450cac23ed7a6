//! What "simpler" means. Earlier parts count for more, and the last ones only settle on one
//! spelling, so that different paths to a bug tend to meet.

use canonball_ir::{
    Controls, Def, Denormals, Dialect, Environment, Float, Inst, Op, Program, Scalar, Value,
};

use canonball_inputs::values::rank;

pub(super) fn cost(program: &Program, dialect: Dialect) -> [usize; 11] {
    let values = || program.values().map(|(_, value)| value);
    let insts = || program.insts().map(|(_, inst)| inst);
    let restricted = |def: &Def| matches!(def, Def::Param(promise) if promise.restricts());
    let flags: u32 = insts().map(|inst| inst.flags.bits().count_ones()).sum();
    let constants = || program.constants().map(|(_, literal)| literal);
    let is_odd_integer = |value: &&Value| matches!(value.ty.scalar, Scalar::Int(2..=31 | 33..));
    let is_in_order =
        |inst: &&Inst| inst.args.is_sorted_by_key(|&arg| operand_rank(&program.value(arg).def));
    [
        program.instruction_count()
            + program.blocks().len()
            + program.text().map_or(0, |text| text.lines.len() + text.params.len()),
        values().map(|value| value.ty.lane_count()).max().unwrap_or(1),
        flags as usize + values().filter(|value| restricted(&value.def)).count(),
        modes(program, dialect),
        insts().filter(|inst| matches!(inst.op, Op::IsFpClass(_))).count(),
        constants().count(),
        program.params().len(),
        program.formats().map(format).sum::<usize>() + values().filter(is_odd_integer).count(),
        insts().filter(|inst| !is_in_order(inst)).count(),
        insts().map(|inst| spelling(inst.op)).sum::<usize>()
            + values().map(|v| classes(&v.def)).sum::<usize>(),
        constants().flat_map(|c| c.bits().map(|bits| rank(c.ty.scalar, bits))).sum(),
    ]
}

/// Every tool and device has float, and most have double.
const fn format(float: Float) -> usize {
    match float {
        Float::Single => 0,
        Float::Double => 1,
        Float::Half => 2,
        Float::BFloat => 3,
    }
}

fn modes(program: &Program, dialect: Dialect) -> usize {
    let environment = program.environment();
    let [general, single] = [Float::Double, Float::Single].map(|float| environment.of(float));
    let oddness = |denormals: Denormals| match denormals {
        _ if denormals == Environment::plain(dialect).of(Float::Single) => 0,
        Denormals::IEEE | Denormals::PRESERVE_SIGN => 1,
        _ => 2 + usize::from(denormals.input != denormals.output),
    };
    let controls = Float::IEEE.map(|float| {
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

fn spelling(op: Op) -> usize {
    match op {
        Op::IsFpClass(classes) => classes.iter().count(),
        Op::FCmp(relations) => relations.bits().into(),
        _ => usize::from(op.plainer().is_some()) + op.arity().unwrap_or(0),
    }
}

fn classes(def: &Def) -> usize {
    match def {
        Def::Param(promise) => promise.never.iter().count(),
        Def::Const(_) | Def::Inst(_) => 0,
    }
}

/// The order in which compilers put the operands of a commutative operation.
const fn operand_rank(def: &Def) -> u8 {
    match def {
        Def::Inst(_) => 0,
        Def::Param(_) => 1,
        Def::Const(_) => 2,
    }
}
