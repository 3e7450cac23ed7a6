//! The exact tier: every value that each lane may have, for one input.
//!
//! Each use of a value chooses among its members anew. That can only make a set larger, and it is
//! what a compiler does when it duplicates an instruction.

mod bits;
mod math;
mod pipeline;
mod rewrites;
mod set;

use canonball_ir::{
    BlockId, Def, Flags, Float, Inst, Lane, Literal, Op, Program, Scalar, Terminator, Type, ValueId,
};
use pipeline::Operation;
pub(crate) use pipeline::excluded_by;
use set::allow;
pub(crate) use set::{Member, Set};
use smallvec::SmallVec;

use crate::{Contract, Freedom, Freedoms, Guarantee, contract::Allowed};

/// The result's lanes, and whether the behaviour may be undefined. With `waived`, as if the
/// contract did not give that guarantee.
pub(crate) fn evaluate(
    program: &Program,
    contract: Contract,
    input: &[Literal],
    waived: Option<Guarantee>,
) -> (Vec<Set>, Allowed) {
    let values = Vec::with_capacity(program.values().len());
    let mut evaluator = Evaluator { program, contract, waived, values };
    for (id, value) in program.values() {
        let lane = |lane| {
            let set = match &value.def {
                Def::Param { never } => {
                    let given = literal_lane(&input[id.index()], lane);
                    bits::without_classes(*never, value.ty, given)
                }
                Def::Const(literal) => literal_lane(literal, lane),
                Def::Inst(inst) => evaluator.instruction(inst, value.ty, lane),
            };
            if contract.has_poison() { set } else { defined(set, value.ty.scalar) }
        };
        let lanes = (0..value.ty.lane_count()).map(lane).collect();
        evaluator.values.push(lanes);
    }
    evaluator.result()
}

fn literal_lane(literal: &Literal, lane: usize) -> Set {
    match literal.lanes[lane] {
        Lane::Bits(bits) => Set::of(Member::point(bits, Freedoms::empty())),
        Lane::Undef => Set::any(literal.ty.scalar, Freedom::UndefinedValue.into()),
        Lane::Poison => poison(),
    }
}

fn poison() -> Set {
    Set { poison: Some(Freedom::Poison.into()), ..Set::default() }
}

struct Evaluator<'p> {
    program: &'p Program,
    contract: Contract,
    waived: Option<Guarantee>,
    values: Vec<SmallVec<[Set; 1]>>,
}

impl Evaluator<'_> {
    fn operation(&self, op: Op, flags: Flags, [from, to]: [Float; 2]) -> Operation {
        let mut rules = self.contract.rules(op, flags, self.program.environment(), [from, to]);
        if let Some(guarantee) = self.waived {
            guarantee.waive(op, &mut rules);
        }
        Operation { op, flags, rules, from, to }
    }

    /// Lane `lane` of a value; a scalar stands for every lane.
    fn lane(&self, id: ValueId, lane: usize) -> &Set {
        let lanes = &self.values[id.index()];
        &lanes[lane % lanes.len()]
    }

    fn instruction(&self, inst: &Inst, ty: Type, lane: usize) -> Set {
        let from = self.program.type_of(inst.args[0]);
        let operands: SmallVec<[_; 3]> = inst.args.iter().map(|&a| self.lane(a, lane)).collect();
        let through_pipeline = |from: Type, operands: &[&Set]| {
            let from = from.format().expect("validation gives this operation floats");
            let formats = [from, ty.format().unwrap_or(from)];
            self.operation(inst.op, inst.flags, formats).apply(operands)
        };
        let with_flags = |chosen: Set| {
            if inst.flags.is_empty() { chosen } else { through_pipeline(ty, &[&chosen]) }
        };
        let mut result = match inst.op {
            Op::Math(_) | Op::Sign(_) | Op::FCmp(_) => through_pipeline(from, &operands),
            Op::IsFpClass(classes) => {
                bits::class_test(classes, from.format().expect("it tests a float"), operands[0])
            }
            Op::Int(_) | Op::ICmp(_) | Op::Resize(_) => {
                bits::integer(inst, from.scalar, ty.scalar, &operands)
            }
            Op::Bitcast => bits::bitcast(from, ty.scalar, &self.values[inst.args[0].index()], lane),
            Op::Select => {
                let mut chosen = Set::after(&operands[..1]);
                for (answer, arm) in [(1, operands[1]), (0, operands[2])] {
                    operands[0].find(answer).into_iter().for_each(|took| chosen.unite(arm, took));
                }
                with_flags(chosen)
            }
            Op::Phi => {
                let (reach, mut chosen) = (self.reach(inst.block), Set::default());
                for (from, arm) in self.program.predecessors(inst.block).zip(operands) {
                    let edge = self.edge(from, reach[from.index()], inst.block);
                    edge.into_iter().for_each(|took| chosen.unite(arm, took));
                }
                with_flags(chosen)
            }
            Op::Freeze => defined(operands[0].clone(), ty.scalar),
            Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_) => {
                let source = inst.op.lane_source(lane, from.lane_count());
                source.map_or_else(poison, |(arg, lane)| self.lane(inst.args[arg], lane).clone())
            }
        };
        self.add_rewrites(inst, lane, &mut result);
        result
    }

    /// Whether control can go from `from`, which it `reached`, to `to`.
    fn edge(&self, from: BlockId, reached: Allowed, to: BlockId) -> Allowed {
        match self.program.terminator(from) {
            Terminator::Branch { condition, then, otherwise } => {
                let mut taken = None;
                for (answer, _) in [(1, then), (0, otherwise)].into_iter().filter(|arm| arm.1 == to)
                {
                    let possible = reached.zip(self.lane(condition, 0).find(answer));
                    possible.into_iter().for_each(|(a, b)| allow(&mut taken, a | b));
                }
                taken
            }
            _ => reached,
        }
    }

    /// Whether control can reach each block up to `last`.
    fn reach(&self, last: BlockId) -> Vec<Allowed> {
        let mut reach = vec![Some(Freedoms::empty())];
        for (block, _) in self.program.blocks().skip(1).take(last.index()) {
            let mut reached = None;
            for from in self.program.predecessors(block) {
                let edge = self.edge(from, reach[from.index()], block);
                edge.into_iter().for_each(|took| allow(&mut reached, took));
            }
            reach.push(reached);
        }
        reach
    }

    fn result(&self) -> (Vec<Set>, Allowed) {
        let (program, ty) = (self.program, self.program.result_type());
        let mut lanes = vec![Set::default(); ty.lane_count()];
        let mut undefined = None;
        for ((_, terminator), reached) in program.blocks().zip(self.reach(program.last_block())) {
            let Some(took) = reached else { continue };
            match terminator {
                Terminator::Return(value) => {
                    let returned = &self.values[value.index()];
                    lanes.iter_mut().zip(returned).for_each(|(lane, set)| lane.unite(set, took));
                }
                // LangRef, br: a branch on poison or undef is undefined behaviour.
                Terminator::Branch { condition, .. } => {
                    let condition = self.lane(condition, 0);
                    let undef = condition.members.iter().map(|member| member.freedoms);
                    let undef = undef.filter(|why| why.contains(Freedom::UndefinedValue));
                    undef.chain(condition.poison).for_each(|why| allow(&mut undefined, took | why));
                }
                Terminator::Unreachable => allow(&mut undefined, took),
                Terminator::Jump(_) => {}
            }
        }
        let returned = |set| bits::without_classes(program.result_never(), ty, set);
        (lanes.into_iter().map(returned).collect(), undefined)
    }
}

/// With any bits in place of poison. A missing bound stays missing.
fn defined(mut set: Set, scalar: Scalar) -> Set {
    if let Some(why) = set.poison.take() {
        set.unite(&Set::any(scalar, why - Freedom::Poison), Freedom::UndefinedValue.into());
    }
    set
}
