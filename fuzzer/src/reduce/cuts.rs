//! Candidates that keep only a few neighbouring instructions. A rewrite is nearly always local, so
//! one round of these takes a program of any size most of the way.

use std::collections::BTreeSet;

use canonball_ir::{Builder, Def, Op, Program, ValueId};
use canonball_oracle::Execution;
use foldhash::HashMap;

use super::{Case, case::traced};

const MAX_DEPTH: usize = 5;
const MAX_INSTRUCTIONS: usize = 24;

/// For each instruction, the expression that ends in it, down to each depth.
pub(super) fn of(case: &Case, trace: &Execution) -> Vec<Case> {
    let (program, mut cuts) = (&case.program, Vec::new());
    let is_movable = |&id: &ValueId| {
        program.inst(id).is_some_and(|inst| inst.op != Op::Phi && trace.reaches(inst.block, 0))
    };
    for root in program.insts().map(|(id, _)| id).filter(is_movable) {
        let mut kept = BTreeSet::from([root]);
        for _ in 0..MAX_DEPTH {
            cuts.extend(
                [false, true].into_iter().filter_map(|folded| cut(program, trace, &kept, folded)),
            );
            let operands =
                kept.iter().filter_map(|&id| program.inst(id)).flat_map(|inst| &inst.args);
            let deeper: BTreeSet<_> =
                operands.copied().filter(is_movable).chain(kept.iter().copied()).collect();
            if deeper.len() == kept.len() || deeper.len() > MAX_INSTRUCTIONS {
                break;
            }
            kept = deeper;
        }
    }
    cuts
}

/// The `kept` instructions, given what they were given before: as arguments, or `folded` to constants.
fn cut(
    program: &Program,
    trace: &Execution,
    kept: &BTreeSet<ValueId>,
    folded: bool,
) -> Option<Case> {
    let (mut builder, mut input) = (Builder::new(program.environment()), Vec::new());
    let mut renamed = HashMap::default();
    for &id in kept {
        let inst = program.inst(id)?;
        let mut operand = |&arg: &ValueId| {
            *renamed.entry(arg).or_insert_with(|| {
                let value = program.value(arg);
                let is_constant = value.is_constant();
                input.extend((!is_constant && !folded).then(|| traced(trace, arg)));
                match value.def {
                    _ if folded && !is_constant => builder.constant(traced(trace, arg)),
                    Def::Inst(_) => builder.param(value.ty),
                    Def::Param(_) | Def::Const(_) => builder.push(value.clone()),
                }
            })
        };
        let args: Vec<_> = inst.args.iter().map(&mut operand).collect();
        renamed.insert(id, builder.flagged(inst.op, inst.flags, program.type_of(id), &args));
    }
    Some(Case { program: builder.returning(renamed[kept.last()?]).ok()?, input })
}
