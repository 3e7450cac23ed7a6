//! The inputs that one function is checked on, in chunks that can be judged in any order.

use canonball_ir::{Program, Type, ValueId};
use canonball_oracle::{Column, Inputs};

use crate::{
    inputs_for,
    values::{SPECIAL_COUNT, specials},
    with_poison,
};

/// Arguments of at most so many bits in all are always tried in full, and on request these.
const CHEAP_BITS: u32 = 16;
const EXHAUSTIVE_BITS: u32 = 32;

/// Bounds the memory of an execution, which holds each lane of each value for each row.
const CELLS_PER_CHUNK: usize = 1 << 21;
const MAX_ROWS: usize = 4096;

/// First the combinations of special values, then samples, then if it is exhaustive every input.
pub struct Search<'p> {
    program: &'p Program,
    rows: usize,
    sample_chunks: u64,
    /// 0 unless it is exhaustive.
    all_inputs: u64,
    /// The arguments that are spared, if poison is tried at all.
    noundef: Option<&'p [ValueId]>,
}

impl<'p> Search<'p> {
    /// `samples` counts lanes, so a vector function gets fewer rows.
    pub fn new(program: &'p Program, samples: u64, exhaustive: bool) -> Self {
        let bits: u32 = program.params().iter().map(|param| param.ty.width()).sum();
        let cells: usize = program.values().map(|(_, value)| value.ty.lane_count()).sum();
        let lanes = program.params().iter().map(|param| param.ty.lane_count()).max().unwrap_or(1);
        let rows = (CELLS_PER_CHUNK / cells.max(1)).clamp(1, MAX_ROWS / lanes);
        let is_exhaustive = bits <= if exhaustive { EXHAUSTIVE_BITS } else { CHEAP_BITS };
        let sample_chunks = match bits {
            0..=CHEAP_BITS => 0,
            _ => 1 + samples.div_ceil(MAX_ROWS as u64),
        };
        Self {
            program,
            rows,
            sample_chunks,
            all_inputs: if is_exhaustive { 1 << bits } else { 0 },
            noundef: None,
        }
    }

    /// Its first chunk then also has poison in each argument that is not among the `noundef` ones.
    pub const fn trying_poison(self, noundef: Option<&'p [ValueId]>) -> Self {
        Self { noundef, ..self }
    }

    pub const fn is_exhaustive(&self) -> bool {
        self.all_inputs > 0
    }

    pub const fn chunks(&self) -> u64 {
        self.sample_chunks + self.all_inputs.div_ceil(self.rows as u64)
    }

    pub fn chunk(&self, index: u64) -> Inputs {
        match self.noundef.filter(|_| index == 0) {
            Some(noundef) => {
                with_poison(self.program, noundef, self.bits(0), self.rows.div_ceil(4))
            }
            None => self.bits(index),
        }
    }

    fn bits(&self, index: u64) -> Inputs {
        match index.checked_sub(self.sample_chunks) {
            Some(index) => {
                let first = index * self.rows as u64;
                self.counting(first..self.all_inputs.min(first + self.rows as u64), |ty| {
                    (1 << ty.scalar.width(), None)
                })
            }
            None if index > 0 => inputs_for(self.program, self.rows, index),
            None => {
                let lanes: usize =
                    self.program.params().iter().map(|param| param.ty.lane_count()).sum();
                let each =
                    ((self.rows as f64).powf(1.0 / lanes as f64) as u64).min(SPECIAL_COUNT as u64);
                if each < 2 || self.program.has_limits() {
                    return inputs_for(self.program, self.rows, 0);
                }
                let rows = each.pow(lanes as u32);
                self.counting(0..rows, |ty| (each, Some(specials(ty.scalar))))
            }
        }
    }

    /// Reads each row's number as a digit for each lane. `digits` gives a lane's base and, unless
    /// they are the bits themselves, the values that its digits stand for.
    fn counting(
        &self,
        rows: std::ops::Range<u64>,
        digits: impl Fn(Type) -> (u64, Option<&'static [u64]>),
    ) -> Inputs {
        let mut place = 1;
        let column = |ty: Type| {
            let ((base, values), mut bits) = (digits(ty), Vec::new());
            for _ in 0..ty.lanes {
                let lane = rows.clone().map(|row| row / place % base);
                bits.extend(lane.map(|digit| {
                    values.map_or(digit, |values| values[digit as usize % values.len()])
                }));
                place *= base;
            }
            Column::new(ty, bits)
        };
        Inputs::new(self.program.params().iter().map(|param| param.ty).map(column).collect())
    }
}
