//! A function as a reader finds it, with names for values and blocks in any order, and the step
//! from there to a [`Program`]. Both readers end here.

use std::{fmt, hash::Hash};

use canonball_ir::{
    BlockId, Builder, Classes, Def, Environment, Flags, IntPredicate, Invalid, Literal, MAX_BLOCKS,
    Op, Program, Terminator, Type, Value, ValueId,
};
use foldhash::HashMap;
use smallvec::SmallVec;

/// Why a function was not lifted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    /// What was met, without particulars, so that equal causes can be counted together.
    pub construct: String,
    pub line: Option<usize>,
}

impl Unreadable {
    pub(crate) fn new(construct: impl Into<String>) -> Self {
        Self { construct: construct.into(), line: None }
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot read {}", self.construct)?;
        self.line.map_or(Ok(()), |line| write!(f, " on line {line}"))
    }
}

impl std::error::Error for Unreadable {}

impl From<Invalid> for Unreadable {
    fn from(invalid: Invalid) -> Self {
        Self::new(invalid.to_string())
    }
}

#[derive(Clone)]
pub(crate) enum Operand<N> {
    Named(N, Type),
    Const(Literal),
    /// An instruction without a name, where one in the file takes several here.
    Nested(Op, Type, Vec<Self>),
}

impl<N> Operand<N> {
    pub(crate) const fn ty(&self) -> Type {
        match self {
            Self::Named(_, ty) | Self::Const(Literal { ty, .. }) | Self::Nested(_, ty, _) => *ty,
        }
    }

    /// The operation and operands that test the sign bit of this float.
    pub(crate) fn sign_test(self) -> (Op, Vec<Self>) {
        let int = self.ty().as_int();
        (
            Op::ICmp(IntPredicate::Slt),
            vec![Self::Nested(Op::Bitcast, int, vec![self]), Self::Const(Literal::splat(int, 0))],
        )
    }
}

pub(crate) struct Statement<N> {
    pub(crate) name: N,
    pub(crate) ty: Type,
    pub(crate) op: Op,
    pub(crate) flags: Flags,
    pub(crate) operands: Vec<Operand<N>>,
    /// For a phi, the block that each operand comes from.
    pub(crate) from: Vec<N>,
}

pub(crate) enum Exit<N> {
    Return(Operand<N>),
    ReturnVoid,
    Jump(N),
    Branch(Operand<N>, N, N),
    Unreachable,
}

pub(crate) struct Block<N> {
    pub(crate) label: N,
    pub(crate) statements: Vec<Statement<N>>,
    /// The last value that the block stores through a kernel's result pointer.
    pub(crate) stored: Option<Operand<N>>,
    pub(crate) exit: Exit<N>,
}

impl<N: Copy> Block<N> {
    pub(crate) const fn new(label: N) -> Self {
        Self { label, statements: Vec::new(), stored: None, exit: Exit::Unreachable }
    }

    fn targets(&self) -> SmallVec<[N; 2]> {
        match self.exit {
            Exit::Jump(target) => [target].into_iter().collect(),
            Exit::Branch(_, then, otherwise) => [then, otherwise].into(),
            Exit::Return(_) | Exit::ReturnVoid | Exit::Unreachable => SmallVec::new(),
        }
    }
}

pub(crate) struct Draft<N> {
    pub(crate) environment: Environment,
    pub(crate) params: Vec<(N, Type, Classes)>,
    pub(crate) blocks: Vec<Block<N>>,
    /// `None` for a kernel, whose result has the type of what it stores.
    pub(crate) result: Option<Type>,
    pub(crate) result_never: Classes,
}

impl<N: Copy + Eq + Hash> Draft<N> {
    pub(crate) fn lift(self) -> Result<Program, Unreadable> {
        let blocks = self.forward_order()?;
        let mut lifter =
            Lifter { builder: Builder::new(self.environment), values: HashMap::default() };
        lifter.builder.set_result_never(self.result_never);
        for &(name, ty, never) in &self.params {
            let param = lifter.builder.push(Value { ty, def: Def::Param { never } });
            lifter.values.insert(name, param);
        }

        let mut ids = HashMap::default();
        for (position, block) in blocks.iter().enumerate() {
            let id = if position == 0 { BlockId::ENTRY } else { lifter.builder.start_block() };
            ids.insert(block.label, id);
            let predecessors = blocks.iter().filter(|from| from.targets().contains(&block.label));
            for statement in &block.statements {
                lifter.statement(statement, predecessors.clone().map(|from| from.label))?;
            }
        }

        let mut result = self.result;
        for block in &blocks {
            let terminator = match &block.exit {
                Exit::Return(value) => Terminator::Return(lifter.operand(value)?),
                Exit::ReturnVoid => {
                    let stored = final_store(block, &blocks)?;
                    result = Some(stored.ty());
                    Terminator::Return(lifter.operand(stored)?)
                }
                Exit::Jump(target) => Terminator::Jump(ids[target]),
                Exit::Branch(condition, then, otherwise) => Terminator::Branch {
                    condition: lifter.operand(condition)?,
                    then: ids[then],
                    otherwise: ids[otherwise],
                },
                Exit::Unreachable => Terminator::Unreachable,
            };
            lifter.builder.terminate(ids[&block.label], terminator);
        }
        let result = result.ok_or_else(|| Unreadable::new("a kernel that never returns"))?;
        Ok(lifter.builder.finish(result)?)
    }

    /// The reachable blocks with every edge pointing forwards, and otherwise in the file's order.
    fn forward_order(&self) -> Result<Vec<&Block<N>>, Unreadable> {
        if self.blocks.len() > MAX_BLOCKS {
            return Err(Invalid::TooLarge.into());
        }
        let entry = self.blocks.first().ok_or_else(|| Unreadable::new("an empty function"))?;
        let mut reachable = vec![entry.label];
        let mut visited = 0;
        while let Some(&label) = reachable.get(visited) {
            let mut named = self.blocks.iter().filter(|block| block.label == label);
            let (Some(block), None) = (named.next(), named.next()) else {
                return Err(Unreadable::new("a label that names no block, or two"));
            };
            for target in block.targets() {
                if !reachable.contains(&target) {
                    reachable.push(target);
                }
            }
            visited += 1;
        }

        let mut waiting: Vec<_> =
            self.blocks.iter().filter(|block| reachable.contains(&block.label)).collect();
        let mut order = Vec::with_capacity(waiting.len());
        while !waiting.is_empty() {
            let is_target = |label| waiting.iter().any(|from| from.targets().contains(label));
            let ready = waiting.iter().position(|block| !is_target(&block.label));
            order.push(waiting.remove(ready.ok_or_else(|| Unreadable::new("a loop"))?));
        }
        Ok(order)
    }
}

/// What is in memory when `block` returns, if that needs no phi to say.
fn final_store<'d, N>(
    block: &'d Block<N>,
    blocks: &[&'d Block<N>],
) -> Result<&'d Operand<N>, Unreadable> {
    let only_the_entry_stores = blocks[1..].iter().all(|other| other.stored.is_none());
    (block.stored.as_ref())
        .or(blocks[0].stored.as_ref().filter(|_| only_the_entry_stores))
        .ok_or_else(|| Unreadable::new("a kernel that does not store its result where it returns"))
}

struct Lifter<N> {
    builder: Builder,
    values: HashMap<N, ValueId>,
}

impl<N: Copy + Eq + Hash> Lifter<N> {
    fn operand(&mut self, operand: &Operand<N>) -> Result<ValueId, Unreadable> {
        match operand {
            Operand::Const(literal) => Ok(self.builder.constant(literal.clone())),
            Operand::Nested(op, ty, operands) => {
                let args = operands
                    .iter()
                    .map(|operand| self.operand(operand))
                    .collect::<Result<Vec<_>, _>>()?;
                Ok(self.builder.inst(*op, *ty, &args))
            }
            Operand::Named(name, ty) => (self.values.get(name).copied())
                .filter(|&value| self.builder.type_of(value) == *ty)
                .ok_or_else(|| Unreadable::new("a value that is undefined or has another type")),
        }
    }

    fn statement(
        &mut self,
        statement: &Statement<N>,
        predecessors: impl Iterator<Item = N>,
    ) -> Result<(), Unreadable> {
        let Statement { name, ty, op, flags, operands, from } = statement;
        let args: Result<SmallVec<[ValueId; 4]>, _> = if *op == Op::Phi {
            let incoming = |label| from.iter().position(|&block| block == label);
            predecessors
                .map(|label| self.operand(&operands[incoming(label).ok_or(Invalid::BadPhi)?]))
                .collect()
        } else {
            operands.iter().map(|operand| self.operand(operand)).collect()
        };
        let value = self.builder.flagged(*op, *flags, *ty, &args?);
        self.values.insert(*name, value);
        Ok(())
    }
}
