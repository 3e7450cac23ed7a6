//! What the lifter knows while it works through one function.

use std::{collections::BTreeMap, hash::Hash, ops::RangeInclusive, rc::Rc};

use canonball_ir::{Area, BlockId, Builder, ValueId};
use foldhash::HashMap;
use itertools::Itertools;

use super::{
    Draft,
    survey::{Plan, Survey},
};
use crate::unreadable::Result;

/// Bounds the work on one function, calls included: an operand or a memory cell is a step.
const MAX_STEPS: usize = 1 << 19;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Address {
    pub(super) slot: usize,
    pub(super) offset: u64,
}

impl Address {
    /// The first slot has no bytes.
    pub(super) const NULL: Self = Self { slot: 0, offset: 0 };

    pub(super) const fn bits(self) -> u64 {
        ((self.slot as u64) << 32).wrapping_add(self.offset)
    }

    pub(super) const fn whole(slot: usize) -> RangeInclusive<Self> {
        Self { slot, offset: 0 }..=Self { slot, offset: u64::MAX }
    }

    pub(super) const fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset.saturating_add(bytes), ..self }
    }
}

pub(super) type Memory = BTreeMap<Address, Meaning>;

/// One label, instruction or branch of the file.
pub struct SourceItem {
    /// As in [`Unreadable::at`].
    pub at: usize,
    /// The number of calls that it is inside.
    pub depth: usize,
    pub block: BlockId,
    /// `None` unless it gives a number that the result depends on.
    pub value: Option<ValueId>,
}

/// What a name stands for.
#[derive(Clone, PartialEq)]
pub(super) enum Meaning {
    Number(ValueId),
    Pointer(Address),
    Indexed(Rc<Indexed>),
    Tuple(Rc<[Self]>),
}

/// A pointer that depends on the input. It is one of the `bases`, plus some multiple of the `stride`.
#[derive(PartialEq)]
pub(super) struct Indexed {
    /// As [`Address::bits`] gives it.
    pub(super) address: ValueId,
    pub(super) bases: Vec<Address>,
    pub(super) stride: u64,
}

pub(super) const fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Meaning {
    /// A pointer's bases and stride.
    pub(super) fn reach(&self) -> Option<(&[Address], u64)> {
        match self {
            Self::Pointer(address) => Some((std::slice::from_ref(address), 0)),
            Self::Indexed(indexed) => Some((&indexed.bases, indexed.stride)),
            Self::Number(_) | Self::Tuple(_) => None,
        }
    }

    /// The one among the `pointers` that has this `address`.
    pub(super) fn one_of<'m>(address: ValueId, pointers: impl Iterator<Item = &'m Self>) -> Self {
        let (bases, strides): (Vec<_>, Vec<_>) = pointers.filter_map(Self::reach).unzip();
        let bases = bases.concat().into_iter().sorted().dedup().collect();
        Self::Indexed(Indexed { address, bases, stride: strides.into_iter().fold(0, gcd) }.into())
    }

    pub(super) fn field(&self, index: usize) -> Option<&Self> {
        if let Self::Tuple(parts) = self { parts.get(index) } else { None }
    }
}

pub(super) struct Slot {
    pub(super) size: u64,
    /// What it is to the caller, unless it is the function's own.
    pub(super) area: Option<Area>,
    /// Whether a store to it would break a promise.
    pub(super) is_constant: bool,
}

/// The end of a block, with what memory holds there.
pub(super) struct Edge {
    pub(super) block: BlockId,
    pub(super) memory: Memory,
}

/// One call of a function.
pub(super) struct Frame<N> {
    pub(super) names: HashMap<N, Meaning>,
    /// Where each value that leaves a loop is kept.
    pub(super) escaped: HashMap<N, Address>,
}

pub(super) struct Lifter<'r, N> {
    pub(super) read: &'r dyn Fn(N) -> Result<Draft<N>>,
    pub(super) callees: HashMap<N, Rc<Draft<N>>>,
    /// The functions that are being inlined, the innermost last.
    pub(super) calls: Vec<N>,
    pub(super) top: &'r Draft<N>,
    pub(super) builder: Builder,
    pub(super) memory: Memory,
    pub(super) slots: Vec<Slot>,
    /// Those that a function which is being lifted has promised not to write to, and whether one has promised
    /// so of all that its caller can see.
    pub(super) read_only: Vec<usize>,
    pub(super) writes_nothing: bool,
    pub(super) variables: HashMap<N, Address>,
    pub(super) shared: BTreeMap<Area, Address>,
    /// While this is being made, the plan is empty.
    pub(super) survey: Option<Survey>,
    pub(super) plan: &'r Plan,
    /// Whether the function is what a tool made of another.
    pub(super) is_counterpart: bool,
    /// How often a loop may go round.
    pub(super) most_trips: usize,
    /// Whether it has met a loop. Only then are branches decided, so that other programs keep their shape.
    pub(super) unrolls: bool,
    pub(super) constants: HashMap<ValueId, Option<u64>>,
    /// The number of blocks that end because they are beyond the limits, and whether the current one just has.
    pub(super) cuts: usize,
    pub(super) is_abandoned: bool,
    /// The bitcasts that only memory asked for, each with its operand.
    pub(super) reinterpreted: HashMap<ValueId, ValueId>,
    /// The arguments that the function, or a call in it, says are never poison.
    pub(super) noundef: Vec<ValueId>,
    pub(super) steps: Vec<SourceItem>,
    pub(super) work: usize,
}

impl<N: Copy + Eq + Hash> Lifter<'_, N> {
    pub(super) fn spend(&mut self, steps: usize) -> Result<()> {
        self.work += steps;
        if self.work > MAX_STEPS || self.builder.is_full() {
            return Err(canonball_ir::Invalid::TooLarge.into());
        }
        Ok(())
    }

    /// Memory of the caller's. What the plan does not have of it is beyond the limits.
    pub(super) fn share(&mut self, area: Area) -> Address {
        *self.shared.entry(area).or_insert_with_key(|area| {
            let size = if self.survey.is_some() { u64::MAX } else { self.plan.size_of(area) };
            self.slots.push(Slot { size, area: Some(area.clone()), is_constant: false });
            Address { slot: self.slots.len() - 1, offset: 0 }
        })
    }

    pub(super) fn record(&mut self, at: usize, meaning: Option<&Meaning>) {
        let value = meaning.and_then(|meaning| self.number(meaning).ok());
        let block = self.builder.current_block();
        self.steps.push(SourceItem { at, depth: self.calls.len(), block, value });
    }
}
