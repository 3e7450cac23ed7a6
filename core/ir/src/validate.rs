//! The checks behind [`Builder::finish`](crate::Builder::finish). Everything downstream indexes and
//! matches without checking again.

use smallvec::SmallVec;

use crate::{BlockId, Def, Flags, MAX_LANES, Op, Program, Terminator, Type, ValueId};

pub const MAX_VALUES: usize = 16_384;
pub const MAX_BLOCKS: usize = 1024;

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
    #[error("a nofpclass or range that does not fit its type")]
    BadPromise,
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
    let dominators = Dominators::of(program)?;
    let reaches = |value: ValueId, user: BlockId| {
        let block = program.inst(value).map_or(BlockId::ENTRY, |inst| inst.block);
        require(dominators.common(block, user) == block, Invalid::NotDominated)
    };

    check_type(program.result)?;
    require(program.result_promise.fits(program.result), Invalid::BadPromise)?;
    for (id, value) in program.values() {
        check_type(value.ty)?;
        let inst = match &value.def {
            Def::Param(promise) => {
                require(promise.fits(value.ty), Invalid::BadPromise)?;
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
        check_types(inst.op, inst.flags, &types, value.ty)?;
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

pub(crate) fn check_types(
    op: Op,
    flags: Flags,
    args: &[Type],
    result: Type,
) -> Result<(), Invalid> {
    if !op.accepts(args, result) {
        let operands = args.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
        return Err(Invalid::IllTyped { op: op.name(), operands, result });
    }
    require(op.can_carry(flags, args[0], result), Invalid::BadFlags(op.name()))
}

fn require(holds: bool, otherwise: Invalid) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn check_type(ty: Type) -> Result<(), Invalid> {
    let known = (1..=64).contains(&ty.scalar.width()) && (1..=MAX_LANES).contains(&ty.lane_count());
    require(known, Invalid::UnknownType(ty))
}

/// For each block, the nearest other one that every path to it passes through.
struct Dominators(Vec<BlockId>);

impl Dominators {
    fn of(program: &Program) -> Result<Self, Invalid> {
        let mut dominators = Self(Vec::with_capacity(program.terminators.len()));
        for (block, _) in program.blocks() {
            require(program.predecessors(block).all(|from| from < block), Invalid::BadControlFlow)?;
            let nearest = program.predecessors(block).reduce(|a, b| dominators.common(a, b));
            require(nearest.is_some() || block == BlockId::ENTRY, Invalid::BadControlFlow)?;
            dominators.0.push(nearest.unwrap_or(BlockId::ENTRY));
        }
        Ok(dominators)
    }

    /// The last block that every path to `a` and every path to `b` pass through.
    fn common(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b && a.min(b) != BlockId::ENTRY {
            (a, b) = (a.min(b), self.0[a.max(b).index()]);
        }
        a.min(b)
    }
}
