//! Where the entry point of a module for a device finds its work and puts its results.

use std::ops::Range;

use canonball_ir::{Float, Program, Scalar, Type};

/// Each invocation runs one program on one input, and has a row of 8-byte cells for that: the
/// program's [selector](Self::selector), its arguments and its result, with a lane in the low bytes of each.
///
/// Each program is behind a branch of its own. So a compiler that takes one for undefined cannot drop
/// the others with it, and all can share one set of loads and stores, which are most of what a
/// software driver spends its time compiling.
#[derive(Clone, Copy)]
pub struct Cells {
    /// The most lanes that any program's arguments have together, and that any result has.
    arguments: usize,
    results: usize,
}

impl Cells {
    /// The rows that run together. A device is given a multiple of this for each program.
    pub const WORKGROUP: usize = 16;

    /// A shader cannot reinterpret memory, and its OpBitcast need not keep a NaN, so it sees the cells
    /// as each of these, at the binding of set 0 with that number.
    pub const VIEWS: [Scalar; 5] = [
        Scalar::Int(32),
        Scalar::Int(64),
        Scalar::Float(Float::Half),
        Scalar::Float(Float::Single),
        Scalar::Float(Float::Double),
    ];
    pub(crate) const VIEW_MASK: u64 = 7;

    pub fn of<'p>(programs: impl IntoIterator<Item = &'p Program>) -> Self {
        programs.into_iter().fold(Self { arguments: 0, results: 0 }, |cells, program| Self {
            arguments: cells.arguments.max(program.param_types().map(Type::lane_count).sum()),
            results: cells.results.max(program.result_type().lane_count()),
        })
    }

    /// The position in [`VIEWS`](Self::VIEWS) of the view that a lane is kept in. Booleans and
    /// narrow integers take a word.
    pub const fn view(scalar: Scalar) -> usize {
        match scalar {
            Scalar::Int(64) => 1,
            Scalar::Int(_) => 0,
            Scalar::Float(Float::Half | Float::BFloat) => 2,
            Scalar::Float(Float::Single) => 3,
            Scalar::Float(Float::Double) => 4,
        }
    }

    /// What the first cell holds for the program at `position` in its module: that, and its result's view.
    pub fn selector(position: usize, result: Scalar) -> u64 {
        position as u64 * (Self::VIEW_MASK + 1) + Self::view(result) as u64
    }

    pub const fn per_row(self) -> usize {
        self.result().end
    }

    pub const fn arguments(self) -> Range<usize> {
        1..1 + self.arguments
    }

    pub const fn result(self) -> Range<usize> {
        self.arguments().end..self.arguments().end + self.results
    }
}
