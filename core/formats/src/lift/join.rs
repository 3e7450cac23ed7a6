//! Where edges meet, whatever differs among them becomes a phi.

use std::{collections::BTreeSet, hash::Hash};

use canonball_ir::{BlockId, Flags, Lane, Literal, Op, ValueId};
use itertools::Itertools;

use super::{Address, Lifter, Meaning, Memory, state::Edge};
use crate::{Unreadable, unreadable::Result};

/// Each round halves a cell, and none has more than 16 lanes of 8 bytes.
const MAX_SPLITS: usize = 8;

impl<N: Copy + Eq + Hash> Lifter<'_, N> {
    /// Starts the block that `edges` lead to.
    pub(super) fn join(&mut self, mut edges: Vec<Edge>) -> Result<BlockId> {
        if let [only] = &mut edges[..] {
            self.memory = std::mem::take(&mut only.memory);
            return Ok(self.builder.start_block());
        }
        let cells = self.align(&mut edges)?;
        let block = self.builder.start_block();
        self.memory = Memory::new();
        for (address, _) in cells {
            self.spend(edges.len())?;
            let held = edges.iter().map(|edge| (edge.block, edge.memory.get(&address).cloned()));
            let merged = self.merge(held.collect())?;
            self.memory.insert(address, merged);
        }
        Ok(block)
    }

    /// Takes cells apart until all the `edges` lay memory out alike. Gives the address and size of each.
    fn align(&mut self, edges: &mut [Edge]) -> Result<BTreeSet<(Address, u64)>> {
        for _ in 0..MAX_SPLITS {
            let cells = edges.iter().flat_map(|edge| &edge.memory);
            let cells: BTreeSet<_> = cells.map(|(&at, value)| (at, self.size(value))).collect();
            let overlapping =
                cells.iter().tuple_windows().filter(|((a, size), (b, _))| a.plus(*size) > *b);
            let overlapping = overlapping.flat_map(|(&a, &b)| [a, b]).dedup().collect_vec();
            if overlapping.is_empty() {
                return Ok(cells);
            }
            for edge in &mut *edges {
                self.builder.resume(edge.block);
                self.memory = std::mem::take(&mut edge.memory);
                overlapping.iter().try_for_each(|&(address, size)| self.split(address, size))?;
                edge.memory = std::mem::take(&mut self.memory);
            }
        }
        Err(Unreadable::outside("a variable that two branches lay out differently"))
    }

    /// What holds one of `arms`, by the block that control came from. A missing one is undef.
    pub(super) fn merge(&mut self, arms: Vec<(BlockId, Option<Meaning>)>) -> Result<Meaning> {
        if let Ok(Some(same)) = arms.iter().map(|arm| &arm.1).all_equal_value() {
            return Ok(same.clone());
        }
        let present = || arms.iter().filter_map(|arm| arm.1.as_ref());
        if let Ok(pointer @ Meaning::Pointer(_)) = present().all_equal_value() {
            return Ok(pointer.clone());
        }
        match present().next().expect("some edge has it") {
            Meaning::Tuple(parts) => {
                let part = |index: usize| {
                    let own = |arm: &Option<Meaning>| arm.as_ref()?.field(index).cloned();
                    self.merge(arms.iter().map(|(from, arm)| (*from, own(arm))).collect())
                };
                (0..parts.len()).map(part).try_collect().map(Meaning::Tuple)
            }
            Meaning::Pointer(_) | Meaning::Indexed(_) => {
                let address = |(from, arm): &(_, Option<_>)| {
                    Ok((*from, arm.as_ref().map(|pointer| self.address_of(pointer)).transpose()?))
                };
                let addresses = arms.iter().map(address).collect::<Result<_>>()?;
                let address = self.merge_numbers(addresses)?;
                Ok(Meaning::one_of(address, present()))
            }
            Meaning::Number(_) => {
                let number = |(from, arm): &(_, Option<_>)| {
                    Ok((*from, arm.as_ref().map(|meaning| self.number(meaning)).transpose()?))
                };
                let numbers = arms.iter().map(number).collect::<Result<_>>()?;
                self.merge_numbers(numbers).map(Meaning::Number)
            }
        }
    }

    fn merge_numbers(&mut self, arms: Vec<(BlockId, Option<ValueId>)>) -> Result<ValueId> {
        // Floats are the more telling, where one arm has bits.
        let types = arms.iter().filter_map(|arm| arm.1).map(|id| self.builder.type_of(id));
        let ty = types.min_by_key(|ty| !ty.is_float()).expect("some edge has it");
        let (here, mut args) = (self.builder.current_block(), Vec::new());
        for (from, number) in arms {
            self.builder.resume(from);
            args.push(match number {
                Some(number) => self.reinterpret(number, ty)?,
                None => self.builder.constant(Literal::filled(ty, Lane::Undef)),
            });
        }
        self.builder.resume(here);
        Ok(self.builder.flagged(Op::Phi, Flags::empty(), ty, &args))
    }
}
