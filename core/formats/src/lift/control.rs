//! Blocks and the branches between them. A loop is lifted trip after trip.

use std::hash::Hash;

use canonball_ir::{BlockId, Invalid, Op, Terminator, ValueId};
use foldhash::HashMap;
use itertools::Itertools;

use super::{
    Block, Draft, Exit, Expr, Lifter, Meaning,
    loops::Layout,
    state::{Edge, Frame},
};
use crate::{Unreadable, unreadable::Result};

/// A trip that no input can avoid counts for so much less than one that depends on the input.
const FIXED_TRIPS_PER_TRIP: usize = 16;
/// From one value that leaves a loop to the next, in the slot that holds them.
const ESCAPED_BYTES: u64 = 256;

/// A block that exists already, or the one that will be made of a block of the draft at its next visit.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Built(BlockId),
    Visit { position: usize, number: usize },
}

/// From a block: the target if a condition holds, and the target otherwise.
type Departure = (BlockId, Option<(ValueId, Target)>, Target);

/// The branches of one function, until every block that they name exists.
struct Flow<'d, N> {
    draft: &'d Draft<N>,
    layout: &'d Layout<N>,
    frame: Frame<N>,
    /// For each block of the draft, the edges that wait for its next visit, each with its phis' operands.
    arrivals: Vec<Vec<(Edge, Vec<Meaning>)>>,
    /// For each block of the draft, what each visit made of it.
    visits: Vec<Vec<BlockId>>,
    departures: Vec<Departure>,
    returns: Vec<(Edge, Meaning)>,
}

impl<N: Copy + Eq + Hash> Lifter<'_, N> {
    /// Lifts the blocks of `draft`, starting in the current one. Returns each way out.
    pub(super) fn body(
        &mut self,
        draft: &Draft<N>,
        arguments: Vec<Meaning>,
    ) -> Result<Vec<(Edge, Meaning)>> {
        let layout = &Layout::of(draft)?;
        self.unrolls |= !layout.loops.is_empty();
        self.survey.iter_mut().for_each(|survey| survey.needs_the_model |= draft.is_scalable);
        let callers_promises = (self.read_only.len(), self.writes_nothing);
        self.keep_promises(&draft.memory, &arguments);
        let mut escaped = HashMap::default();
        if !layout.loops.is_empty() {
            let slot = self.slot(u64::MAX);
            escaped.extend(
                layout.escaping(draft).into_iter().zip((0..).map(|n| slot.plus(n * ESCAPED_BYTES))),
            );
        }
        let names = draft.params.iter().map(|param| param.name).zip(arguments).collect();
        let mut flow = Flow {
            draft,
            layout,
            frame: Frame { names, escaped },
            arrivals: draft.blocks.iter().map(|_| Vec::new()).collect(),
            visits: vec![Vec::new(); draft.blocks.len()],
            departures: Vec::new(),
            returns: Vec::new(),
        };
        self.statements(0, Vec::new(), &mut flow)?;
        self.region(&layout.order[1..], &mut flow)?;

        let built = |target| match target {
            Target::Built(block) => block,
            Target::Visit { position, number } => flow.visits[position][number],
        };
        for &(block, case, last) in &flow.departures {
            let otherwise = built(last);
            let branch =
                |(condition, then)| Terminator::Branch { condition, then: built(then), otherwise };
            self.builder.terminate(block, case.map_or(Terminator::Jump(otherwise), branch));
        }
        self.read_only.truncate(callers_promises.0);
        self.writes_nothing = callers_promises.1;
        Ok(flow.returns)
    }

    /// Visits each of these blocks that some edge has reached.
    fn region(&mut self, positions: &[usize], flow: &mut Flow<N>) -> Result<()> {
        self.spend(positions.len() / 16)?;
        for &position in positions {
            match flow.layout.loops.get(&position) {
                _ if flow.arrivals[position].is_empty() => {}
                Some(blocks) => self.unroll(blocks, flow)?,
                None => self.visit(position, flow)?,
            }
        }
        Ok(())
    }

    /// The header is the first of the `blocks`.
    fn unroll(&mut self, blocks: &[usize], flow: &mut Flow<N>) -> Result<()> {
        let (header, mut spent) = (blocks[0], 0);
        let ways_on = |flow: &Flow<N>| {
            flow.returns.len() + flow.arrivals.iter().map(Vec::len).sum::<usize>()
                - flow.arrivals[header].len()
        };
        while !flow.arrivals[header].is_empty() && spent <= self.most_trips * FIXED_TRIPS_PER_TRIP {
            let before = ways_on(flow);
            self.spend(flow.arrivals.len() / 16)?;
            self.visit(header, flow)?;
            self.region(&blocks[1..], flow)?;
            spent += if ways_on(flow) > before { FIXED_TRIPS_PER_TRIP } else { 1 };
        }
        if !std::mem::take(&mut flow.arrivals[header]).is_empty() {
            flow.visits[header].push(self.builder.start_block());
            self.mark_limit();
        }
        Ok(())
    }

    fn visit(&mut self, position: usize, flow: &mut Flow<N>) -> Result<()> {
        let (mut edges, arms): (Vec<_>, Vec<_>) =
            std::mem::take(&mut flow.arrivals[position]).into_iter().unzip();
        let arms =
            edges.iter().map(|edge| edge.block).zip(arms.into_iter().map(Vec::into_iter)).collect();
        let (here, number) = (self.builder.current_block(), flow.visits[position].len());
        let falls_through =
            flow.departures.last() == Some(&(here, None, Target::Visit { position, number }));
        let start = match &mut edges[..] {
            // That keeps a block for each trip from filling the program.
            [only] if self.unrolls && falls_through => {
                (self.memory, _) = (std::mem::take(&mut only.memory), flow.departures.pop());
                here
            }
            _ => self.join(edges)?,
        };
        flow.visits[position].push(start);
        self.statements(position, arms, flow)
    }

    /// `arms` has the operands of the block's phis, for each edge that leads to it.
    fn statements(
        &mut self,
        position: usize,
        mut arms: Vec<(BlockId, std::vec::IntoIter<Meaning>)>,
        flow: &mut Flow<N>,
    ) -> Result<()> {
        let (block, is_first_visit) =
            (&flow.draft.blocks[position], flow.visits[position].len() <= 1);
        block.label_at.into_iter().for_each(|at| self.record(at, None));
        for statement in &block.statements {
            let at = |error: Unreadable| error.at(statement.at);
            let meaning = match &statement.expr {
                Expr::Phi(flags, _) => {
                    let arms = arms
                        .iter_mut()
                        .map(|(from, operands)| (*from, operands.next()))
                        .collect_vec();
                    match arms
                        .iter()
                        .map(|arm| self.number(arm.1.as_ref()?).ok())
                        .collect::<Option<Vec<_>>>()
                        .as_deref()
                    {
                        Some([]) => Err(Invalid::BadPhi.into()),
                        Some(&[only]) if self.unrolls && flags.is_empty() => {
                            Ok(Meaning::Number(only))
                        }
                        Some(args) => self.phi(*flags, args),
                        None => self.merge(arms),
                    }
                }
                expr => self.evaluate(expr, &flow.frame),
            };
            if std::mem::take(&mut self.is_abandoned) {
                return Ok(());
            }
            let meaning = meaning.map_err(at)?;
            self.record(statement.at, Some(&meaning));
            let Some(name) = statement.name else { continue };
            self.memory
                .extend(flow.frame.escaped.get(&name).map(|&address| (address, meaning.clone())));
            if flow.frame.names.insert(name, meaning).is_some() && is_first_visit {
                return Err(at(Unreadable::malformed("a value is defined twice")));
            }
        }
        self.record(block.exit_at, None);
        self.leave(block, flow).map_err(|error| error.at(block.exit_at))
    }

    fn phi(&mut self, flags: canonball_ir::Flags, args: &[ValueId]) -> Result<Meaning> {
        let ty = self.builder.type_of(args[0]);
        // A block that control fell into has other predecessors than the edge that the operand is for.
        let op = if self.unrolls && args.len() == 1 { Op::Bitcast } else { Op::Phi };
        Ok(Meaning::Number(self.builder.checked(op, flags, ty, args)?))
    }

    fn leave(&mut self, block: &Block<N>, flow: &mut Flow<N>) -> Result<()> {
        let (cases, mut last) = match &block.exit {
            Exit::Unreachable => return Ok(()),
            Exit::Return(value) => {
                let returned = self.evaluate(value, &flow.frame)?;
                if self.number(&returned).ok().map(|id| self.builder.type_of(id))
                    != flow.draft.result
                {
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
        let mut open = None;
        for (condition, then) in cases {
            if let Some((from, case)) = open.take() {
                flow.departures.push((from, Some(case), Target::Built(self.builder.start_block())));
            }
            let condition = self.evaluate_number(condition, &flow.frame)?;
            match self.unrolls.then(|| self.known(condition)).flatten() {
                Some(0) => {}
                Some(_) => {
                    last = *then;
                    break;
                }
                None => {
                    open = Some((
                        self.builder.current_block(),
                        (condition, self.arrive(block, *then, flow)?),
                    ))
                }
            }
        }
        let otherwise = self.arrive(block, last, flow)?;
        flow.departures.push((self.builder.current_block(), open.map(|(_, case)| case), otherwise));
        Ok(())
    }

    /// Adds an edge from the current block, which ends the draft's block `from`.
    fn arrive(&mut self, from: &Block<N>, to: N, flow: &mut Flow<N>) -> Result<Target> {
        let (position, block) = (flow.layout.positions[&to], self.builder.current_block());
        if flow.arrivals[position].last().is_none_or(|(edge, _)| edge.block != block) {
            let mut operands = Vec::new();
            for incoming in flow.draft.blocks[position].phis() {
                self.spend(incoming.len() / 16)?;
                let (_, arm) =
                    incoming.iter().find(|arm| arm.0 == from.label).ok_or(Invalid::BadPhi)?;
                operands.push(self.evaluate(arm, &flow.frame)?);
            }
            self.spend(self.memory.len())?;
            flow.arrivals[position].push((Edge { block, memory: self.memory.clone() }, operands));
        }
        Ok(Target::Visit { position, number: flow.visits[position].len() })
    }
}
