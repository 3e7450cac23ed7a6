//! What a stage changed in a program, without what it kept.

use std::collections::{BTreeSet, HashMap};

use canonball_ir::{
    Def, Flags, Inst, Literal, MathOp, Op, Program, SignOp, Terminator, Type, ValueId,
};

/// The instructions of two programs, sorted by whether the other computes the same expression.
/// Those around the change, which only pass it on to the result, are in none of the lists.
pub(super) struct Change<'p> {
    /// The outermost last.
    pub(super) old: Vec<&'p Inst>,
    pub(super) new: Vec<&'p Inst>,
    /// As they were before.
    pub(super) kept: Vec<&'p Inst>,
}

#[derive(PartialEq, Eq, Hash)]
enum Expression<'p> {
    Argument(usize),
    Constant(&'p Literal),
    Applied(Op, Flags, Type, Vec<usize>),
}

/// A program, with a number for each value that equal expressions share. Of the flags only modifiers
/// count, since tools add the others where they can prove them.
struct Numbered<'p> {
    program: &'p Program,
    numbers: Vec<usize>,
}

impl<'p> Numbered<'p> {
    fn new(program: &'p Program, known: &mut HashMap<Expression<'p>, usize>) -> Self {
        let mut numbers = Vec::new();
        for (id, value) in program.values() {
            let expression = match &value.def {
                Def::Param(_) => Expression::Argument(id.index()),
                Def::Const(literal) => Expression::Constant(literal),
                Def::Inst(Inst { op, args, flags, .. }) => {
                    let mut operands: Vec<_> =
                        args.iter().map(|arg| numbers[arg.index()]).collect();
                    if matches!(op, Op::Math(op) if ![MathOp::FSub, MathOp::FDiv].contains(op)) {
                        operands.sort_unstable();
                    }
                    Expression::Applied(*op, flags.modifiers(), value.ty, operands)
                }
            };
            let next = known.len();
            numbers.push(*known.entry(expression).or_insert(next));
        }
        Self { program, numbers }
    }

    /// `None` for a program with branches.
    fn result(&self) -> Option<ValueId> {
        match self.program.blocks().next()? {
            (_, Terminator::Return(value)) => Some(value),
            _ => None,
        }
    }

    /// Of those that are not `around` the change, the ones that the `other` lacks and those that it has.
    fn split(&self, other: &Self, around: &BTreeSet<ValueId>) -> (Vec<&'p Inst>, Vec<&'p Inst>) {
        let (mut own, mut shared) = (Vec::new(), Vec::new());
        for (id, inst) in self.program.insts().filter(|(id, _)| !around.contains(id)) {
            let is_shared = other.numbers.contains(&self.numbers[id.index()]);
            if is_shared { &mut shared } else { &mut own }.push(inst);
        }
        (own, shared)
    }
}

impl<'p> Change<'p> {
    pub(super) fn between(before: &'p Program, after: &'p Program) -> Self {
        let known = &mut HashMap::new();
        let (before, after) = (Numbered::new(before, known), Numbered::new(after, known));
        let (mut around_old, mut around_new) = (BTreeSet::new(), BTreeSet::new());
        let mut roots = before.result().zip(after.result());
        while let Some((a, b)) = roots
            && let Some((old, new)) = before.program.inst(a).zip(after.program.inst(b))
            && (old.op, old.flags.modifiers()) == (new.op, new.flags.modifiers())
            && old.flags.contains(new.flags & Flags::FAST_MATH)
        {
            let operands = old.args.iter().copied().zip(new.args.iter().copied());
            let differs =
                |(a, b): &(ValueId, ValueId)| before.numbers[a.index()] != after.numbers[b.index()];
            let [inner] = operands.filter(differs).collect::<Vec<_>>()[..] else { break };
            // An operand that was only looked through, or wrapped, is a fold of the instruction that uses it.
            let is_kept = after.numbers.contains(&before.numbers[inner.0.index()]);
            if is_kept
                || before.program.inst(inner.0).is_none()
                || after.program.inst(inner.1).is_none()
            {
                break;
            }
            around_old.insert(a);
            around_new.insert(b);
            roots = Some(inner);
        }
        let (old, kept) = before.split(&after, &around_old);
        let new = after.split(&before, &around_new).0;
        Self { old, new, kept }
    }
}

/// The operations that a stage wrote, or gave other flags, to turn `before` into `after`. Twins have
/// one name, and negations are left out, since two of them cancel.
pub fn written_operations(before: &Program, after: &Program) -> BTreeSet<&'static str> {
    let is_reflagged =
        |new: &&Inst| before.insts().all(|(_, old)| (old.op, old.flags) != (new.op, new.flags));
    let reflagged = after.insts().map(|(_, inst)| inst).filter(is_reflagged);
    let written =
        Change::between(before, after).new.into_iter().chain(reflagged).map(|inst| inst.op);
    written
        .filter(|&op| op != Op::Sign(SignOp::FNeg))
        .map(|op| op.plainer().unwrap_or(op).name())
        .collect()
}
