//! Values for many inputs at once.

use canonball_ir::{Lane, Literal, Type};

use crate::Outcome;

pub(crate) const POISON: u8 = 1;
/// A computed NaN, whose sign and payload were free choices.
pub(crate) const CHOSEN_NAN: u8 = 2;
pub(crate) const UNDEFINED_BEHAVIOUR: u8 = 4;
pub(crate) const NO_VALUE: u8 = POISON | UNDEFINED_BEHAVIOUR;
/// Beside `POISON`, where a device left the result as it found it.
const UNWRITTEN: u8 = 8;

/// One value for each row, lane after lane, so that an operation is one loop over all of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub(crate) ty: Type,
    pub(crate) bits: Vec<u64>,
    pub(crate) marks: Vec<u8>,
}

impl Column {
    /// `bits` holds the first lane of every row, then the second, and so on.
    pub fn new(ty: Type, bits: Vec<u64>) -> Self {
        Self { ty, marks: vec![0; bits.len()], bits }
    }

    /// Like [`new`](Self::new), with `None` for what a device never wrote. That reads as undef.
    pub fn of_device(ty: Type, cells: impl Iterator<Item = Option<u64>>) -> Self {
        let (bits, marks) =
            cells.map(|cell| cell.map_or((0, POISON | UNWRITTEN), |bits| (bits, 0))).unzip();
        Self { ty, bits, marks }
    }

    /// Like [`new`](Self::new), with poison for a lane that has no bits.
    pub fn of_lanes(ty: Type, cells: impl Iterator<Item = Lane>) -> Self {
        let (bits, marks) =
            cells.map(|cell| cell.bits().map_or((0, POISON), |bits| (bits, 0))).unzip();
        Self { ty, bits, marks }
    }

    pub(crate) fn empty(ty: Type, rows: usize) -> Self {
        let cells = rows * ty.lane_count();
        Self { ty, bits: Vec::with_capacity(cells), marks: Vec::with_capacity(cells) }
    }

    pub const fn ty(&self) -> Type {
        self.ty
    }

    pub const fn rows(&self) -> usize {
        self.bits.len() / self.ty.lane_count()
    }

    pub(crate) fn lane(&self, lane: usize) -> (&[u64], &[u8]) {
        let cells = lane * self.rows()..(lane + 1) * self.rows();
        (&self.bits[cells.clone()], &self.marks[cells])
    }

    pub(crate) fn inherit_poison(&mut self, from: &Self) {
        for marks in self.marks.chunks_mut(from.marks.len()) {
            marks.iter_mut().zip(&from.marks).for_each(|(own, mark)| *own |= mark & POISON);
        }
    }

    pub(crate) fn push_filled(&mut self, bits: u64, mark: u8, rows: usize) {
        self.bits.resize(self.bits.len() + rows, bits);
        self.marks.resize(self.marks.len() + rows, mark);
    }

    /// The bits of every row, for each lane.
    pub fn lanes(&self) -> impl Iterator<Item = &[u64]> {
        self.bits.chunks(self.rows())
    }

    /// The bits of each lane of `row`, poison or not.
    pub fn row_bits(&self, row: usize) -> impl Iterator<Item = u64> {
        self.bits[row..].iter().step_by(self.rows()).copied()
    }

    pub fn literal(&self, row: usize) -> Literal {
        let cells = (row..self.bits.len()).step_by(self.rows());
        Literal { ty: self.ty, lanes: cells.map(|cell| self.cell(cell)).collect() }
    }

    fn cell(&self, cell: usize) -> Lane {
        match self.marks[cell] & (POISON | UNWRITTEN) {
            0 => Lane::Bits(self.bits[cell]),
            mark if mark & UNWRITTEN != 0 => Lane::Undef,
            _ => Lane::Poison,
        }
    }

    pub fn is_undefined(&self, row: usize) -> bool {
        self.marks[row] & UNDEFINED_BEHAVIOUR != 0
    }

    pub fn outcome(&self, row: usize) -> Outcome {
        if self.is_undefined(row) {
            Outcome::UndefinedBehaviour
        } else {
            Outcome::Value(self.literal(row))
        }
    }
}

/// A column for each argument of a program.
#[derive(Clone, Debug, PartialEq)]
pub struct Inputs {
    rows: usize,
    columns: Vec<Column>,
}

impl Inputs {
    /// Without arguments there is one row.
    pub fn new(columns: Vec<Column>) -> Self {
        let rows = columns.first().map_or(1, Column::rows);
        assert!(rows > 0 && columns.iter().all(|column| column.rows() == rows));
        Self { rows, columns }
    }

    pub fn single(input: &[Literal]) -> Self {
        Self::new(
            input
                .iter()
                .map(|value| Column::of_lanes(value.ty, value.lanes.iter().copied()))
                .collect(),
        )
    }

    pub const fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn row(&self, row: usize) -> Vec<Literal> {
        self.columns.iter().map(|column| column.literal(row)).collect()
    }

    /// The rows that `keeps` is true of, if there are any.
    pub fn filtered(&self, keeps: impl Fn(usize) -> bool) -> Option<Self> {
        let filter = |column: &Column| {
            let cells = (0..column.bits.len()).filter(|cell| keeps(cell % self.rows));
            Column::of_lanes(column.ty, cells.map(|cell| column.cell(cell)))
        };
        (0..self.rows).any(&keeps).then(|| Self::new(self.columns.iter().map(filter).collect()))
    }

    /// With one more row, before the others.
    pub fn preceded_by(&self, input: &[Literal]) -> Self {
        Self::single(input).followed_by(self)
    }

    pub fn followed_by(&self, rest: &Self) -> Self {
        let join = |(first, rest): (&Column, &Column)| {
            let mut joined = Column::empty(first.ty, first.rows() + rest.rows());
            for lane in 0..first.ty.lane_count() {
                for (bits, marks) in [first.lane(lane), rest.lane(lane)] {
                    joined.bits.extend(bits);
                    joined.marks.extend(marks);
                }
            }
            joined
        };
        Self::new(self.columns.iter().zip(&rest.columns).map(join).collect())
    }
}
