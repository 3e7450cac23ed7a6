//! The fast tier: one legal execution of a program, for a whole column of inputs.
//!
//! Every block is computed for every row, and masks say which rows really got there.

mod choices;
pub(crate) mod column;
mod float;
pub(crate) mod kernels;

use canonball_ir::{
    BlockId, Classes, Def, Inst, Lane, Literal, Op, Program, Promise, Terminator, Type, ValueId,
    integer,
};
pub use choices::Choices;
pub use column::{Column, Inputs};
use column::{POISON, UNDEFINED_BEHAVIOUR};
use itertools::izip;
use smallvec::SmallVec;

use crate::{
    Contract,
    contract::{OpRules, Site},
};

/// Every value of a program, for every row.
pub struct Execution<'p> {
    program: &'p Program,
    contract: Contract,
    choices: Choices,
    rows: usize,
    values: Vec<Column>,
    /// For each block so far: 1 in the rows that reach it, and 0 in the others.
    reach: Vec<Vec<u64>>,
}

pub fn execute<'p>(
    program: &'p Program,
    contract: Contract,
    choices: Choices,
    inputs: &Inputs,
) -> Execution<'p> {
    let values = Vec::with_capacity(program.values().len());
    let (rows, reach) = (inputs.rows(), Vec::new());
    let mut execution = Execution { program, contract, choices, rows, values, reach };
    for (id, value) in program.values() {
        let column = match &value.def {
            Def::Param(promise) => execution.transferred(*promise, &inputs.columns()[id.index()]),
            Def::Const(literal) => execution.constant(literal),
            Def::Inst(inst) => {
                if inst.op == Op::Phi {
                    execution.extend_reach(inst.block);
                }
                execution.instruction(inst, value.ty)
            }
        };
        execution.values.push(execution.settled(column));
    }
    execution.extend_reach(program.last_block());
    execution
}

impl Execution<'_> {
    pub fn value(&self, id: ValueId) -> &Column {
        &self.values[id.index()]
    }

    /// For each value, the classes that it has in any row, poison aside. An integer has none.
    pub fn classes(&self) -> Vec<Classes> {
        let of = |column: &Column| {
            column
                .ty
                .format()
                .map(|float| kernels::classes(float, &column.bits, &column.marks, POISON))
        };
        self.values.iter().map(|column| of(column).unwrap_or_default()).collect()
    }

    pub fn reaches(&self, block: BlockId, row: usize) -> bool {
        self.reach[block.index()][row] != 0
    }

    /// For each row, whether it needs more of a loop or of a buffer than the program has. Its
    /// [result](Self::result) is then undefined behaviour, which the function itself need not have.
    pub fn beyond_limits(&self) -> Vec<bool> {
        let mut beyond = vec![false; self.rows];
        for (_, limit) in self.program.insts().filter(|(_, inst)| inst.op == Op::Within) {
            for (row, fails, &reached) in
                izip!(&mut beyond, self.traps(limit), &self.reach[limit.block.index()])
            {
                *row |= reached != 0 && fails != 0;
            }
        }
        beyond
    }

    pub fn result(&self) -> Column {
        let (program, promise) = (self.program, self.program.result_promise());
        let mut result = self.settled(match program.terminator(BlockId::ENTRY) {
            Terminator::Return(value) => self.transferred(promise, self.value(value)),
            _ => self.transferred(promise, &self.returned()),
        });

        let mut undefined = Vec::new();
        let mut undefined_if = |block: BlockId, marks: &[u8], mark: u8| {
            undefined.resize(self.rows, false);
            for lane in marks.chunks(self.rows) {
                for (row, marks, &reached) in
                    izip!(&mut undefined, lane, &self.reach[block.index()])
                {
                    *row |= reached != 0 && marks & mark != 0;
                }
            }
        };
        for (id, value) in program.values() {
            match &value.def {
                Def::Param(Promise { defined: true, .. }) => {
                    undefined_if(BlockId::ENTRY, &self.value(id).marks, POISON);
                }
                Def::Inst(inst) if inst.op.can_trap() => {
                    undefined_if(inst.block, &self.traps(inst), UNDEFINED_BEHAVIOUR);
                }
                _ => {}
            }
        }
        for (block, terminator) in program.blocks() {
            match terminator {
                Terminator::Branch { condition, .. } => {
                    undefined_if(block, &self.value(condition).marks, POISON);
                }
                Terminator::Unreachable => undefined_if(block, &vec![POISON; self.rows], POISON),
                Terminator::Return(_) if promise.defined => {
                    undefined_if(block, &result.marks, POISON)
                }
                Terminator::Return(_) | Terminator::Jump(_) => {}
            }
        }
        for (mark, &undefined) in result.marks.iter_mut().zip(undefined.iter().cycle()) {
            *mark |= if undefined { UNDEFINED_BEHAVIOUR } else { 0 };
        }
        result
    }

    fn rules(&self, site: Site) -> Option<OpRules> {
        self.contract.rules(site, self.program.environment())
    }

    fn returned(&self) -> Column {
        let ty = self.program.result_type();
        let mut result = Column::new(ty, vec![0; self.rows * ty.lane_count()]);
        for ((_, terminator), reached) in self.program.blocks().zip(&self.reach) {
            if let Terminator::Return(value) = terminator {
                self.blend(reached, self.value(value), &mut result);
            }
        }
        result
    }

    /// Marks the cells in which `inst` has undefined behaviour.
    fn traps(&self, inst: &Inst) -> Vec<u8> {
        let [a, b] = [0, inst.args.len() - 1].map(|at| self.value(inst.args[at]));
        let cell = |(&a_bits, &b_bits, mark): (_, _, &u8)| {
            let traps = match inst.op {
                Op::Assume | Op::Within => b_bits == 0,
                op => self.contract.has_poison() && integer::traps(op, a.ty.scalar, a_bits, b_bits),
            };
            if traps || mark & POISON != 0 { UNDEFINED_BEHAVIOUR } else { 0 }
        };
        izip!(&a.bits, &b.bits, &b.marks).map(cell).collect()
    }

    /// An argument or a result, which is poison where it breaks its promise.
    fn transferred(&self, promise: Promise, column: &Column) -> Column {
        let mut column = self
            .moved(Site::transfer(column.ty.scalar, self.program.environment()), column.clone());
        if let Some(float) = column.ty.format().filter(|_| !promise.never.is_empty()) {
            kernels::mark(float, promise.never, POISON, &column.bits, &mut column.marks);
        }
        if let Some([first, end]) = promise.range {
            let offset = |bits: u64| bits.wrapping_sub(first) & column.ty.scalar.mask();
            let outside = izip!(&column.bits, &mut column.marks)
                .filter(|(bits, _)| offset(**bits) >= offset(end));
            outside.for_each(|(_, mark)| *mark |= POISON);
        }
        column
    }

    /// Where the contract has no poison, some value takes its place.
    fn settled(&self, column: Column) -> Column {
        if self.contract.has_poison() || self.choices.keeps_undefined {
            column
        } else {
            self.frozen(column)
        }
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

    fn instruction(&self, inst: &Inst, ty: Type) -> Column {
        let site = Site::of(self.program, inst, ty);
        let operands: SmallVec<[_; 3]> = inst.args.iter().map(|&arg| self.value(arg)).collect();
        let first = operands[0];
        let moved = match inst.op {
            Op::Math(_) | Op::Sign(_) | Op::ToInt(_) | Op::FCmp(_) => {
                return self.float_operation(site, ty, &operands);
            }
            Op::Int(_) | Op::ICmp(_) | Op::Resize(_) => {
                return integer_operation(site, ty, &operands);
            }
            Op::IsFpClass(classes) => {
                let (tested, mut found) =
                    (self.moved(site, first.clone()), vec![0; first.bits.len()]);
                let float = first.ty.format().expect("it tests a float");
                kernels::mark(float, classes, 1, &tested.bits, &mut found);
                let mut answers = Column::new(ty, found.into_iter().map(u64::from).collect());
                answers.inherit_poison(&tested);
                return answers;
            }
            Op::Freeze => return self.frozen(first.clone()),
            Op::Assume | Op::Within => return first.clone(),
            Op::Formula(op) => return self.formula(op, site, ty, &operands),
            Op::Bitcast => self.bitcast(&self.moved(site, first.clone()), ty),
            Op::Select => {
                let mut chosen = operands[2].clone();
                self.blend(&first.bits, operands[1], &mut chosen);
                chosen.inherit_poison(first);
                chosen
            }
            Op::Phi => {
                let mut chosen = first.clone();
                for (from, arm) in self.program.predecessors(inst.block).zip(operands) {
                    self.blend(&self.edge(from, inst.block), arm, &mut chosen);
                }
                chosen
            }
            Op::ExtractLane(_) | Op::InsertLane(_) | Op::Shuffle(_) => {
                self.move_lanes(inst.op, ty, &operands)
            }
        };
        self.moved(site, moved)
    }

    fn move_lanes(&self, op: Op, ty: Type, operands: &[&Column]) -> Column {
        let mut moved = Column::empty(ty, self.rows);
        for lane in 0..ty.lane_count() {
            let Some((arg, lane)) = op.lane_source(lane, operands[0].ty.lane_count()) else {
                let mark = if self.contract.shuffles_in_poison() { POISON } else { 0 };
                moved.push_filled(self.choices.arbitrary & ty.scalar.mask(), mark, self.rows);
                continue;
            };
            let (bits, marks) = operands[arg].lane(lane);
            moved.bits.extend(bits);
            moved.marks.extend(marks);
        }
        moved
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

    /// The rows that go from `from` to `to`.
    fn edge(&self, from: BlockId, to: BlockId) -> Vec<u64> {
        let reached = &self.reach[from.index()];
        let Terminator::Branch { condition, then, otherwise } = self.program.terminator(from)
        else {
            return reached.clone();
        };
        let (if_true, if_false) = (u64::from(then == to), u64::from(otherwise == to));
        let rows = reached.iter().zip(&self.value(condition).bits);
        rows.map(|(reached, &holds)| reached & if holds != 0 { if_true } else { if_false })
            .collect()
    }

    /// Works out which rows reach each block up to `last`.
    fn extend_reach(&mut self, last: BlockId) {
        for (block, _) in self.program.blocks().take(last.index() + 1).skip(self.reach.len()) {
            let mut reached = vec![u64::from(block == BlockId::ENTRY); self.rows];
            for from in self.program.predecessors(block) {
                izip!(&mut reached, self.edge(from, block))
                    .for_each(|(reached, edge)| *reached |= edge);
            }
            self.reach.push(reached);
        }
    }
}

fn integer_operation(site: Site, ty: Type, operands: &[&Column]) -> Column {
    let [a, b, c] = [0, 1, 2].map(|position| &operands[position % operands.len()].bits);
    let mut result = Column::new(ty, vec![0; a.len()]);
    for (&a, &b, &c, bits, mark) in izip!(a, b, c, &mut result.bits, &mut result.marks) {
        let computed = integer::apply(site.op, site.flags, site.from, site.to, [a, b, c]);
        (*bits, *mark) = computed.map_or((0, POISON), |bits| (bits, 0));
    }
    operands.iter().for_each(|operand| result.inherit_poison(operand));
    result
}
