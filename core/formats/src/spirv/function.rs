//! Reads the body of a kernel.

use canonball_ir::{Classes, Flags, IntOp, Lane, Literal, MAX_LANES, MathOp, Op, Type};
use foldhash::HashMap;
use rspirv::{
    dr::{self, Instruction, Operand::*},
    spirv::{Op as Opcode, Word},
};

use super::{Module, module::Modes, opcodes};
use crate::{
    Unreadable,
    draft::{Block, Draft, Exit, Operand, Statement},
};

pub(super) fn read(
    module: &Module,
    function: &dr::Function,
    modes: Modes,
) -> Result<Draft<Word>, Unreadable> {
    let (out, params) =
        (function.parameters.split_first()).ok_or_else(|| Unreadable::new("no result pointer"))?;
    let mut reader = Reader { module, modes, out: out.result_id, locals: HashMap::default() };
    for instruction in function.all_inst_iter() {
        let local = match module.declared_constant(instruction) {
            Some(literal) => Some(Operand::Const(literal)),
            None => reader.result(instruction).ok().map(|(id, ty)| Operand::Named(id, ty)),
        };
        reader.locals.extend(instruction.result_id.zip(local));
    }
    let param = |param| reader.result(param).map(|(id, ty)| (id, ty, Classes::empty()));
    Ok(Draft {
        environment: modes.environment,
        params: params.iter().map(param).collect::<Result<_, _>>()?,
        blocks: function
            .blocks
            .iter()
            .map(|block| reader.block(block))
            .collect::<Result<_, _>>()?,
        result: None,
        result_never: Classes::empty(),
    })
}

struct Reader<'m> {
    module: &'m Module,
    modes: Modes,
    out: Option<Word>,
    locals: HashMap<Word, Operand<Word>>,
}

fn refuse(instruction: &Instruction) -> Unreadable {
    Unreadable::new(format!("Op{}", instruction.class.opname))
}

impl Reader<'_> {
    fn result(&self, instruction: &Instruction) -> Result<(Word, Type), Unreadable> {
        let ty = instruction.result_type.and_then(|ty| self.module.types.get(&ty).copied());
        instruction.result_id.zip(ty).ok_or_else(|| refuse(instruction))
    }

    fn value(&self, id: Word) -> Result<Operand<Word>, Unreadable> {
        let constant = || self.module.constants.get(&id).cloned().map(Operand::Const);
        (self.locals.get(&id).cloned().or_else(constant))
            .ok_or_else(|| Unreadable::new("an operand that is no number"))
    }

    /// The operands that are ids, leaving out literals.
    fn values<'o>(
        &self,
        operands: impl IntoIterator<Item = &'o dr::Operand>,
    ) -> Result<Vec<Operand<Word>>, Unreadable> {
        operands.into_iter().filter_map(dr::Operand::id_ref_any).map(|id| self.value(id)).collect()
    }

    fn block(&self, source: &dr::Block) -> Result<Block<Word>, Unreadable> {
        let mut block = Block::new(source.label_id().unwrap_or_default());
        for instruction in &source.instructions {
            match (instruction.class.opcode, &instruction.operands[..]) {
                (Opcode::Line | Opcode::NoLine | Opcode::SelectionMerge | Opcode::Undef, _) => {}
                (Opcode::Store, [IdRef(pointer), IdRef(value), ..])
                    if Some(*pointer) == self.out =>
                {
                    block.stored = Some(self.value(*value)?);
                }
                (Opcode::Return, _) => block.exit = Exit::ReturnVoid,
                (Opcode::Unreachable, _) => block.exit = Exit::Unreachable,
                (Opcode::Branch, [IdRef(target)]) => block.exit = Exit::Jump(*target),
                (Opcode::BranchConditional, [IdRef(condition), IdRef(then), IdRef(other), ..]) => {
                    block.exit = Exit::Branch(self.value(*condition)?, *then, *other);
                }
                _ => block.statements.push(self.statement(instruction)?),
            }
        }
        Ok(block)
    }

    fn statement(&self, instruction: &Instruction) -> Result<Statement<Word>, Unreadable> {
        let (id, ty) = self.result(instruction)?;
        let opcode = instruction.class.opcode;
        let mut from = Vec::new();
        let mut operands = match (opcode, &instruction.operands[..]) {
            (Opcode::Phi, pairs) => {
                from.extend(pairs.chunks_exact(2).filter_map(|p| p[1].id_ref_any()));
                self.values(pairs.iter().step_by(2))?
            }
            (Opcode::ExtInst, [_, operands @ ..]) => self.values(operands)?,
            (_, operands) => self.values(operands).map_err(|_| refuse(instruction))?,
        };
        let first = operands.first().ok_or_else(|| refuse(instruction))?.ty();
        let lane = |index: u32| u8::try_from(index).unwrap_or(u8::MAX);

        let op = match (opcode, &instruction.operands[..]) {
            (Opcode::Phi, _) => Op::Phi,
            (Opcode::ExtInst, [IdRef(set), LiteralExtInstInteger(number), ..])
                if self.module.opencl_sets.contains(set) =>
            {
                opcodes::opencl(*number)
                    .map_err(|name| Unreadable::new(format!("OpenCL.std {name}")))?
            }
            (Opcode::Not | Opcode::LogicalNot, _) => {
                operands.push(Operand::Const(Literal::splat(ty, ty.scalar.mask())));
                Op::Int(IntOp::Xor)
            }
            (Opcode::SignBitSet, _) => {
                let test;
                (test, operands) = operands.swap_remove(0).sign_test();
                test
            }
            (Opcode::CompositeExtract, [_, LiteralBit32(index)]) => Op::ExtractLane(lane(*index)),
            (Opcode::CompositeInsert, [_, _, LiteralBit32(index)]) => {
                operands.reverse();
                Op::InsertLane(lane(*index))
            }
            (Opcode::CompositeConstruct, _) if operands.len() == ty.lane_count() => {
                let mut vector = Operand::Const(Literal::filled(ty, Lane::Undef));
                for (index, scalar) in operands.drain(1..).enumerate() {
                    vector =
                        Operand::Nested(Op::InsertLane(index as u8 + 1), ty, vec![vector, scalar]);
                }
                operands.insert(0, vector);
                Op::InsertLane(0)
            }
            (Opcode::VectorShuffle, [_, _, picks @ ..]) if picks.len() == ty.lane_count() => {
                let mut mask = [None; MAX_LANES];
                for (slot, pick) in mask.iter_mut().zip(picks) {
                    if let LiteralBit32(index @ 0..=0xffff_fffe) = pick {
                        *slot = Some(lane(*index));
                    }
                }
                Op::Shuffle(mask)
            }
            _ => opcodes::core(opcode, first, ty).ok_or_else(|| refuse(instruction))?,
        };

        let mut flags = self.module.flags(id)?;
        // The OpenCL environment bans contraction only through ContractionOff.
        if self.modes.contraction
            && matches!(op, Op::Math(MathOp::FAdd | MathOp::FSub | MathOp::FMul))
        {
            flags |= Flags::CONTRACT;
        }
        Ok(Statement { name: id, ty, op, flags, operands, from })
    }
}
