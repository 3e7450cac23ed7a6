//! Stack slots, registers and buffers. Memory is little-endian cells at known offsets, each holding
//! a value; an access that does not line up with them takes them apart.

use std::hash::Hash;

use canonball_ir::{Def, Inst, IntOp, Lane, Literal, MAX_LANES, Op, Resize, Scalar, Type, ValueId};

use super::{Address, Lifter, Meaning, state::Slot, survey::size_of};
use crate::{Unreadable, unreadable::Result};

const POINTER_BYTES: u64 = 8;

type Cell = (Address, Meaning);

impl<N: Copy + Eq + Hash> Lifter<'_, N> {
    pub(super) fn slot(&mut self, size: u64) -> Address {
        self.slots.push(Slot { size, area: None, is_constant: false });
        Address { slot: self.slots.len() - 1, offset: 0 }
    }

    pub(super) fn size(&self, meaning: &Meaning) -> u64 {
        self.number(meaning).map_or(POINTER_BYTES, |id| size_of(self.builder.type_of(id)))
    }

    pub(super) fn check_bounds(&self, address: Address, size: u64) -> Result<()> {
        match address.offset.checked_add(size) {
            Some(end) if end <= self.slots[address.slot].size => Ok(()),
            _ => Err(Unreadable::outside("an access outside its variable")),
        }
    }

    pub(super) fn store(&mut self, address: Address, value: Meaning) -> Result<()> {
        if let Meaning::Tuple(_) = value {
            return Err(Unreadable::outside("an aggregate in memory"));
        }
        let size = self.size(&value);
        self.check_bounds(address, size)?;
        self.erase(address, size)?;
        self.memory.insert(address, value);
        Ok(())
    }

    /// Takes apart the cells that lie partly in these bytes.
    pub(super) fn split(&mut self, address: Address, size: u64) -> Result<()> {
        let (inside, outside) = self.cut_out(address, size)?;
        self.memory.extend(inside.into_iter().chain(outside));
        Ok(())
    }

    pub(super) fn copy(&mut self, to: Address, from: Address, size: u64) -> Result<()> {
        if self.slots[from.slot].area.is_some() && self.survey.is_some() {
            // Bytes have no type, and a word is the likeliest.
            let part = Type::int(8 << size.trailing_zeros().min(2));
            for offset in (0..size.min(256)).step_by(size_of(part) as usize) {
                let value = self.read(&Meaning::Pointer(from.plus(offset)), part)?;
                self.store(from.plus(offset), Meaning::Number(value))?;
            }
        }
        self.check_bounds(to, size).and(self.check_bounds(from, size))?;
        self.check_readable(from)?;
        let cells = self.cut_out(from, size)?.0;
        self.erase(to, size)?;
        cells.into_iter().try_for_each(|(at, value)| {
            self.write(&Meaning::Pointer(to.plus(at.offset - from.offset)), value)
        })
    }

    /// Whether it is the caller's, and neither an argument nor written since.
    pub(super) fn is_unwritten(&self, address: Address) -> bool {
        self.slots[address.slot].area.is_some() && self.overlapping(address, 1).is_empty()
    }

    pub(super) fn check_readable(&self, address: Address) -> Result<()> {
        if self.is_unwritten(address) {
            Err(Unreadable::outside("a load from memory"))
        } else {
            Ok(())
        }
    }

    /// What was never stored is undef.
    pub(super) fn load(&mut self, address: Address, ty: Type) -> Result<ValueId> {
        self.check_bounds(address, size_of(ty))?;
        let (cells, _) = self.cut_out(address, size_of(ty))?;
        match &cells[..] {
            [] => return Ok(self.builder.constant(Literal::filled(ty, Lane::Undef))),
            [(_, only)] if self.size(only) == size_of(ty) => {
                return self.reinterpret(self.number(only)?, ty);
            }
            _ if !ty.scalar.width().is_multiple_of(8) => {
                return Err(Unreadable::outside("a load of part of a byte"));
            }
            _ => {}
        }
        // Lane by lane if it has lanes, or if the cells can be the lanes of a vector as wide.
        let part = self.builder.type_of(self.number(&cells[0].1)?).with_lanes(1);
        let count = (ty.width() / part.width()) as usize;
        let shape = match count {
            _ if ty.is_vector() => ty,
            2..=MAX_LANES if part.width() * count as u32 == ty.width() => {
                part.with_lanes(count as u8)
            }
            _ => return Err(Unreadable::outside("a load across values of odd sizes")),
        };
        let mut vector = self.builder.constant(Literal::filled(shape, Lane::Undef));
        for lane in 0..shape.lanes {
            let scalar = shape.with_lanes(1);
            let value = self.load(address.plus(u64::from(lane) * size_of(scalar)), scalar)?;
            vector = self.builder.inst(Op::InsertLane(lane), shape, &[vector, value]);
        }
        self.reinterpret(vector, ty)
    }

    fn erase(&mut self, address: Address, size: u64) -> Result<()> {
        if self.memory.get(&address).is_some_and(|old| self.size(old) == size) {
            self.memory.remove(&address);
            return Ok(());
        }
        let (_, outside) = self.cut_out(address, size)?;
        self.overlapping(address, size).iter().for_each(|(at, _)| drop(self.memory.remove(at)));
        self.memory.extend(outside);
        Ok(())
    }

    fn overlapping(&self, address: Address, size: u64) -> Vec<Cell> {
        let before = self.memory.range(..address).next_back();
        let reaching = before
            .filter(|(at, value)| at.slot == address.slot && at.plus(self.size(value)) > address);
        let cells = reaching.into_iter().chain(self.memory.range(address..address.plus(size)));
        cells.map(|(at, value)| (*at, value.clone())).collect()
    }

    /// The cells that overlap some bytes, taken apart into those inside them and those outside.
    fn cut_out(&mut self, address: Address, size: u64) -> Result<(Vec<Cell>, Vec<Cell>)> {
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        let (mut pending, end) = (self.overlapping(address, size), address.plus(size));
        pending.reverse();
        while let Some((at, value)) = pending.pop() {
            self.spend(1)?;
            let past = at.plus(self.size(&value));
            if address <= at && past <= end {
                inside.push((at, value));
            } else if past <= address || end <= at {
                outside.push((at, value));
            } else {
                let parts = self.parts(self.number(&value)?)?;
                let stride = self.size(&value) / parts.len() as u64;
                let parts = parts.into_iter().enumerate().rev();
                pending.extend(
                    parts.map(|(n, part)| (at.plus(n as u64 * stride), Meaning::Number(part))),
                );
            }
        }
        Ok((inside, outside))
    }

    /// The lanes of a vector, or the halves of a scalar.
    fn parts(&mut self, value: ValueId) -> Result<Vec<ValueId>> {
        let ty = self.builder.type_of(value);
        if !ty.scalar.width().is_multiple_of(if ty.is_vector() { 8 } else { 16 }) {
            return Err(Unreadable::outside("an access to part of a value of odd size"));
        }
        if ty.is_vector() {
            return Ok((0..ty.lanes).map(|lane| self.lane(value, lane)).collect());
        }
        let half = Type::int(ty.width() as u8 / 2);
        if let Some(&vector) = self.reinterpreted.get(&value)
            && self.builder.type_of(vector).is_vector()
        {
            return self.parts(vector);
        }
        let bits = self.reinterpret(value, ty.as_int())?;
        if let Def::Const(literal) = &self.builder.value(bits).def
            && let Some(bits) = literal.lanes[0].bits()
        {
            let halves = [bits & half.scalar.mask(), bits >> half.width()];
            return Ok(halves.map(|bits| self.builder.splat(half, bits)).into());
        }
        let shift = self.builder.splat(ty.as_int(), half.width().into());
        let high = self.builder.inst(Op::Int(IntOp::LShr), ty.as_int(), &[bits, shift]);
        Ok([bits, high]
            .map(|bits| self.builder.inst(Op::Resize(Resize::Trunc), half, &[bits]))
            .into())
    }

    /// Looks through the insertions that built a vector, so that lanes do not share their doubts.
    fn lane(&mut self, vector: ValueId, lane: u8) -> ValueId {
        let (ty, mut source) = (self.builder.type_of(vector).with_lanes(1), vector);
        for _ in 0..MAX_LANES {
            match &self.builder.value(source).def {
                Def::Const(literal) => {
                    return self
                        .builder
                        .constant(Literal::filled(ty, literal.lanes[usize::from(lane)]));
                }
                Def::Inst(Inst { op: Op::InsertLane(at), flags, args, .. }) if flags.is_empty() => {
                    if *at == lane {
                        return args[1];
                    }
                    source = args[0];
                }
                _ => break,
            }
        }
        self.builder.inst(Op::ExtractLane(lane), ty, &[vector])
    }

    /// The same bits as another type.
    pub(super) fn reinterpret(&mut self, value: ValueId, ty: Type) -> Result<ValueId> {
        let original = self.reinterpreted.get(&value).copied().unwrap_or(value);
        let from = self.builder.type_of(original);
        if let Some(same) = [value, original].into_iter().find(|&id| self.builder.type_of(id) == ty)
        {
            return Ok(same);
        }
        if from.width() != ty.width()
            || [from.scalar, ty.scalar].contains(&Scalar::BOOL) && from.width() < 8
        {
            return Err(Unreadable::outside("a variable that is used with types of two sizes"));
        }
        if let Def::Const(literal) = &self.builder.value(original).def
            && from.lanes == ty.lanes
        {
            return Ok(self.builder.constant(Literal { ty, ..literal.clone() }));
        }
        let cast = self.builder.inst(Op::Bitcast, ty, &[original]);
        self.reinterpreted.insert(cast, original);
        Ok(cast)
    }
}
