//! A wave in which only lane 0 is active.

use std::collections::BTreeMap;

use canonball_ir::PerFormat;
use smallvec::SmallVec;

use crate::{
    alu::Alu,
    code::{Code, Unmodelled},
    float::relation,
    instruction::{
        Destination, EXEC, Flag, Instruction, MODE, Operation, Origin, Part, Register, Rest,
        Source, VCC, VGPRS, mask, sign_extended,
    },
    mode::Mode,
    readings::{Doubt, Reading},
};

/// The longest `frem` of four doubles takes about a tenth of this.
const MAX_STEPS: usize = 200_000;
const MAX_MEMORY_BYTES: usize = 1 << 14;
/// What registers and memory hold before they are written. Code must be right whatever that is.
pub(crate) const GARBAGE: u32 = 0xa5c3_96e1;

/// Where a compiler keeps scalar registers that it has spilled to other lanes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Register(Register),
    Memory(usize),
}

pub(crate) struct Machine<'c> {
    code: &'c Code,
    pub(crate) registers: Vec<u32>,
    pub(crate) memory: Vec<u8>,
    other_lanes: BTreeMap<(Place, u64), u32>,
    pub(crate) reading: Reading,
    pub(crate) contradicted: PerFormat<bool>,
    /// A stack is interleaved by lane, which shows once the wave's own offset is not 0.
    pub(crate) has_stack: bool,
}

impl<'c> Machine<'c> {
    pub(crate) fn new(code: &'c Code) -> Self {
        Self {
            code,
            registers: vec![GARBAGE; code.registers],
            memory: Vec::new(),
            other_lanes: BTreeMap::new(),
            reading: Reading::default(),
            contradicted: PerFormat::default(),
            has_stack: false,
        }
    }

    pub(crate) fn reset(&mut self, mode: Mode) {
        self.registers.fill(GARBAGE);
        self.registers[EXEC..][..2].copy_from_slice(&[1, 0]);
        (self.registers[VCC + 1], self.registers[MODE]) = (0, mode.0);
        self.memory.clear();
        self.other_lanes.clear();
    }

    pub(crate) fn run(&mut self) -> Result<(), Unmodelled> {
        let mut next = 0;
        for _ in 0..MAX_STEPS {
            let instruction = self.code.instructions.get(next);
            next += 1;
            match instruction.ok_or_else(|| Unmodelled::new("code that runs past its end"))? {
                Instruction::End => return Ok(()),
                Instruction::Branch { source, if_zero, target } => {
                    if (self.read(source) == 0) == *if_zero {
                        next = *target;
                    }
                }
                Instruction::Compute(parts) => {
                    let exec = self.pair(EXEC);
                    if let [part] = &parts[..] {
                        self.execute(part, self.operands(part), exec)?;
                        continue;
                    }
                    let operands: SmallVec<[_; 4]> =
                        parts.iter().map(|part| self.operands(part)).collect();
                    for (part, operands) in parts.iter().zip(operands) {
                        self.execute(part, operands, exec)?;
                    }
                }
            }
        }
        Err(Unmodelled::new(format!("a run of more than {MAX_STEPS} instructions")))
    }

    pub(crate) fn pair(&self, register: Register) -> u64 {
        u64::from(self.registers[register]) | u64::from(self.registers[register + 1]) << 32
    }

    #[inline(always)]
    fn operands(&self, part: &Part) -> [u64; 3] {
        let [a, b, c] = &part.sources;
        [self.read(a), self.read(b), self.read(c)]
    }

    /// RDNA3 guide, "Input modifiers": a field is selected, and then `abs` and `neg` act on the sign bit.
    #[inline(always)]
    fn read(&self, &Source { origin, kind, shift, width, extends_sign, abs, neg }: &Source) -> u64 {
        let whole = match origin {
            Origin::Register(register) => self.pair(register),
            Origin::Constant(0) if !neg => return 0,
            Origin::Constant(bits) => bits,
        };
        let field = whole >> shift & mask(width);
        let field = if extends_sign { sign_extended(field, width) as u64 } else { field };
        let sign = kind.used - 1;
        field & mask(kind.used) & !(u64::from(abs) << sign) ^ u64::from(neg) << sign
    }

    #[inline(always)]
    fn write(&mut self, Destination { register, shift, width, rest }: Destination, bits: u64) {
        if width >= 32 {
            self.registers[register] = bits as u32;
            if width == 64 {
                self.registers[register + 1] = (bits >> 32) as u32;
            }
            return;
        }
        let field = (bits & mask(width)) << shift;
        let kept = u64::from(self.registers[register]) & !(mask(width) << shift) | field;
        self.registers[register] = match rest {
            Rest::Zeroed => field,
            Rest::Kept => kept,
            Rest::KeptOrZeroed => {
                self.reading.either(Doubt::OtherHalf, register as u64, [kept, field])
            }
            Rest::SignExtended => (sign_extended(bits, width) << shift) as u64,
        } as u32;
    }

    #[inline(always)]
    fn execute(&mut self, part: &Part, operands: [u64; 3], exec: u64) -> Result<(), Unmodelled> {
        if part.is_per_lane && exec != 1 {
            self.move_other_lanes(part, operands, exec)?;
            if exec & 1 == 0 {
                // RDNA3 guide, "Vector Compares": an inactive lane's bit of a mask is cleared.
                let masks =
                    [Some(part.destination), part.flag.map(|(_, to)| to)].into_iter().flatten();
                masks.filter(|to| to.register < VGPRS).for_each(|to| self.write(to, 0));
                return Ok(());
            }
        }
        let ([a, b, c], mut carry) = (operands, false);
        let value = |at: usize| part.sources[at].kind.value(operands[at]);
        let bits = match part.operation {
            Operation::Move => a,
            Operation::Float(op) => {
                let (mode, vcc) = (Mode(self.registers[MODE]), self.registers[VCC] & 1 == 1);
                let (chip, contradicted, opcode) = (
                    self.code.chip,
                    self.contradicted,
                    op.number() + 256 * u64::from(part.result.width),
                );
                let mut alu = Alu { chip, mode, contradicted, reading: &mut self.reading, opcode };
                let bits;
                (bits, carry) = alu.compute(op, part, operands, vcc);
                bits
            }
            Operation::Integer(compute) => {
                let exact = compute(value(0), value(1), value(2));
                let fitted = part.result.saturated(exact);
                carry = fitted != exact;
                (if part.clamp { fitted } else { exact }) as u64
            }
            Operation::Compare(holds) => {
                holds.intersects(relation(value(0).partial_cmp(&value(1)))).into()
            }
            Operation::Bitwise(table) => {
                let term = |row: u8| {
                    [(a, 4), (b, 2), (c, 1)]
                        .map(|(bits, own)| if row & own == 0 { !bits } else { bits })
                };
                let terms = (0..8).filter(|row| table >> row & 1 == 1).map(term);
                terms.fold(0, |sum, [a, b, c]| sum | a & b & c)
            }
            Operation::ReadFirstLane if exec == 0 || exec & 1 == 1 => a,
            Operation::ReadLane if b == 0 => a,
            Operation::ReadFirstLane => return Err(Unmodelled::new("a read of another lane")),
            Operation::ReadLane => {
                let spilled =
                    source_place(part).and_then(|place| self.other_lanes.get(&(place, b)));
                spilled.copied().unwrap_or(GARBAGE).into()
            }
            Operation::WriteLane if b == 0 => a,
            Operation::WriteLane => {
                self.other_lanes.insert((Place::Register(part.destination.register), b), a as u32);
                return Ok(());
            }
            Operation::Load { offset, bytes } => {
                let loaded = self.bytes(part, offset, bytes, operands)?;
                let bits = loaded.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
                part.result.value(bits) as u64
            }
            Operation::Store { offset, bytes } => {
                self.bytes(part, offset, bytes, operands)?
                    .copy_from_slice(&a.to_le_bytes()[..bytes as usize]);
                return Ok(());
            }
        };
        self.write(part.destination, bits);
        if let Some((flag, to)) = part.flag {
            let is_set = match flag {
                Flag::NonZero => bits & mask(part.result.width) != 0,
                Flag::Carry => carry,
                // The guides differ on what a maximum says of equal operands.
                Flag::First if a == b => self.reading.choose(Doubt::Tie, 0, 2) == 1,
                Flag::First => bits & mask(part.result.width) == a,
            };
            self.write(to, is_set.into());
        }
        Ok(())
    }

    fn bytes(
        &mut self,
        part: &Part,
        offset: u32,
        count: u32,
        [_, lane, wave]: [u64; 3],
    ) -> Result<&mut [u8], Unmodelled> {
        // A scalar load ignores the low bits of its address (RDNA3 guide, "Scalar Memory Addressing").
        let alignment = if part.is_per_lane { 1 } else { count };
        let start = (offset.wrapping_add((lane + wave) as u32) & !(alignment - 1)) as usize;
        let end = start + count as usize;
        if self.has_stack && wave == 0 && (self.memory.len()..=MAX_MEMORY_BYTES).contains(&end) {
            self.memory.resize(end, GARBAGE as u8);
        }
        let found = self.memory.get_mut(start..end).filter(|_| !self.has_stack || wave == 0);
        found.ok_or_else(|| Unmodelled::new("an access to memory that is not modelled"))
    }

    /// Code turns the other lanes on only to move a register that holds spills.
    fn move_other_lanes(
        &mut self,
        part: &Part,
        operands: [u64; 3],
        exec: u64,
    ) -> Result<(), Unmodelled> {
        let own = Some(Place::Register(part.destination.register));
        let slot = |offset: u32| {
            Some(Place::Memory((operands[1] + operands[2]) as usize + offset as usize))
        };
        let (from, to) = match part.operation {
            _ if exec <= 1 => return Ok(()),
            Operation::Move => (source_place(part), own),
            Operation::Load { offset, .. } => (slot(offset), own),
            Operation::Store { offset, .. } => (source_place(part), slot(offset)),
            _ => return Err(Unmodelled::new("arithmetic in other lanes")),
        };
        let is_active = |lane: u64| exec >> lane & 1 == 1;
        let moved = self
            .other_lanes
            .iter()
            .filter(|&(&(place, lane), _)| Some(place) == from && is_active(lane));
        let moved: Vec<_> =
            moved.filter_map(|(&(_, lane), &bits)| Some(((to?, lane), bits))).collect();
        self.other_lanes.retain(|&(place, lane), _| Some(place) != to || !is_active(lane));
        self.other_lanes.extend(moved);
        Ok(())
    }
}

const fn source_place(part: &Part) -> Option<Place> {
    match part.sources[0].origin {
        Origin::Register(register) => Some(Place::Register(register)),
        Origin::Constant(_) => None,
    }
}
