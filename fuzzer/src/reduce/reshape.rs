//! Candidates that change a whole program at once: no branches, no constraints, one lane, other formats.

use canonball_ir::{Builder, Def, Flags, Float, Op, Scalar, Terminator, ValueId};
use canonball_oracle::Execution;
use itertools::Itertools;

use super::Case;
use crate::retype::Retyping;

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
            Def::Inst(inst) if inst.op == Op::Within => renamed[inst.args[0].index()],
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
    Some(Case::trimmed(flat, case.input.clone()))
}

/// A function's constrained intrinsics lose a flag only together.
pub(super) fn less_constrained(case: &Case) -> impl Iterator<Item = Case> {
    let all = Flags::CONSTRAINED | Flags::ROUNDING | Flags::TRAPPING;
    let lesser = [all, Flags::ROUNDING, Flags::TRAPPING]
        .into_iter()
        .filter(|_| case.program.carries(Flags::CONSTRAINED));
    lesser.filter_map(|dropped| {
        let program = case.program.rewrite(|builder, _, mut value| {
            if let Def::Inst(inst) = &mut value.def {
                inst.flags -= dropped;
            }
            builder.push(value)
        });
        Some(Case { program: program.ok()?, input: case.input.clone() })
    })
}

/// With one lane or two neighbours; towards float alone, or float and double; and towards i32.
pub(super) fn retyped(case: &Case) -> impl Iterator<Item = Case> {
    use Float::*;
    let types = || case.program.values().map(|(_, value)| value.ty);
    let widest = types().map(|ty| ty.lanes).max().unwrap_or(1);
    let windows = (1..widest.min(3)).flat_map(move |lanes| {
        (0..=widest - lanes).map(move |first| Retyping::Narrow { first, lanes })
    });
    let formats = [
        Float::ALL.map(|_| Single),
        Float::ALL.map(|float| if float.width() < 32 { Single } else { Double }),
        Float::ALL.map(|float| if float.width() < 64 { Single } else { Double }),
    ]
    .map(Retyping::Formats);
    let integers = types().map(|ty| ty.scalar).unique().filter_map(|scalar| match scalar {
        Scalar::Int(from @ 2..) => Some(Retyping::Integers { from, to: 32 }),
        _ => None,
    });
    windows.chain(formats).chain(integers).filter_map(|retyping| {
        let input = case.input.iter().map(|value| retyping.literal(value));
        Some(Case::trimmed(retyping.program(&case.program)?, input.collect()))
    })
}
