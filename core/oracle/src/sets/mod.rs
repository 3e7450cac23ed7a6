//! The exact tier: every value that each lane may have, for one input.
//!
//! Each use of a value chooses among its members anew. That can only make a set larger, and it is
//! what a compiler does when it duplicates an instruction.

mod bits;
mod formula;
mod hull;
mod math;
mod min_max;
mod pipeline;
mod quirks;
mod rewrites;
mod set;
mod to_int;

use std::borrow::Cow;

use canonball_ir::{
    BlockId, Classes, Def, Flags, Inst, IntOp, Lane, Literal, MathOp, Op, Program, Promise,
    Relations, Scalar, Terminator, Type, ValueId,
};
use pipeline::Operation;
use set::allow;
pub(crate) use set::{Member, Set};
use smallvec::SmallVec;

use crate::{
    Contract, Freedom, Freedoms, Guarantee, arithmetic,
    contract::{Accuracy, Allowed, REFERENCE, Site},
};

type Lanes = SmallVec<[Set; 1]>;

pub(crate) struct Evaluation {
    pub(crate) values: Vec<Lanes>,
    pub(crate) result: Vec<Set>,
    /// Whether the behaviour may be undefined.
    pub(crate) undefined: Allowed,
}

/// A change to the contract, which shows what a result depends on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AsIf {
    /// It does not give this guarantee.
    Waived(Guarantee),
    /// Each undefined value is poison, and so spreads to all that is computed from it.
    Open,
}

pub(crate) fn evaluate(
    program: &Program,
    contract: Contract,
    input: &[Literal],
    as_if: Option<AsIf>,
) -> Evaluation {
    let count = program.values().len();
    let mut evaluator = Evaluator {
        program,
        contract,
        as_if,
        values: Vec::with_capacity(count),
        ancestors: Vec::with_capacity(count),
        reach: Vec::new(),
        undefined: (!contract.admits(program)).then(|| Freedom::UndeclaredMode.into()),
    };
    for (id, value) in program.values() {
        let block = program.inst(id).map_or(BlockId::ENTRY, |inst| inst.block);
        evaluator.extend_reach(block);
        let lane = |lane| {
            let set = match &value.def {
                Def::Param(promise) => {
                    let given = literal_lane(&input[id.index()], lane);
                    evaluator.transferred(*promise, value.ty.scalar, given)
                }
                Def::Const(literal) => literal_lane(literal, lane),
                Def::Inst(inst) => evaluator.instruction(inst, value.ty, lane),
            };
            evaluator.settled(set, value.ty.scalar)
        };
        let mut lanes: Lanes = (0..value.ty.lane_count()).map(lane).collect();
        lanes.iter_mut().for_each(|set| evaluator.trap(block, set.traps.take()));
        evaluator.values.push(lanes);
        evaluator.ancestors.push(evaluator.ancestors_and_self(id));
    }
    evaluator.finish()
}

fn literal_lane(literal: &Literal, lane: usize) -> Set {
    match literal.lanes[lane] {
        Lane::Bits(bits) => Set::of(Member::point(bits, Freedoms::empty())),
        Lane::Undef => Set::any(literal.ty.scalar, Freedom::UndefinedValue.into()),
        Lane::Poison => Set { poison: Some(Freedom::Poison.into()), ..Set::default() },
    }
}

/// Whether a value is computed from any operation that can be rewritten, and the rewriting flags
/// on those operations.
#[derive(Clone, Copy, Default)]
struct Ancestors {
    is_rewritable: bool,
    flags: Flags,
    /// The multiplication that the value is, and whether it is negated.
    product: Option<(ValueId, bool)>,
}

struct Evaluator<'p> {
    program: &'p Program,
    contract: Contract,
    as_if: Option<AsIf>,
    values: Vec<Lanes>,
    ancestors: Vec<Ancestors>,
    /// Whether control can reach each block so far.
    reach: Vec<Allowed>,
    undefined: Allowed,
}

impl Evaluator<'_> {
    fn operation(&self, site: Site) -> Operation {
        let rules = self.contract.rules(site, self.program.environment());
        let (mut rules, [from, to]) = rules.zip(site.formats()).expect("it takes or gives a float");
        if let Some(AsIf::Waived(guarantee)) = self.as_if {
            guarantee.waive(site.op, &mut rules);
        }
        Operation { site, rules, from, to }
    }

    /// Lane `lane` of a value; a scalar stands for every lane.
    fn lane(&self, id: ValueId, lane: usize) -> &Set {
        let lanes = &self.values[id.index()];
        &lanes[lane % lanes.len()]
    }

    /// What the rules at `site` make of a `scalar` that passes through it.
    fn moved<'s>(&self, site: Site, scalar: Scalar, set: Cow<'s, Set>) -> Cow<'s, Set> {
        let Scalar::Float(float) = scalar else { return set };
        let operation = self.operation(site);
        if operation.rules.is_transparent() {
            return set;
        }
        let site = Site::uniform(site.op, site.flags, scalar);
        Cow::Owned(Operation { site, from: float, to: float, ..operation }.apply(&[&set]))
    }

    /// OpenCL, "INF, NaN, and Denormalized Numbers": signalling NaNs need no support, so a choice
    /// between `x + y` and `x` may become `x` plus a choice between `y` and -0.
    fn maybe_quieted(&self, mut chosen: Set, scalar: Scalar) -> Set {
        if let (Contract::OpenCl { .. }, Scalar::Float(float)) = (self.contract, scalar) {
            let signalling =
                chosen.pieces(float).filter(|piece| piece.0 == Classes::SIGNALLING_NAN);
            for (_, nan) in signalling.collect::<Vec<_>>() {
                chosen.add(nan.map(|bits| bits | float.quiet_bit()).using(Freedom::NanChoice));
            }
        }
        chosen
    }

    fn transferred(&self, promise: Promise, scalar: Scalar, set: Set) -> Set {
        let set = self
            .moved(Site::transfer(scalar, self.program.environment()), scalar, Cow::Owned(set))
            .into_owned();
        if promise == Promise::NONE { set } else { bits::promised(promise, scalar, set) }
    }

    /// Where the contract has no poison, any value takes its place.
    fn settled(&self, set: Set, scalar: Scalar) -> Set {
        let keeps_poison = self.contract.has_poison() || self.as_if == Some(AsIf::Open);
        if keeps_poison { set } else { defined(set, scalar) }
    }

    fn instruction(&self, inst: &Inst, ty: Type, lane: usize) -> Set {
        let (site, from) = (Site::of(self.program, inst, ty), self.program.type_of(inst.args[0]));
        let operands: SmallVec<[_; 3]> = inst.args.iter().map(|&a| self.lane(a, lane)).collect();
        let given = |set| self.moved(site, from.scalar, Cow::Borrowed(set));
        let moved = |set| self.moved(site, ty.scalar, Cow::Owned(set)).into_owned();
        let mut result = match inst.op {
            Op::Math(MathOp::PackRtz) => self.computed(site, &operands[lane..=lane]),
            Op::Math(_) | Op::Sign(_) | Op::ToInt(_) | Op::FCmp(_) => {
                self.computed(site, &operands)
            }
            Op::Formula(op) => self.formula(op, inst, site, lane),
            Op::IsFpClass(classes) => {
                let float = from.format().expect("it tests a float");
                bits::class_test(classes, float, &given(operands[0]))
            }
            // "Precision and Operation of SPIR-V Instructions": undefined for a negative operand.
            Op::Int(IntOp::SRem) if matches!(self.contract, Contract::Vulkan { .. }) => {
                let mut result = bits::integer(site, &operands);
                let members = operands.iter().flat_map(|set| set.examined());
                for negative in members.filter(|member| member.last >= ty.scalar.sign_bit()) {
                    result.add_poison(negative.freedoms | Freedom::OutsideDomain);
                }
                result
            }
            Op::Int(_) | Op::ICmp(_) | Op::Resize(_) => bits::integer(site, &operands),
            Op::Bitcast => {
                let source = self.values[inst.args[0].index()].iter();
                let source: Lanes = source.map(|set| given(set).into_owned()).collect();
                moved(bits::bitcast(from, ty.scalar, &source, lane))
            }
            Op::Select => {
                let mut chosen = Set::after(&operands[..1]);
                for (answer, arm) in [(1, operands[1]), (0, operands[2])] {
                    operands[0].find(answer).into_iter().for_each(|took| chosen.unite(arm, took));
                }
                moved(self.maybe_quieted(chosen, ty.scalar))
            }
            Op::Phi => {
                let mut chosen = Set::default();
                for (from, arm) in self.program.predecessors(inst.block).zip(operands) {
                    self.edge(from, inst.block)
                        .into_iter()
                        .for_each(|took| chosen.unite(arm, took));
                }
                moved(self.maybe_quieted(chosen, ty.scalar))
            }
            Op::Freeze => defined(operands[0].clone(), ty.scalar),
            Op::Assume => Set {
                traps: operands[0].find(0).or(operands[0].undefined()),
                ..operands[0].clone()
            },
            Op::Within => {
                let fails = operands[0].find(0).or(operands[0].undefined());
                Set { traps: fails.map(|why| why | Freedom::BeyondLimits), ..operands[0].clone() }
            }
            Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_) => {
                let missing =
                    if self.contract.shuffles_in_poison() { Lane::Poison } else { Lane::Undef };
                moved(match inst.op.lane_source(lane, from.lane_count()) {
                    Some((arg, lane)) => self.lane(inst.args[arg], lane).clone(),
                    None => literal_lane(&Literal::filled(ty, missing), lane),
                })
            }
        };
        self.add_rewrites(inst, ty, lane, &mut result);
        result
    }

    /// A floating-point operation, which may be made of others.
    fn computed(&self, site: Site, operands: &[&Set]) -> Set {
        let step = |op, operands: &[&Set]| {
            self.operation(Site { op: Op::Math(op), ..site }).apply(operands)
        };
        match (site.op, operands) {
            (Op::Math(MathOp::FMulAdd), &[a, b, c]) => {
                let mut result = step(MathOp::FAdd, &[&step(MathOp::FMul, &[a, b]), c]);
                result.unite(&step(MathOp::Fma, operands), Freedom::Contraction.into());
                if matches!(self.contract, Contract::Vulkan { .. }) {
                    // "Precision of Individual Operations": an inherited error bounds both sides.
                    let loose = |op, operands: &[&Set]| {
                        let mut operation = self.operation(Site { op: Op::Math(op), ..site });
                        operation.rules.accuracy = Accuracy::HalfUlps(4);
                        operation.apply(operands)
                    };
                    result.unite(
                        &loose(MathOp::FAdd, &[&loose(MathOp::FMul, &[a, b]), c]),
                        Freedom::Accuracy.into(),
                    );
                }
                result
            }
            (Op::Math(op), &[x, low, high])
                if let Some([max, min]) = arithmetic::clamp_steps(op) =>
            {
                let mut result = step(min, &[&step(max, &[x, low]), high]);
                let greater = Site { op: Op::FCmp(Relations::GREATER), to: Scalar::BOOL, ..site };
                if let Some(taken) = self.operation(greater).apply(&[low, high]).find(1) {
                    result.add_poison(taken | Freedom::OutsideDomain);
                }
                result
            }
            (Op::Math(MathOp::FMed3), &[a, b, c]) => {
                let (min, max, float) = (MathOp::MinNum, MathOp::MaxNum, self.operation(site).from);
                let [x, y, z] = [a, b, c].map(|set| set.within(float, !Classes::NAN));
                let upper = step(min, &[&step(max, &[&x, &y]), &z]);
                let mut result = step(max, &[&step(min, &[&x, &y]), &upper]);
                let [x, y, z] = [a, b, c].map(|set| set.within(float, Classes::NAN));
                for [a, b, c] in [[&x, b, c], [a, &y, c], [a, b, &z]] {
                    result.unite(&step(min, &[&step(min, &[a, b]), c]), Freedoms::empty());
                }
                result
            }
            _ => self.operation(site).apply(operands),
        }
    }

    /// Whether control can go from `from` to `to`.
    fn edge(&self, from: BlockId, to: BlockId) -> Allowed {
        let reached = self.reach[from.index()];
        let Terminator::Branch { condition, then, otherwise } = self.program.terminator(from)
        else {
            return reached;
        };
        let mut taken = None;
        for (answer, _) in [(1, then), (0, otherwise)].into_iter().filter(|arm| arm.1 == to) {
            let possible = reached.zip(self.lane(condition, 0).find(answer));
            possible.into_iter().for_each(|(a, b)| allow(&mut taken, a | b));
        }
        taken
    }

    /// Works out whether control can reach each block up to `last`.
    fn extend_reach(&mut self, last: BlockId) {
        for (block, _) in self.program.blocks().take(last.index() + 1).skip(self.reach.len()) {
            let mut reached = REFERENCE.filter(|_| block == BlockId::ENTRY);
            for from in self.program.predecessors(block) {
                self.edge(from, block).into_iter().for_each(|took| allow(&mut reached, took));
            }
            self.reach.push(reached);
        }
    }

    /// Records undefined behaviour in `block`, if there is a `way` to it there.
    fn trap(&mut self, block: BlockId, way: Allowed) {
        if let Some((reached, took)) = self.reach[block.index()].zip(way) {
            let cause = took
                .is_disjoint(Freedom::BeyondLimits.into())
                .then_some(Freedom::UndefinedBehaviour);
            allow(&mut self.undefined, reached | took | Freedoms::from_iter(cause));
        }
    }

    fn finish(mut self) -> Evaluation {
        let (program, ty) = (self.program, self.program.result_type());
        self.extend_reach(program.last_block());
        let mut lanes = vec![Set::default(); ty.lane_count()];
        for (block, terminator) in program.blocks() {
            let Some(took) = self.reach[block.index()] else { continue };
            match terminator {
                Terminator::Return(value) => {
                    let returned = &self.values[value.index()];
                    lanes.iter_mut().zip(returned).for_each(|(lane, set)| lane.unite(set, took));
                }
                // LangRef, br: a branch on poison or undef is undefined behaviour.
                Terminator::Branch { condition, .. } => {
                    self.trap(block, self.lane(condition, 0).undefined());
                }
                Terminator::Unreachable => self.trap(block, REFERENCE),
                Terminator::Jump(_) => {}
            }
        }
        let mut result = Vec::with_capacity(lanes.len());
        for set in lanes {
            let set = self.transferred(program.result_promise(), ty.scalar, set);
            self.trap(BlockId::ENTRY, set.traps);
            result.push(self.settled(set, ty.scalar));
        }
        Evaluation { values: self.values, result, undefined: self.undefined }
    }
}

/// With any bits in place of poison. A missing bound stays missing.
fn defined(mut set: Set, scalar: Scalar) -> Set {
    if let Some(why) = set.poison.take() {
        set.add_any(scalar, (why - Freedom::Poison) | Freedom::UndefinedValue);
    }
    set
}
