//! The exact tier: every value that each lane may have, for one input.
//!
//! Each use of a value chooses among its members anew. That can only make a set larger, and it is
//! what a compiler does when it duplicates an instruction.

mod accuracy;
mod bits;
mod enclosure;
mod formula;
mod hull;
mod math;
mod min_max;
mod pipeline;
mod product;
mod quirks;
mod regrouping;
mod rewrites;
mod scope;
mod set;
mod to_int;

use std::borrow::Cow;

use canonball_ir::{
    BlockId, Classes, Def, Flags, Inst, IntOp, Lane, Literal, MathOp, Op, Program, Promise,
    Relations, Scalar, Terminator, Type, ValueId,
};
use enclosure::Enclosures;
use pipeline::Operation;
use scope::Scope;
use set::allow;
pub(crate) use set::{Member, Set};
use smallvec::SmallVec;

use crate::{
    Contract, Freedom, Freedoms, Guarantee, arithmetic,
    contract::{Accuracy, Allowed, OpRules, REFERENCE, Site},
    freedom::lightest,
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
        enclosures: Vec::with_capacity(count),
        scope: Scope::of(program, contract),
        reach: Vec::new(),
        undefined: (!contract.admits(program)).then(|| Freedom::UndeclaredMode.into()),
    };
    for (id, value) in program.values() {
        let block = program.inst(id).map_or(BlockId::ENTRY, |inst| inst.block);
        evaluator.extend_reach(block);
        let (scalar, numbers) = (value.ty.scalar, 0..value.ty.lane_count());
        let (lanes, enclosures): (Lanes, _) = match &value.def {
            Def::Param(promise) => {
                let given = numbers.map(|lane| literal_lane(&input[id.index()], lane));
                let lanes = given.map(|set| evaluator.transferred(*promise, scalar, set));
                (lanes.collect(), Enclosures::new())
            }
            Def::Const(literal) => {
                (numbers.map(|lane| literal_lane(literal, lane)).collect(), Enclosures::new())
            }
            Def::Inst(inst) => {
                let (mut lanes, enclosures) = evaluator.with_rewrites(id, inst);
                evaluator.spread_across_lanes(id, inst, &mut lanes);
                (lanes, enclosures)
            }
        };
        let mut lanes: Lanes =
            lanes.into_iter().map(|set| evaluator.settled(set, scalar)).collect();
        lanes.iter_mut().for_each(|set| evaluator.trap(block, set.traps.take()));
        evaluator.values.push(lanes);
        evaluator.enclosures.push(enclosures);
    }
    evaluator.finish()
}

fn literal_lane(literal: &Literal, lane: usize) -> Set {
    match literal.lanes[lane] {
        Lane::Bits(bits) => Set::of(Member::point(bits, Freedoms::empty())),
        Lane::Undef => Set::any(literal.ty.scalar, Freedom::UndefinedValue.into()),
        Lane::Poison => Set::poison(Freedom::Poison),
    }
}

struct Evaluator<'p> {
    program: &'p Program,
    contract: Contract,
    as_if: Option<AsIf>,
    values: Vec<Lanes>,
    enclosures: Vec<Enclosures>,
    scope: Scope<'p>,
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

    /// SPIR-V, "FP Fast Math Mode": where NotNaN or NotInf is broken, "the operation returns an undefined value".
    fn spread_across_lanes(&self, id: ValueId, inst: &Inst, lanes: &mut [Set]) {
        if lanes.len() == 1 || self.contract.has_poison() || !inst.op.row().computes_on_floats {
            return;
        }
        let assumes = |rules: OpRules| rules.flags.intersects(Flags::NNAN | Flags::NINF);
        let other_causes = Freedom::UNBOUNDED | Freedom::OutsideDomain | Freedom::UndefinedMath;
        let broken =
            lanes.iter().filter_map(|set| set.poison).filter(|why| why.is_disjoint(other_causes));
        if let Some(why) = lightest(broken)
            && self.scope.rules_of(id).is_some_and(assumes)
        {
            lanes.iter_mut().for_each(|set| set.add_poison(why | Freedom::UndefinedNeighbour));
        }
    }

    /// The results of `inst` itself, if the lanes of its operands are `args`.
    fn as_written(&self, inst: &Inst, ty: Type, args: &[&[Set]]) -> Lanes {
        (0..ty.lane_count()).map(|lane| self.instruction(inst, ty, args, lane)).collect()
    }

    /// For an instruction that only moves values: each operand and lane that may give `lane`, and what that takes.
    fn sources(&self, inst: &Inst, lane: usize) -> SmallVec<[(usize, usize, Freedoms); 2]> {
        match inst.op {
            Op::Select => [(1, 1), (2, 0)]
                .into_iter()
                .filter_map(|(arg, answer)| {
                    Some((arg, lane, self.lane(inst.args[0], lane).find(answer)?))
                })
                .collect(),
            Op::Phi => (self.program.predecessors(inst.block).enumerate())
                .filter_map(|(arg, from)| Some((arg, lane, self.edge(from, inst.block)?)))
                .collect(),
            op => {
                let source = op.lane_source(lane, self.program.type_of(inst.args[0]).lane_count());
                source.map(|(arg, lane)| (arg, lane, Freedoms::empty())).into_iter().collect()
            }
        }
    }

    fn instruction(&self, inst: &Inst, ty: Type, args: &[&[Set]], lane: usize) -> Set {
        let (site, from) = (Site::of(self.program, inst, ty), self.program.type_of(inst.args[0]));
        let operands: SmallVec<[_; 3]> = args.iter().map(|arg| &arg[lane % arg.len()]).collect();
        let given = |set| self.moved(site, from.scalar, Cow::Borrowed(set));
        let moved = |set| self.moved(site, ty.scalar, Cow::Owned(set)).into_owned();
        match inst.op {
            Op::Math(MathOp::PackRtz) => self.computed(site, &operands[lane..=lane]),
            Op::Math(_) | Op::Sign(_) | Op::ToInt(_) | Op::FCmp(_) => {
                let mut result = self.computed(site, &operands);
                // LangRef, "Poison Values": the body of a C function branches on its argument.
                let poison = operands.iter().filter_map(|operand| operand.poison);
                poison
                    .filter(|_| inst.flags.contains(Flags::LIBC))
                    .for_each(|why| allow(&mut result.traps, why));
                result
            }
            Op::Formula(op) => self.formula(op, args, site, lane),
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
                let source: Lanes = args[0].iter().map(|set| given(set).into_owned()).collect();
                moved(bits::bitcast(from, ty.scalar, &source, lane))
            }
            Op::Select | Op::Phi => {
                let mut chosen = Set::after(&operands[..usize::from(inst.op == Op::Select)]);
                for (arg, _, took) in self.sources(inst, lane) {
                    chosen.unite(operands[arg], took);
                }
                moved(self.maybe_quieted(chosen, ty.scalar))
            }
            Op::Freeze => defined(operands[0].clone(), ty.scalar),
            Op::Assume => Set { traps: operands[0].failing(), ..operands[0].clone() },
            Op::Within => {
                let fails = operands[0].failing();
                Set { traps: fails.map(|why| why | Freedom::BeyondLimits), ..operands[0].clone() }
            }
            Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_) => {
                let missing =
                    if self.contract.shuffles_in_poison() { Lane::Poison } else { Lane::Undef };
                moved(match inst.op.lane_source(lane, from.lane_count()) {
                    Some((arg, lane)) => args[arg][lane].clone(),
                    None => literal_lane(&Literal::filled(ty, missing), lane),
                })
            }
        }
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
                    let mut fused = self.operation(Site { op: Op::Math(MathOp::Fma), ..site });
                    fused.rules.accuracy =
                        Accuracy::OfUnfused { has_mode: fused.rules.accuracy == Accuracy::Correct };
                    result.unite(&fused.apply(operands), Freedom::Accuracy.into());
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
                // GLSL.std.450, "FMin", counts -0 as less than +0, so these bounds may be out of order too.
                let negative_zero = site.to.sign_bit();
                if let Some((a, b)) = low.find(0).zip(high.find(negative_zero)) {
                    for zero in [0, negative_zero] {
                        result.add(Member::point(zero, a | b | Freedom::OutsideDomain));
                    }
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
