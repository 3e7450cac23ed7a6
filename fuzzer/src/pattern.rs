//! Whether a known, reduced program is likely to be why a larger one goes wrong.

use canonball_ir::{Def, Inst, Program, ValueId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// It lacks an operation, a flag or a mode. Reduction only takes those away, so it is another bug.
    Unrelated,
    /// It has them all, but joined in another way.
    SameIngredients,
    Contains,
}

pub fn likeness(program: &Program, reduced: &Program) -> Likeness {
    let is_there =
        |(_, wanted): (_, &Inst)| program.insts().any(|(_, inst)| can_become(inst, wanted));
    if !reduced.insts().all(is_there) || reduced.flushes() && !program.flushes() {
        return Likeness::Unrelated;
    }
    let contains =
        |(root, _)| program.insts().any(|(id, _)| matches(program, id, reduced, root, 4));
    if reduced.insts().last().is_none_or(contains) {
        Likeness::Contains
    } else {
        Likeness::SameIngredients
    }
}

fn can_become(inst: &Inst, wanted: &Inst) -> bool {
    let names = [Some(inst.op), inst.op.plainer()].map(|op| op.map(|op| op.name()));
    names.contains(&Some(wanted.op.name())) && inst.flags.contains(wanted.flags)
}

/// Arguments and constants of the `pattern` match anything, and operands match in either order.
fn matches(
    program: &Program,
    id: ValueId,
    pattern: &Program,
    wanted: ValueId,
    depth: usize,
) -> bool {
    let (Def::Inst(wanted), 1..) = (&pattern.value(wanted).def, depth) else { return true };
    program.inst(id).is_some_and(|inst| {
        let is_operand = |&wanted: &ValueId| {
            inst.args.iter().any(|&arg| matches(program, arg, pattern, wanted, depth - 1))
        };
        can_become(inst, wanted) && wanted.args.iter().all(is_operand)
    })
}
