//! Pointers, and accesses through them. One that depends on the input becomes a choice among the cells that
//! it can point to.

use std::hash::Hash;

use canonball_ir::{IntOp, IntPredicate, Op, Resize, Type, ValueId};
use itertools::Itertools;

use super::{
    Address, Lifter, Meaning, MemoryPromises,
    state::{Indexed, gcd},
    survey::size_of,
};
use crate::{Unreadable, unreadable::Result};

const WORD: Type = Type::int(64);
/// The places in one variable that an index can choose among, and the offsets that are tried to find them.
const MAX_INDEXED: usize = 64;
const MAX_TRIED: usize = 1024;
/// An offset of more bytes than this could wrap in an address of 16 bits, or make a pointer poison.
const MAX_OFFSET: u64 = 1 << 13;

fn no_pointer() -> Unreadable {
    Unreadable::malformed("a value that is no pointer is used as one")
}

impl<N: Copy + Eq + Hash> Lifter<'_, N> {
    /// Each slot lies far from the others.
    pub(super) fn address_of(&mut self, pointer: &Meaning) -> Result<ValueId> {
        match pointer {
            Meaning::Pointer(address) => Ok(self.builder.splat(WORD, address.bits())),
            Meaning::Indexed(indexed) => Ok(indexed.address),
            _ => Err(Unreadable::outside("a variable that holds a pointer or a number")),
        }
    }

    pub(super) fn offset(
        &mut self,
        pointer: Meaning,
        index: ValueId,
        size: u64,
    ) -> Result<Meaning> {
        let ty = self.builder.type_of(index);
        if ty.is_vector() || ty.is_float() {
            return Err(Unreadable::outside("a vector of pointers"));
        }
        let fixed = self.known(index).map(|bits| size.wrapping_mul(ty.scalar.signed(bits) as u64));
        let moved = |base: &Address| Address {
            offset: base.offset.wrapping_add(fixed.unwrap_or(0)),
            ..*base
        };
        let (bases, stride) = pointer.reach().ok_or_else(no_pointer)?;
        let bytes = match (fixed, &pointer) {
            (Some(_), Meaning::Pointer(address)) => return Ok(Meaning::Pointer(moved(address))),
            (Some(bytes), _) => self.builder.splat(WORD, bytes),
            (None, _) => {
                let wide = if ty == WORD {
                    index
                } else {
                    self.builder.inst(Op::Resize(Resize::SExt), WORD, &[index])
                };
                // A tool's output may count on what the source promised, and is taken as it is.
                if !self.is_counterpart {
                    self.require_small(wide, MAX_OFFSET / size.max(1))?;
                }
                let size = self.builder.splat(WORD, size);
                self.builder.inst(Op::Int(IntOp::Mul), WORD, &[wide, size])
            }
        };
        let start = self.address_of(&pointer)?;
        Ok(Meaning::Indexed(
            Indexed {
                address: self.builder.inst(Op::Int(IntOp::Add), WORD, &[start, bytes]),
                bases: bases.iter().map(moved).collect(),
                stride: if fixed.is_some() { stride } else { gcd(stride, size) },
            }
            .into(),
        ))
    }

    fn require_small(&mut self, index: ValueId, most: u64) -> Result<()> {
        let [half, whole] = [most, 2 * most].map(|bits| self.builder.splat(WORD, bits));
        let moved = self.builder.inst(Op::Int(IntOp::Add), WORD, &[index, half]);
        let is_small = self.builder.inst(Op::ICmp(IntPredicate::Ule), Type::BOOL, &[moved, whole]);
        self.require(is_small)
    }

    /// Until the function that has these `arguments` returns.
    pub(super) fn keep_promises(&mut self, promises: &MemoryPromises, arguments: &[Meaning]) {
        let pointers = promises.read_only.iter().filter_map(|&at| arguments.get(at)?.reach());
        self.read_only.extend(pointers.flat_map(|(bases, _)| bases).map(|base| base.slot));
        if promises.writes_nothing {
            self.read_only.extend(0..self.slots.len());
            self.writes_nothing = true;
        }
    }

    /// Where slots lie is this reader's choice. That is one way for a tool's output to run, but a source
    /// has no result that depends on it.
    pub(super) fn require_any_layout(&self) -> Result<()> {
        self.is_counterpart
            .then_some(())
            .ok_or_else(|| Unreadable::outside("a computation on addresses"))
    }

    pub(super) fn compare_pointers(
        &mut self,
        predicate: IntPredicate,
        pointers: &[Meaning],
    ) -> Result<ValueId> {
        let bases = pointers.iter().filter_map(Meaning::reach).flat_map(|(bases, _)| bases);
        let is_far = |base: &Address| (base.offset as i64).unsigned_abs() > MAX_OFFSET;
        if bases.clone().any(is_far)
            || !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne)
                && !bases.map(|base| base.slot).all_equal()
        {
            self.require_any_layout()?;
        }
        let addresses: Vec<_> =
            pointers.iter().map(|pointer| self.address_of(pointer)).try_collect()?;
        Ok(self.builder.inst(Op::ICmp(predicate), Type::BOOL, &addresses))
    }

    pub(super) fn choose_between(
        &mut self,
        condition: ValueId,
        arms: [&Meaning; 2],
    ) -> Result<Meaning> {
        Ok(match arms {
            [&Meaning::Number(a), &Meaning::Number(b)] => {
                let ty = self.builder.type_of(a);
                Meaning::Number(self.builder.checked(
                    Op::Select,
                    Default::default(),
                    ty,
                    &[condition, a, b],
                )?)
            }
            [Meaning::Tuple(a), Meaning::Tuple(b)] => {
                let parts =
                    a.iter().zip(b.iter()).map(|(a, b)| self.choose_between(condition, [a, b]));
                Meaning::Tuple(parts.try_collect()?)
            }
            [a, b] => {
                let (then, otherwise) = (self.address_of(a)?, self.address_of(b)?);
                Meaning::one_of(self.choose(condition, then, otherwise), arms.into_iter())
            }
        })
    }

    /// One that does not depend on the input.
    pub(super) fn fixed(&self, pointer: &Meaning) -> Result<Address> {
        match pointer {
            Meaning::Pointer(address) => Ok(*address),
            Meaning::Indexed(_) => {
                Err(Unreadable::outside("a copy or a pointer at an index that is no constant"))
            }
            _ => Err(no_pointer()),
        }
    }

    pub(super) fn read(&mut self, pointer: &Meaning, ty: Type) -> Result<ValueId> {
        let mut value = None;
        for (address, is_there) in self.cells(pointer, ty, false)? {
            let own = match self.survey.is_some() && self.is_unwritten(address) {
                true => self.builder.param(ty),
                false => self.check_readable(address).and_then(|()| self.load(address, ty))?,
            };
            value = Some(
                value
                    .zip(is_there)
                    .map_or(own, |(other, is_there)| self.choose(is_there, own, other)),
            );
        }
        Ok(value.expect("there is a cell, or else the block has ended"))
    }

    pub(super) fn write(&mut self, pointer: &Meaning, value: Meaning) -> Result<()> {
        let breaks_a_promise = |base: &Address| {
            let slot = &self.slots[base.slot];
            slot.is_constant
                || self.read_only.contains(&base.slot)
                || self.writes_nothing && slot.area.is_some()
        };
        if pointer.reach().is_some_and(|(bases, _)| bases.iter().any(breaks_a_promise)) {
            return Err(Unreadable::outside("a store to memory that is promised to be only read"));
        }
        let Meaning::Number(new) = value else {
            let address = self.fixed(pointer)?;
            return match self.slots[address.slot].area {
                Some(_) => {
                    Err(Unreadable::outside("a pointer or an aggregate in a caller's memory"))
                }
                None => self.store(address, value),
            };
        };
        let ty = self.builder.type_of(new);
        for (address, is_there) in self.cells(pointer, ty, true)? {
            let kept = match is_there {
                Some(is_there) => {
                    self.load(address, ty).map(|old| self.choose(is_there, new, old))?
                }
                None => new,
            };
            self.store(address, Meaning::Number(kept))?;
        }
        Ok(())
    }

    /// Where an access can be, each with the condition that it is there unless that is certain. An input
    /// that leads anywhere else is beyond the limits.
    fn cells(
        &mut self,
        pointer: &Meaning,
        ty: Type,
        writes: bool,
    ) -> Result<Vec<(Address, Option<ValueId>)>> {
        let ((bases, stride), size) = (pointer.reach().ok_or_else(no_pointer)?, size_of(ty));
        for &base in bases {
            let is_input = !writes && self.is_unwritten(base);
            let slot = &self.slots[base.slot];
            if let Some((survey, area)) = self.survey.as_mut().zip(slot.area.as_ref()) {
                survey.access((area, slot.size), base.offset, ty, [is_input, writes, stride > 0]);
            }
        }
        let Meaning::Indexed(indexed) = pointer else {
            let is_open = self.unrolls || self.slots[bases[0].slot].area.is_some();
            return match self.check_bounds(bases[0], size) {
                Err(_) if is_open => Err(self.cut()),
                inside => inside.map(|()| vec![(bases[0], None)]),
            };
        };
        // An index that counts bytes is taken to keep the access aligned.
        let step = if stride == 0 { 0 } else { stride.max(size_of(ty.with_lanes(1))) };
        let mut addresses = Vec::new();
        for &base in bases {
            let is_shared = self.slots[base.slot].area.is_some();
            let (first, count) = match step {
                0 => (base, 1),
                // A survey needs no values, and its buffers have no end yet.
                _ if is_shared && self.survey.is_some() => (Address { offset: 0, ..base }, 1),
                _ => (
                    Address { offset: (base.offset as i64).rem_euclid(step as i64) as u64, ..base },
                    MAX_TRIED,
                ),
            };
            let inside = (0..count as u64).map(|n| first.plus(n.saturating_mul(step)));
            let inside = inside.take_while(|&address| self.check_bounds(address, size).is_ok());
            addresses.extend(
                inside
                    .filter(|&own| self.survey.is_some() || !self.is_unwritten(own))
                    .take(MAX_INDEXED),
            );
        }
        let (mut cells, mut is_anywhere) = (Vec::new(), self.builder.splat(Type::BOOL, 0));
        for address in addresses.into_iter().sorted().dedup() {
            self.spend(1)?;
            let is_there = self.equals(indexed.address, address.bits());
            is_anywhere =
                self.builder.inst(Op::Int(IntOp::Or), Type::BOOL, &[is_anywhere, is_there]);
            cells.push((address, Some(is_there)));
        }
        match self.survey.is_some() && !cells.is_empty() {
            true => Ok(cells),
            false => self.require(is_anywhere).map(|()| cells),
        }
    }
}
