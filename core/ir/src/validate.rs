//! The checks behind [`Builder::finish`](crate::Builder::finish). Everything downstream indexes and
//! matches without checking again.

use smallvec::SmallVec;

use crate::{BlockId, Def, MAX_LANES, Op, Program, Terminator, Type, ValueId};

pub const MAX_VALUES: usize = 4096;
pub const MAX_BLOCKS: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Invalid {
    #[error("more than {MAX_VALUES} values or {MAX_BLOCKS} blocks")]
    TooLarge,
    #[error("the type {0}")]
    UnknownType(Type),
    #[error("a constant that does not fit {0}")]
    BadConstant(Type),
    #[error("{op} does not take ({operands}) to {result}")]
    IllTyped { op: &'static str, operands: String, result: Type },
    #[error("{0} cannot carry these flags")]
    BadFlags(&'static str),
    #[error("nofpclass on something that is no float")]
    BadClasses,
    #[error("a loop or an unreachable block")]
    BadControlFlow,
    #[error("a phi whose operands do not match its block's predecessors")]
    BadPhi,
    #[error("a terminator whose operand has the wrong type")]
    BadTerminator,
    #[error("a value that is used where it may not have been defined")]
    NotDominated,
}

pub(crate) fn check(program: &Program) -> Result<(), Invalid> {
    if program.values.len() > MAX_VALUES || program.terminators.len() > MAX_BLOCKS {
        return Err(Invalid::TooLarge);
    }
    let dominators = dominators(program)?;
    let reaches = |value: ValueId, user: BlockId| {
        let block = program.inst(value).map_or(BlockId::ENTRY, |inst| inst.block);
        require(dominators[user.index()] >> block.index() & 1 == 1, Invalid::NotDominated)
    };

    check_type(program.result)?;
    require(program.result_never.is_empty() || program.result.is_float(), Invalid::BadClasses)?;
    for (id, value) in program.values() {
        check_type(value.ty)?;
        let inst = match &value.def {
            Def::Param { never } => {
                require(never.is_empty() || value.ty.is_float(), Invalid::BadClasses)?;
                continue;
            }
            Def::Const(literal) => {
                let fits = literal.ty == value.ty && literal.fits_its_type();
                require(fits, Invalid::BadConstant(value.ty))?;
                continue;
            }
            Def::Inst(inst) => inst,
        };
        require(inst.args.iter().all(|&arg| arg < id), Invalid::NotDominated)?;
        let types: SmallVec<[Type; 4]> = inst.args.iter().map(|&a| program.type_of(a)).collect();
        if !inst.op.accepts(&types, value.ty) {
            let operands = types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
            return Err(Invalid::IllTyped { op: inst.op.name(), operands, result: value.ty });
        }
        let allowed = inst.op.allowed_flags(value.ty);
        require(allowed.contains(inst.flags), Invalid::BadFlags(inst.op.name()))?;
        if inst.op == Op::Phi {
            let from: SmallVec<[BlockId; 4]> = program.predecessors(inst.block).collect();
            require(from.len() == inst.args.len(), Invalid::BadPhi)?;
            inst.args.iter().zip(from).try_for_each(|(&arg, from)| reaches(arg, from))?;
        } else {
            inst.args.iter().try_for_each(|&arg| reaches(arg, inst.block))?;
        }
    }
    for (block, terminator) in program.blocks() {
        let Some(operand) = terminator.operand() else { continue };
        let returns = matches!(terminator, Terminator::Return(_));
        let wanted = if returns { program.result } else { Type::BOOL };
        require(program.type_of(operand) == wanted, Invalid::BadTerminator)?;
        reaches(operand, block)?;
    }
    Ok(())
}

fn require(holds: bool, otherwise: Invalid) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn check_type(ty: Type) -> Result<(), Invalid> {
    let known = (1..=64).contains(&ty.scalar.width()) && (1..=MAX_LANES).contains(&ty.lane_count());
    require(known, Invalid::UnknownType(ty))
}

/// For each block, the set of blocks that every path to it passes through.
fn dominators(program: &Program) -> Result<Vec<u128>, Invalid> {
    let mut above = vec![None; program.terminators.len()];
    above[0] = Some(0);
    let mut dominators = Vec::with_capacity(above.len());
    for (block, terminator) in program.blocks() {
        let own: u128 = above[block.index()].ok_or(Invalid::BadControlFlow)? | 1 << block.index();
        for target in terminator.successors() {
            require(target > block, Invalid::BadControlFlow)?;
            let entry = &mut above[target.index()];
            *entry = Some(entry.map_or(own, |others| others & own));
        }
        dominators.push(own);
    }
    Ok(dominators)
}
