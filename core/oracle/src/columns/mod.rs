//! The fast tier: one legal execution of a program, for a whole column of inputs.
//!
//! Every block is computed for every row, and masks say which rows really got there.

mod choices;
pub(crate) mod column;
mod float;
mod kernels;

use canonball_ir::{
    BlockId, Classes, Def, Inst, Lane, Literal, Op, Program, Terminator, Type, ValueId,
};
pub use choices::Choices;
pub use column::{Column, Inputs};
use column::{POISON, UNDEFINED_BEHAVIOUR};

use crate::{Contract, integer};

/// Every value of a program, for every row.
pub struct Execution<'p> {
    program: &'p Program,
    contract: Contract,
    choices: Choices,
    rows: usize,
    values: Vec<Column>,
}

pub fn execute<'p>(
    program: &'p Program,
    contract: Contract,
    choices: Choices,
    inputs: &Inputs,
) -> Execution<'p> {
    let values = Vec::with_capacity(program.values().len());
    let mut execution = Execution { program, contract, choices, rows: inputs.rows(), values };
    for (id, value) in program.values() {
        let column = match &value.def {
            Def::Param { never } => without_classes(*never, inputs.columns()[id.index()].clone()),
            Def::Const(literal) => execution.constant(literal),
            Def::Inst(inst) => execution.instruction(inst, value.ty),
        };
        let column = if contract.has_poison() { column } else { execution.frozen(column) };
        execution.values.push(column);
    }
    execution
}

fn without_classes(never: Classes, mut column: Column) -> Column {
    if let Some(float) = column.ty.format().filter(|_| !never.is_empty()) {
        kernels::mark(float, never, POISON, &column.bits, &mut column.marks);
    }
    column
}

impl Execution<'_> {
    pub fn value(&self, id: ValueId) -> &Column {
        &self.values[id.index()]
    }

    /// The rows in which control reaches `block`: 1 where it does, 0 elsewhere.
    pub fn reaches(&self, block: BlockId) -> Vec<u64> {
        self.reach(block).swap_remove(block.index())
    }

    pub fn result(&self) -> Column {
        let (program, ty) = (self.program, self.program.result_type());
        if let Terminator::Return(value) = program.terminator(BlockId::ENTRY) {
            return without_classes(program.result_never(), self.value(value).clone());
        }
        let mut result = Column::new(ty, vec![0; self.rows * ty.lane_count()]);
        let mut undefined = vec![false; self.rows];
        for ((_, terminator), reached) in program.blocks().zip(self.reach(program.last_block())) {
            let rows = undefined.iter_mut().zip(&reached);
            match terminator {
                Terminator::Return(value) => self.blend(&reached, self.value(value), &mut result),
                Terminator::Branch { condition, .. } => {
                    for ((undefined, &reached), mark) in rows.zip(&self.value(condition).marks) {
                        *undefined |= reached != 0 && mark & POISON != 0;
                    }
                }
                Terminator::Unreachable => rows.for_each(|(row, &reached)| *row |= reached != 0),
                Terminator::Jump(_) => {}
            }
        }
        for (mark, &undefined) in result.marks.iter_mut().zip(undefined.iter().cycle()) {
            *mark |= if undefined { UNDEFINED_BEHAVIOUR } else { 0 };
        }
        without_classes(program.result_never(), result)
    }

    fn constant(&self, literal: &Literal) -> Column {
        let mut column = Column::empty(literal.ty, self.rows);
        for &lane in &literal.lanes {
            let bits = lane.bits().unwrap_or(self.choices.arbitrary & literal.ty.scalar.mask());
            column.push_filled(bits, if lane == Lane::Poison { POISON } else { 0 }, self.rows);
        }
        column
    }

    fn frozen(&self, mut column: Column) -> Column {
        let arbitrary = self.choices.arbitrary & column.ty.scalar.mask();
        for (bits, mark) in column.bits.iter_mut().zip(&mut column.marks) {
            if *mark & POISON != 0 {
                (*bits, *mark) = (arbitrary, 0);
            }
        }
        column
    }

    /// For an operation that works lane by lane.
    fn inherited_poison(&self, inst: &Inst) -> Vec<u8> {
        let mut marks = vec![0; self.value(inst.args[0]).marks.len()];
        for &arg in &inst.args {
            marks
                .iter_mut()
                .zip(&self.value(arg).marks)
                .for_each(|(own, mark)| *own |= mark & POISON);
        }
        marks
    }

    fn instruction(&self, inst: &Inst, ty: Type) -> Column {
        let operand = |position: usize| self.value(inst.args[position % inst.args.len()]);
        let first = operand(0);
        match inst.op {
            Op::Math(_) | Op::Sign(_) | Op::FCmp(_) => self.float_operation(inst, ty),
            Op::IsFpClass(classes) => {
                let mut found = vec![0; first.bits.len()];
                let float = first.ty.format().expect("it tests a float");
                kernels::mark(float, classes, 1, &first.bits, &mut found);
                let bits = found.into_iter().map(u64::from).collect();
                Column { ty, bits, marks: self.inherited_poison(inst) }
            }
            Op::Int(_) | Op::ICmp(_) | Op::Resize(_) => {
                let mut marks = self.inherited_poison(inst);
                let cells = first.bits.iter().zip(&operand(1).bits).zip(&mut marks);
                let bits = cells.map(|((&a, &b), mark)| {
                    let bits =
                        integer::apply(inst.op, inst.flags, first.ty.scalar, ty.scalar, a, b);
                    *mark |= if bits.is_none() { POISON } else { 0 };
                    bits.unwrap_or_default()
                });
                Column { ty, bits: bits.collect(), marks }
            }
            Op::Bitcast => self.bitcast(first, ty),
            Op::Select => {
                let mut chosen = operand(2).clone();
                self.blend(&first.bits, operand(1), &mut chosen);
                for marks in chosen.marks.chunks_mut(first.marks.len()) {
                    marks
                        .iter_mut()
                        .zip(&first.marks)
                        .for_each(|(own, mark)| *own |= mark & POISON);
                }
                self.with_flags(inst.flags, chosen)
            }
            Op::Phi => {
                let (reach, mut chosen) = (self.reach(inst.block), first.clone());
                for (from, &arg) in self.program.predecessors(inst.block).zip(&inst.args) {
                    let edge = self.edge(from, &reach[from.index()], inst.block);
                    self.blend(&edge, self.value(arg), &mut chosen);
                }
                self.with_flags(inst.flags, chosen)
            }
            Op::Freeze => self.frozen(first.clone()),
            Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_) => {
                let mut moved = Column::empty(ty, self.rows);
                for lane in 0..ty.lane_count() {
                    let Some((arg, lane)) = inst.op.lane_source(lane, first.ty.lane_count()) else {
                        moved.push_filled(0, POISON, self.rows);
                        continue;
                    };
                    let (bits, marks) = operand(arg).lane(lane);
                    moved.bits.extend(bits);
                    moved.marks.extend(marks);
                }
                moved
            }
        }
    }

    fn bitcast(&self, source: &Column, ty: Type) -> Column {
        let mut cast = Column::new(ty, vec![0; self.rows * ty.lane_count()]);
        let lanes = cast.bits.chunks_mut(self.rows).zip(cast.marks.chunks_mut(self.rows));
        for (lane, (bits, marks)) in lanes.enumerate() {
            for (part, shift) in source.ty.overlaps(ty.scalar, lane) {
                let (part_bits, part_marks) = source.lane(part);
                let placed = part_bits.iter().map(|&part| integer::place(part, shift, ty.scalar));
                bits.iter_mut().zip(placed).for_each(|(own, part)| *own |= part);
                marks.iter_mut().zip(part_marks).for_each(|(own, part)| *own |= part & POISON);
            }
        }
        cast
    }

    /// `when` has a cell for each row, or one for each lane of each row.
    fn blend(&self, when: &[u64], new: &Column, into: &mut Column) {
        let new = new.bits.chunks(when.len()).zip(new.marks.chunks(when.len()));
        let old = into.bits.chunks_mut(when.len()).zip(into.marks.chunks_mut(when.len()));
        new.zip(old).for_each(|(new, (bits, marks))| kernels::blend(when, new, bits, marks));
    }

    /// The rows that go from `from`, which they `reached`, to `to`.
    fn edge(&self, from: BlockId, reached: &[u64], to: BlockId) -> Vec<u64> {
        let Terminator::Branch { condition, then, otherwise } = self.program.terminator(from)
        else {
            return reached.to_vec();
        };
        let (if_true, if_false) = (u64::from(then == to), u64::from(otherwise == to));
        let rows = reached.iter().zip(&self.value(condition).bits);
        rows.map(|(reached, &holds)| reached & if holds != 0 { if_true } else { if_false })
            .collect()
    }

    /// The rows that reach each block up to `last`.
    fn reach(&self, last: BlockId) -> Vec<Vec<u64>> {
        let mut reach = vec![vec![1; self.rows]];
        for (block, _) in self.program.blocks().skip(1).take(last.index()) {
            let mut reached = vec![0; self.rows];
            for from in self.program.predecessors(block) {
                let edge = self.edge(from, &reach[from.index()], block);
                reached.iter_mut().zip(edge).for_each(|(reached, edge)| *reached |= edge);
            }
            reach.push(reached);
        }
        reach
    }
}
