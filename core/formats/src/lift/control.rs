//! Blocks, the joins between them, and calls.

use std::{collections::BTreeSet, hash::Hash, rc::Rc};

use canonball_ir::{BlockId, Denormals, Flags, Float, Lane, Literal, Op, Terminator, ValueId};
use foldhash::HashMap;
use itertools::Itertools;

use super::{Block, Draft, Exit, Lifter, Meaning, Memory, Param, Passing};
use crate::{Unreadable, cursor::MAX_NESTING, unreadable::Result};

/// The end of a block, with what memory holds there.
pub(super) struct Edge {
    pub(super) block: BlockId,
    pub(super) memory: Memory,
}

/// One call of a function.
pub(super) struct Frame<N> {
    pub(super) names: HashMap<N, Meaning>,
    /// The predecessors of the current block: the file's label, and the block that it became.
    pub(super) from: Vec<(N, BlockId)>,
}

/// A block that exists already, or one that is yet to be lifted.
#[derive(Clone, Copy)]
enum Target<N> {
    Built(BlockId),
    Label(N),
}

/// From a block: the target if a condition holds, and the target otherwise.
type Departure<N> = (BlockId, Option<(ValueId, N)>, Target<N>);

/// The branches of one function, until every block that they name exists.
struct Flow<N> {
    arrivals: HashMap<N, Vec<(N, Edge)>>,
    departures: Vec<Departure<N>>,
    returns: Vec<(Edge, Meaning)>,
}

impl<N: Copy + Eq + Hash> Lifter<'_, N> {
    /// Lifts the blocks of `draft`, starting in the current one. Returns each way out.
    pub(super) fn body(
        &mut self,
        draft: &Draft<N>,
        arguments: Vec<Meaning>,
    ) -> Result<Vec<(Edge, Meaning)>> {
        let names = draft.params.iter().map(|param| param.name).zip(arguments).collect();
        let mut frame = Frame { names, from: Vec::new() };
        let mut flow = Flow { arrivals: HashMap::default(), departures: vec![], returns: vec![] };
        let mut starts = HashMap::default();
        for block in draft.forward_order()? {
            if let Some(arrivals) = flow.arrivals.remove(&block.label) {
                frame.from = arrivals.iter().map(|(label, edge)| (*label, edge.block)).collect();
                starts.insert(
                    block.label,
                    self.join(arrivals.into_iter().map(|(_, edge)| edge).collect())?,
                );
            }
            block.label_at.into_iter().for_each(|at| self.record(at, None));
            for statement in &block.statements {
                let at = |error: Unreadable| error.at(statement.at);
                let meaning = self.evaluate(&statement.expr, &frame).map_err(at)?;
                self.record(statement.at, Some(&meaning));
                if statement.name.is_some_and(|name| frame.names.insert(name, meaning).is_some()) {
                    return Err(at(Unreadable::malformed("a value is defined twice")));
                }
            }
            self.record(block.exit_at, None);
            self.leave(draft, block, &frame, &mut flow).map_err(|error| error.at(block.exit_at))?;
        }

        for (block, case, last) in flow.departures {
            let otherwise = match last {
                Target::Built(block) => block,
                Target::Label(label) => starts[&label],
            };
            let branch = |(condition, then)| Terminator::Branch {
                condition,
                then: starts[&then],
                otherwise,
            };
            self.builder.terminate(block, case.map_or(Terminator::Jump(otherwise), branch));
        }
        Ok(flow.returns)
    }

    fn leave(
        &mut self,
        draft: &Draft<N>,
        block: &Block<N>,
        frame: &Frame<N>,
        flow: &mut Flow<N>,
    ) -> Result<()> {
        let (cases, last) = match &block.exit {
            Exit::Unreachable => return Ok(()),
            Exit::Return(value) => {
                let returned = self.evaluate(value, frame)?;
                if self.number(&returned).ok().map(|id| self.builder.type_of(id)) != draft.result {
                    return Err(Unreadable::malformed(
                        "the returned value is not of the function's type",
                    ));
                }
                let memory = std::mem::take(&mut self.memory);
                flow.returns.push((Edge { block: self.builder.current_block(), memory }, returned));
                return Ok(());
            }
            Exit::Jump(target) => (&[][..], *target),
            Exit::Branch(cases, otherwise) => (&cases[..], *otherwise),
        };
        let mut arrive = |lifter: &mut Self, from: BlockId, target: N| {
            let arrivals = flow.arrivals.entry(target).or_default();
            if arrivals.last().is_none_or(|(_, edge)| edge.block != from) {
                arrivals.push((block.label, Edge { block: from, memory: lifter.memory.clone() }));
            }
            lifter.spend(lifter.memory.len())
        };
        if cases.is_empty() {
            flow.departures.push((self.builder.current_block(), None, Target::Label(last)));
        }
        for (position, (condition, then)) in cases.iter().enumerate() {
            let condition =
                self.evaluate(condition, frame).and_then(|value| self.number(&value))?;
            let from = self.builder.current_block();
            arrive(self, from, *then)?;
            let is_last = position + 1 == cases.len();
            let otherwise = if is_last {
                Target::Label(last)
            } else {
                Target::Built(self.builder.start_block())
            };
            flow.departures.push((from, Some((condition, *then)), otherwise));
        }
        arrive(self, self.builder.current_block(), last)
    }

    /// Starts the block that `edges` lead to. A cell that differs among them becomes a phi.
    fn join(&mut self, mut edges: Vec<Edge>) -> Result<BlockId> {
        let block = self.builder.start_block();
        if let [only] = &mut edges[..] {
            self.memory = std::mem::take(&mut only.memory);
            return Ok(block);
        }
        let addresses: BTreeSet<_> = edges.iter().flat_map(|edge| edge.memory.keys()).collect();
        self.memory = Memory::new();
        for &address in addresses {
            self.spend(edges.len())?;
            let held = edges.iter().map(|edge| (edge.block, edge.memory.get(&address).cloned()));
            let merged = self.merge(held.collect())?;
            self.put(address, merged)?;
        }
        Ok(block)
    }

    /// What holds one of `arms`, by the block that control came from. A missing one is undef.
    fn merge(&mut self, arms: Vec<(BlockId, Option<Meaning>)>) -> Result<Meaning> {
        if let Ok(Some(same)) = arms.iter().map(|arm| &arm.1).all_equal_value() {
            return Ok(same.clone());
        }
        let present = arms.iter().filter_map(|arm| arm.1.as_ref());
        if let Ok(pointer @ Meaning::Pointer(_)) = present.clone().all_equal_value() {
            return Ok(pointer.clone());
        }
        let numbers: Vec<ValueId> = present.map(|meaning| self.number(meaning)).try_collect()?;
        // Floats are the more telling, where one arm has bits.
        let types = numbers.iter().map(|&id| self.builder.type_of(id));
        let ty = types.min_by_key(|ty| !ty.is_float()).expect("some edge has the cell");

        let (here, mut args) = (self.builder.current_block(), Vec::new());
        for (from, meaning) in arms {
            self.builder.resume(from);
            args.push(match meaning {
                Some(meaning) => self.reinterpret(self.number(&meaning)?, ty)?,
                None => self.builder.constant(Literal::filled(ty, Lane::Undef)),
            });
        }
        self.builder.resume(here);
        Ok(Meaning::Number(self.builder.flagged(Op::Phi, Flags::empty(), ty, &args)))
    }

    pub(super) fn call(&mut self, name: N, arguments: Vec<Meaning>) -> Result<Meaning> {
        if self.calls.contains(&name) {
            return Err(Unreadable::outside("recursion"));
        }
        if self.calls.len() >= MAX_NESTING {
            return Err(Unreadable::outside(format!(
                "calls that nest more than {MAX_NESTING} deep"
            )));
        }
        let callee = self.callee(name)?;
        if callee.params.len() != arguments.len() {
            return Err(Unreadable::outside("a call that does not match its function"));
        }
        let mut passed = Vec::with_capacity(arguments.len());
        for (&Param { passing, .. }, argument) in callee.params.iter().zip(arguments) {
            passed.push(match (passing, &argument) {
                (Passing::Value(ty, promise), &Meaning::Number(id))
                    if self.builder.type_of(id) == ty =>
                {
                    self.promised(promise, argument)?
                }
                (Passing::Pointer | Passing::Reference(_), Meaning::Pointer(_)) => argument,
                _ => return Err(Unreadable::outside("a call that does not match its function")),
            });
        }

        let callers_slots = self.slot_sizes.len();
        self.calls.push(name);
        let (mut edges, mut results): (Vec<_>, Vec<_>) =
            self.body(&callee, passed)?.into_iter().unzip();
        self.calls.pop();
        edges
            .iter_mut()
            .for_each(|edge| edge.memory.retain(|address, _| address.slot < callers_slots));

        let result = match &mut edges[..] {
            [] => return Err(Unreadable::outside("a call that never returns")),
            [only] if only.block == self.builder.current_block() => {
                self.memory = std::mem::take(&mut only.memory);
                results.remove(0)
            }
            _ => {
                let arms = edges
                    .iter()
                    .map(|edge| edge.block)
                    .zip(results.into_iter().map(Some))
                    .collect_vec();
                let after = self.join(edges)?;
                arms.iter().for_each(|arm| self.builder.terminate(arm.0, Terminator::Jump(after)));
                self.merge(arms)?
            }
        };
        self.promised(callee.result_promise, result)
    }

    fn callee(&mut self, name: N) -> Result<Rc<Draft<N>>> {
        if let Some(known) = self.callees.get(&name) {
            return Ok(known.clone());
        }
        let callee = Rc::new((self.read)(name)?);
        self.spend(callee.blocks.iter().map(|block| block.statements.len()).sum())?;
        // A function that leaves the mode to run time runs in its caller's.
        let fits = |float| {
            [self.top.environment.of(float), Denormals::DYNAMIC]
                .contains(&callee.environment.of(float))
        };
        if !Float::ALL.into_iter().all(fits) {
            return Err(Unreadable::outside("a call of a function in another denormal mode"));
        }
        self.callees.insert(name, callee.clone());
        Ok(callee)
    }
}
