//! Candidates that change a whole program at once: no branches, one lane, other widths.

use canonball_ir::{
    Builder, Def, Float, Inst, Lane, Literal, Op, Program, Scalar, Terminator, Type, Value, ValueId,
};
use canonball_oracle::Execution;

use super::Case;
use crate::values::counterpart;

/// Drops the arguments that nothing uses, with their inputs.
pub(super) fn trimmed(program: Program, input: Vec<Literal>) -> Case {
    let used = program.values().zip(input).filter(|((id, _), _)| program.is_used(*id));
    let input = used.map(|(_, value)| value).collect();
    Case { program: program.without_unused_params(), input }
}

/// Only the path that the input takes, in one block, and returning `result` if one is given. The
/// instructions of other paths stay until they are found dead, unless they can trap.
pub(super) fn flattened(case: &Case, trace: &Execution, result: Option<ValueId>) -> Option<Case> {
    let program = &case.program;
    let on_path = |block| trace.reaches(block, 0);
    let mut builder = Builder::new(program.environment());
    let mut renamed: Vec<ValueId> = Vec::new();
    for (_, value) in program.values() {
        renamed.push(match &value.def {
            Def::Inst(phi) if phi.op == Op::Phi => {
                let from: Vec<_> = program.predecessors(phi.block).collect();
                renamed[phi.args[from.into_iter().rposition(on_path).unwrap_or(0)].index()]
            }
            Def::Inst(inst) if inst.op.can_trap() && !on_path(inst.block) => {
                builder.splat(value.ty, 0)
            }
            Def::Inst(inst) => {
                let args: Vec<_> = inst.args.iter().map(|arg| renamed[arg.index()]).collect();
                builder.flagged(inst.op, inst.flags, value.ty, &args)
            }
            Def::Param(_) | Def::Const(_) => builder.push(value.clone()),
        });
    }
    let returned = program.blocks().find_map(|(block, end)| match end {
        Terminator::Return(value) if on_path(block) => Some(value),
        _ => None,
    });
    let flat = builder.returning(renamed[result.or(returned)?.index()]).ok()?;
    Some(trimmed(flat, case.input.clone()))
}

/// The case with new types and, to match, new constants and inputs.
fn retyped(
    case: &Case,
    ty: impl Fn(Type) -> Type,
    literal: impl Fn(&Literal) -> Literal,
) -> Option<Case> {
    let program = case.program.rewrite(|builder, _, Value { ty: old, def }| match def {
        Def::Const(constant) => builder.constant(literal(&constant)),
        // Among scalars there are no lanes to move.
        Def::Inst(Inst {
            op: Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_),
            args,
            ..
        }) if !builder.type_of(args[0]).is_vector() => args[args.len() - 1],
        def => builder.push(Value { ty: ty(old), def }),
    });
    Some(trimmed(program.ok()?, case.input.iter().map(literal).collect()))
}

/// One lane, or two neighbours.
pub(super) fn fewer_lanes(case: &Case) -> impl Iterator<Item = Case> {
    let widest = case.program.values().map(|(_, value)| value.ty.lanes).max().unwrap_or(1);
    let windows = (1..widest.min(3))
        .flat_map(move |lanes| (0..=widest - lanes).map(move |first| (first, lanes)));
    windows.filter_map(|(first, lanes)| {
        let ty = |ty: Type| ty.with_lanes(ty.lanes.min(lanes));
        let pick = |literal: &Literal| {
            let (ty, lanes) =
                (ty(literal.ty), literal.lanes.iter().copied().cycle().skip(first.into()));
            Literal { ty, lanes: lanes.take(ty.lane_count()).collect() }
        };
        retyped(case, ty, pick)
    })
}

/// Towards float alone, or float and double. Integers as wide as a float go with it.
pub(super) fn other_widths(case: &Case) -> impl Iterator<Item = Case> {
    use Float::*;
    [[Single, Single, Single], [Single, Double, Double], [Single, Single, Double]]
        .into_iter()
        .filter_map(|widths| {
            let formats =
                |scalar: Scalar| Float::with_width(scalar.width()).map(|f| (f, widths[f as usize]));
            let ty = |ty: Type| match formats(ty.scalar) {
                Some((_, to)) if ty.is_float() => ty.with_scalar(Scalar::Float(to)),
                Some((_, to)) => ty.with_scalar(Scalar::Int(to.width() as u8)),
                None => ty,
            };
            let literal = |literal: &Literal| {
                let lane = |&lane: &Lane| match (lane, formats(literal.ty.scalar)) {
                    (Lane::Bits(bits), Some((from, to))) if from != to => {
                        Lane::Bits(counterpart(from, to, bits))
                    }
                    _ => lane,
                };
                Literal { ty: ty(literal.ty), lanes: literal.lanes.iter().map(lane).collect() }
            };
            retyped(case, ty, literal)
        })
}
