//! The flags that let an expression be replaced by another: contract, arcp, reassoc and afn.

use canonball_ir::{Flags, Inst, MathOp, Op, Program, SignOp, ValueId};

use super::{
    Evaluator,
    pipeline::Operation,
    set::{Member, Set},
};
use crate::{Freedom, Freedoms};

const REWRITING: Flags = Flags::CONTRACT.union(Flags::ARCP).union(Flags::REASSOC).union(Flags::AFN);

impl Evaluator<'_> {
    /// Adds the results of the expressions that `inst` may be rewritten to.
    pub(super) fn add_rewrites(&self, inst: &Inst, lane: usize, result: &mut Set) {
        if !inst.flags.intersects(REWRITING) {
            return;
        }
        if is_unbounded(self.program, inst) {
            result.add_poison(Freedom::UnboundedRewrite.into());
            return;
        }
        let Some(float) = self.program.type_of(inst.args[0]).format() else { return };
        let operation = |op, flags| -> Operation { self.operation(op, flags, [float; 2]) };
        let math = |op, operands: &[&Set]| operation(Op::Math(op), inst.flags).apply(operands);
        let operand = |id: ValueId| &self.values[id.index()][lane];

        if inst.op == Op::Math(MathOp::FDiv) && inst.flags.contains(Flags::ARCP) {
            let one = Set::of(Member::point(float.one(), Freedoms::empty()));
            let reciprocal = math(MathOp::FDiv, &[&one, operand(inst.args[1])]);
            let product = math(MathOp::FMul, &[operand(inst.args[0]), &reciprocal]);
            result.unite(&product, Freedom::Reciprocal.into());
        }
        // A division by a power of two becomes a product, and is then as good as one.
        let is_quotient =
            |&arg: &ValueId| self.program.inst(arg).is_some_and(|i| i.op == Op::Math(MathOp::FDiv));
        if can_fuse(inst) && inst.args.iter().any(is_quotient) {
            result.add_poison(Freedom::OneSidedContraction.into());
        }
        for (position, product, negated) in fusable_products(self.program, inst) {
            let subtracts = inst.op == Op::Math(MathOp::FSub);
            let signed = |id, negate: bool| match negate {
                true => operation(Op::Sign(SignOp::FNeg), Flags::empty()).apply(&[operand(id)]),
                false => operand(id).clone(),
            };
            let factor = signed(product.args[0], negated != (subtracts && position == 1));
            let addend = signed(inst.args[1 - position], subtracts && position == 0);
            let fused = operation(Op::Math(MathOp::Fma), inst.flags | (product.flags & Flags::NSZ))
                .apply(&[&factor, operand(product.args[1]), &addend]);
            let both = product.flags.contains(Flags::CONTRACT);
            let freedom = if both { Freedom::Contraction } else { Freedom::OneSidedContraction };
            result.unite(&fused, freedom.into());
        }
    }
}

fn can_fuse(inst: &Inst) -> bool {
    matches!(inst.op, Op::Math(MathOp::FAdd | MathOp::FSub)) && inst.flags.contains(Flags::CONTRACT)
}

/// The multiplications that a contractible add takes, at most negated, by operand position.
fn fusable_products<'p>(
    program: &'p Program,
    inst: &'p Inst,
) -> impl Iterator<Item = (usize, &'p Inst, bool)> {
    let args = inst.args.iter().filter(|_| can_fuse(inst));
    args.enumerate().filter_map(|(position, &arg)| {
        let (mut producer, mut negated) = (program.inst(arg)?, false);
        while producer.op == Op::Sign(SignOp::FNeg) {
            (producer, negated) = (program.inst(producer.args[0])?, !negated);
        }
        (producer.op == Op::Math(MathOp::FMul)).then_some((position, producer, negated))
    })
}

/// reassoc and afn have no bound. Nor has a chain of arcp or contract instructions that is more
/// than the one step above: simplifying what lies between them can bring any two together.
fn is_unbounded(program: &Program, inst: &Inst) -> bool {
    if inst.flags.intersects(Flags::REASSOC | Flags::AFN) {
        return true;
    }
    let mut seen = vec![false; program.values().len()];
    let mut pending = inst.args.to_vec();
    while let Some(id) = pending.pop() {
        let Some(earlier) = program.inst(id).filter(|_| !seen[id.index()]) else { continue };
        seen[id.index()] = true;
        let mut shared = earlier.flags & inst.flags & REWRITING;
        if fusable_products(program, inst).any(|(_, product, _)| std::ptr::eq(product, earlier)) {
            shared -= Flags::CONTRACT;
        }
        if !shared.is_empty() {
            return true;
        }
        pending.extend(&earlier.args);
    }
    false
}
