//! Where the entry point of a module for a device finds arguments and puts results.

use std::ops::Range;

use canonball_ir::Program;

/// Each invocation has a row of 8-byte cells, with one lane in the low bytes of each: the first
/// program's arguments, then its result, then the second program's, and so on.
pub struct Cells {
    /// For each program, the first cell of its arguments, of its result, and after that.
    bounds: Vec<[usize; 3]>,
}

impl Cells {
    /// The rows that run together. A device is always given a multiple of this.
    pub const WORKGROUP: usize = 16;
    /// A shader sees the cells at each of these bindings of set 0.
    pub const BINDINGS: u32 = 5;

    pub fn of<'p>(programs: impl IntoIterator<Item = &'p Program>) -> Self {
        let bounds = programs.into_iter().scan(0, |next, program| {
            let first = *next;
            let result = first + program.params().iter().map(|p| p.ty.lane_count()).sum::<usize>();
            *next = result + program.result_type().lane_count();
            Some([first, result, *next])
        });
        Self { bounds: bounds.collect() }
    }

    pub fn per_row(&self) -> usize {
        self.bounds.last().map_or(0, |bounds| bounds[2])
    }

    pub fn arguments(&self, program: usize) -> Range<usize> {
        self.bounds[program][0]..self.bounds[program][1]
    }

    pub fn result(&self, program: usize) -> Range<usize> {
        self.bounds[program][1]..self.bounds[program][2]
    }
}
