//! What the lifter knows while it works through one function.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::Hash,
    ops::RangeInclusive,
    rc::Rc,
};

use canonball_ir::{BlockId, Builder, Type, ValueId};
use foldhash::HashMap;

use super::Draft;
use crate::unreadable::Result;

/// Bounds the work on one function, calls included: an operand or a memory cell is a step.
const MAX_STEPS: usize = 1 << 19;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Address {
    pub(super) slot: usize,
    pub(super) offset: u64,
}

impl Address {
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
    Tuple(Rc<[Self]>),
}

pub(super) struct Lifter<'r, N> {
    pub(super) read: &'r dyn Fn(N) -> Result<Draft<N>>,
    pub(super) callees: HashMap<N, Rc<Draft<N>>>,
    /// The functions that are being inlined, the innermost last.
    pub(super) calls: Vec<N>,
    pub(super) top: &'r Draft<N>,
    pub(super) builder: Builder,
    pub(super) memory: Memory,
    pub(super) slot_sizes: Vec<u64>,
    pub(super) variables: HashMap<N, Address>,
    /// The slots before this one are the caller's, and what is written to them is the result.
    pub(super) first_own_slot: usize,
    pub(super) written: BTreeSet<(Address, Type)>,
    /// The bitcasts that only memory asked for, each with its operand.
    pub(super) reinterpreted: HashMap<ValueId, ValueId>,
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

    pub(super) fn record(&mut self, at: usize, meaning: Option<&Meaning>) {
        let value = meaning.and_then(|meaning| self.number(meaning).ok());
        let block = self.builder.current_block();
        self.steps.push(SourceItem { at, depth: self.calls.len(), block, value });
    }
}
