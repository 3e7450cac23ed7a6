//! Programs and values in a few words, as their own language would have them.

use canonball_formats::spelling;
use canonball_ir::{
    Classes, Dialect, Flags, Inst, Lane, Literal, MathOp, Op, Program, Scalar, SignOp,
};
use itertools::Itertools;

/// With the names and the flags of the `dialect`'s instructions, such as `NMin(OpFNegate(x), y)`.
pub(crate) fn expression(program: &Program, dialect: Dialect) -> String {
    program.expression_in(&|inst| name(inst, dialect))
}

/// With operators and without flags, such as `-(x * y)`. Of a long one, only the operations are named.
pub(crate) fn formula(program: &Program, dialect: Dialect) -> String {
    const MOST_BYTES: usize = 64;
    let formula = program.expression_in(&|inst| match (inst.op, inst.flags.modifiers()) {
        (Op::Math(MathOp::FAdd), none) if none.is_empty() => "+".into(),
        (Op::Math(MathOp::FSub) | Op::Sign(SignOp::FNeg), none) if none.is_empty() => "-".into(),
        (Op::Math(MathOp::FMul), none) if none.is_empty() => "*".into(),
        (Op::Math(MathOp::FDiv), none) if none.is_empty() => "/".into(),
        (_, flags) => name(&Inst { flags, ..inst.clone() }, dialect),
    });
    if formula.len() <= MOST_BYTES {
        return formula;
    }
    operations(program.insts().map(|(_, inst)| inst), dialect)
}

/// The names of the last few.
pub(crate) fn operations<'i>(insts: impl Iterator<Item = &'i Inst>, dialect: Dialect) -> String {
    let names =
        insts.map(|inst| name(&Inst { flags: inst.flags.modifiers(), ..inst.clone() }, dialect));
    names.unique().tail(4).join(", ")
}

fn name(inst: &Inst, dialect: Dialect) -> String {
    let is_generic = !inst.flags.intersects(Flags::TARGET | Flags::OPENCL | Flags::LIBC);
    if dialect == Dialect::Llvm && is_generic {
        return inst.head();
    }
    let own = match dialect {
        Dialect::Llvm if inst.flags.contains(Flags::OPENCL) => Dialect::Kernel,
        _ => dialect,
    };
    let name = spelling(inst.op, inst.flags.modifiers(), own);
    name.map_or_else(|| inst.head(), |name| name.trim_start_matches("llvm.").to_owned())
}

/// Such as `-0`, `0.5` or `sNaN`. A vector whose lanes are all alike is written as one of them.
pub(crate) fn value(literal: &Literal) -> String {
    let lanes = literal.lanes.iter().map(|&one| lane(literal.ty.scalar, one)).collect_vec();
    match lanes.iter().all_equal_value() {
        Ok(only) => only.clone(),
        Err(_) => format!("<{}>", lanes.join(", ")),
    }
}

pub(crate) fn lane(scalar: Scalar, lane: Lane) -> String {
    match (lane, scalar) {
        (Lane::Undef, _) => "no result".into(),
        (Lane::Poison, _) => "poison".into(),
        (Lane::Bits(bits), Scalar::BOOL) => (bits == 1).to_string(),
        (Lane::Bits(bits), Scalar::Int(_)) => scalar.signed(bits).to_string(),
        (Lane::Bits(bits), Scalar::Float(float)) => {
            let (class, is_negative) = (float.classify(bits), float.is_negative(bits));
            let sign = if is_negative { "-" } else { "+" };
            match class {
                _ if float.is_nan(bits) => float.nan_name(bits),
                _ if Classes::ZERO.contains(class) => format!("{sign}0"),
                _ if Classes::INFINITY.contains(class) => format!("{sign}inf"),
                _ => float.decimal(bits),
            }
        }
    }
}
