//! A program: one function without loops or memory, from arguments to one result.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{
    Classes, Controls, Environment, Flags, Float, FunctionText, Interface, Literal, MathOp, Op,
    Rounding, Type,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ValueId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlockId(pub(crate) u32);

impl ValueId {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl BlockId {
    pub const ENTRY: Self = Self(0);

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Value {
    pub ty: Type,
    pub def: Def,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Def {
    Param(Promise),
    Const(Literal),
    Inst(Inst),
}

impl Value {
    pub const fn is_constant(&self) -> bool {
        matches!(self.def, Def::Const(_))
    }
}

/// What is claimed of an argument or a result. A value that breaks the claim is poison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Promise {
    /// `nofpclass`
    pub never: Classes,
    /// `range`: the first integer, and the one after the last. It may wrap around.
    pub range: Option<[u64; 2]>,
    /// `noundef`: poison makes the behaviour undefined.
    pub defined: bool,
}

impl Promise {
    pub const NONE: Self = Self::never(Classes::empty());

    pub const fn never(never: Classes) -> Self {
        Self { never, range: None, defined: false }
    }

    /// Whether some bits break it.
    pub const fn restricts(self) -> bool {
        !self.never.is_empty() || self.range.is_some()
    }

    pub fn fits(self, ty: Type) -> bool {
        let is_range = |[first, end]: [u64; 2]| first != end && first.max(end) <= ty.scalar.mask();
        (self.never.is_empty() || ty.is_float())
            && self.range.is_none_or(|range| !ty.is_float() && is_range(range))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Inst {
    pub op: Op,
    pub flags: Flags,
    pub args: SmallVec<[ValueId; 4]>,
    pub block: BlockId,
}

impl Inst {
    /// The operation's name and its flags, such as `fadd nnan nsz`.
    pub fn mnemonic(&self, separator: &str) -> String {
        self.flags.words().fold(self.op.name().to_owned(), |text, flag| text + separator + &flag)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Terminator {
    Return(ValueId),
    Jump(BlockId),
    Branch { condition: ValueId, then: BlockId, otherwise: BlockId },
    Unreachable,
}

impl Terminator {
    pub fn successors(self) -> impl Iterator<Item = BlockId> {
        let targets = match self {
            Self::Jump(target) => [Some(target), None],
            Self::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Self::Return(_) | Self::Unreachable => [None, None],
        };
        targets.into_iter().flatten()
    }

    pub const fn operand(self) -> Option<ValueId> {
        match self {
            Self::Return(value) | Self::Branch { condition: value, .. } => Some(value),
            Self::Jump(_) | Self::Unreachable => None,
        }
    }

    pub(crate) fn map_operand(mut self, map: impl FnOnce(ValueId) -> ValueId) -> Self {
        if let Self::Return(value) | Self::Branch { condition: value, .. } = &mut self {
            *value = map(*value);
        }
        self
    }
}

/// Only a [`Builder`](crate::Builder) makes one, so it is valid and in normal form: arguments come
/// first, operands point backwards and edges forwards, each constant appears once, just before its
/// first use, and no instruction is dead unless it can trap. Two spellings of one program therefore compare equal.
///
/// The serde form exists for LibAFL and is not stable. Programs are stored and sent as LLVM IR.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Program {
    pub(crate) environment: Environment,
    pub(crate) values: Vec<Value>,
    pub(crate) terminators: Vec<Terminator>,
    pub(crate) predecessors: Vec<SmallVec<[BlockId; 2]>>,
    pub(crate) result: Type,
    pub(crate) result_promise: Promise,
    /// `None` if the function simply takes the arguments and gives the result.
    pub(crate) interface: Option<Box<Interface>>,
    /// What is written for it, if that is not its own instructions.
    pub(crate) text: Option<Box<FunctionText>>,
}

impl Program {
    pub const fn environment(&self) -> Environment {
        self.environment
    }

    pub fn with_environment(&self, environment: Environment) -> Self {
        Self { environment, ..self.clone() }
    }

    pub fn interface(&self) -> Option<&Interface> {
        self.interface.as_deref()
    }

    pub fn with_interface(self, interface: Option<Interface>) -> Self {
        Self { interface: interface.map(Box::new), ..self }
    }

    pub fn text(&self) -> Option<&FunctionText> {
        self.text.as_deref()
    }

    pub fn with_text(self, text: Option<FunctionText>) -> Self {
        Self { text: text.map(Box::new), ..self }
    }

    /// Whether the two are equal but for what they remember of their functions.
    pub fn computes_as(&self, other: &Self) -> bool {
        (self.environment, self.result, self.result_promise)
            == (other.environment, other.result, other.result_promise)
            && (&self.values, &self.terminators) == (&other.values, &other.terminators)
    }

    /// Whether it is written with a loop, of which its instructions are the trips.
    pub fn has_loop(&self) -> bool {
        self.text().is_some_and(FunctionText::has_loop)
    }

    /// Whether some inputs need more of a loop or of a buffer than the program has.
    pub fn has_limits(&self) -> bool {
        self.insts().any(|(_, inst)| inst.op == Op::Within)
    }

    /// The one rounding mode in which all its operations are right, if there is one. LLVM's count on the
    /// default unless they are constrained, and those whose mode is dynamic take the `usual` one.
    pub fn assumed_rounding(&self, usual: Rounding) -> Option<Rounding> {
        let rounds = |inst: &&Inst| {
            (inst.op.row().rounds
                || matches!(inst.op, Op::Math(MathOp::Rint | MathOp::NearbyInt | MathOp::FRem)))
                && !inst.flags.intersects(Flags::SETMODE | Flags::TARGET | Flags::OPENCL)
        };
        let mut modes = self.insts().map(|(_, inst)| inst).filter(rounds).map(|inst| {
            match inst.flags.contains(Flags::CONSTRAINED) {
                true => inst.flags.rounding().unwrap_or(usual),
                false => Rounding::Nearest,
            }
        });
        let first = modes.next().unwrap_or(usual);
        modes.all(|mode| mode == first).then_some(first)
    }

    /// A shader's function that no entry point reaches gets one. Its decorations count only under one
    /// that has default flags.
    pub fn linked(&self) -> Self {
        let mut environment = self.environment;
        if std::mem::take(&mut environment.is_unlinked) && self.carries(Flags::EXPLICIT) {
            let controls = Controls { default_flags: Some(Flags::empty()), ..Controls::NONE };
            environment = environment.map_controls(|_| controls);
        }
        self.with_environment(environment)
    }

    pub fn without_result_promise(self) -> Self {
        Self { result_promise: Promise::NONE, ..self }
    }

    /// As an executor runs it: in the source's denormal mode, even where a stage dropped that.
    pub fn in_mode_of(&self, source: &Self) -> Self {
        self.with_environment(self.environment.with_denormals_of(source.environment))
    }

    pub const fn result_type(&self) -> Type {
        self.result
    }

    pub const fn result_promise(&self) -> Promise {
        self.result_promise
    }

    pub fn value(&self, id: ValueId) -> &Value {
        &self.values[id.index()]
    }

    pub fn type_of(&self, id: ValueId) -> Type {
        self.value(id).ty
    }

    pub fn inst(&self, id: ValueId) -> Option<&Inst> {
        match &self.value(id).def {
            Def::Inst(inst) => Some(inst),
            Def::Param(_) | Def::Const(_) => None,
        }
    }

    /// Whether it is a constant with an undef or a poison lane.
    pub fn is_unset(&self, id: ValueId) -> bool {
        matches!(&self.value(id).def, Def::Const(literal) if !literal.is_defined())
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = (ValueId, &Value)> {
        self.values.iter().enumerate().map(|(index, value)| (ValueId(index as u32), value))
    }

    /// The arguments. Argument `n` is value `n`.
    pub fn params(&self) -> &[Value] {
        let count = self.values.partition_point(|value| matches!(value.def, Def::Param(_)));
        &self.values[..count]
    }

    pub fn param_types(&self) -> impl Iterator<Item = Type> {
        self.params().iter().map(|param| param.ty)
    }

    /// The type of the result, and then those of the arguments.
    pub fn signature(&self) -> impl Iterator<Item = Type> {
        [self.result].into_iter().chain(self.param_types())
    }

    pub fn constants(&self) -> impl Iterator<Item = (ValueId, &Literal)> {
        self.values().filter_map(|(id, value)| match &value.def {
            Def::Const(literal) => Some((id, literal)),
            Def::Param(_) | Def::Inst(_) => None,
        })
    }

    pub fn insts(&self) -> impl Iterator<Item = (ValueId, &Inst)> {
        self.values().filter_map(|(id, _)| Some((id, self.inst(id)?)))
    }

    /// Whether any instruction carries one of the `flags`.
    pub fn carries(&self, flags: Flags) -> bool {
        self.insts().any(|(_, inst)| inst.flags.intersects(flags))
    }

    /// Whether some instruction has only constants for operands.
    pub fn has_a_constant_operation(&self) -> bool {
        self.insts().any(|(_, inst)| inst.args.iter().all(|&arg| self.value(arg).is_constant()))
    }

    /// The size that reports give: terminators are not counted.
    pub fn instruction_count(&self) -> usize {
        self.insts().count()
    }

    pub fn blocks(&self) -> impl ExactSizeIterator<Item = (BlockId, Terminator)> {
        self.terminators.iter().enumerate().map(|(index, &end)| (BlockId(index as u32), end))
    }

    pub const fn last_block(&self) -> BlockId {
        BlockId(self.terminators.len() as u32 - 1)
    }

    pub fn terminator(&self, block: BlockId) -> Terminator {
        self.terminators[block.index()]
    }

    /// In the order of a phi's operands.
    pub fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.predecessors[block.index()].iter().copied()
    }

    /// Each phi that `block` leads to, with its operand for that edge.
    pub fn phi_operands_from(&self, block: BlockId) -> impl Iterator<Item = (ValueId, ValueId)> {
        self.insts().filter(|(_, inst)| inst.op == Op::Phi).filter_map(move |(id, phi)| {
            Some((id, phi.args[self.predecessors(phi.block).position(|from| from == block)?]))
        })
    }

    /// The float formats that occur in the program.
    pub fn formats(&self) -> impl Iterator<Item = Float> {
        let used = |float| self.values.iter().any(|value| value.ty.format() == Some(float));
        Float::ALL.into_iter().filter(move |&float| used(float))
    }

    /// Whether subnormals are flushed in any format that occurs.
    pub fn flushes(&self) -> bool {
        self.formats().any(|float| self.environment().of(float).flushes())
    }

    pub fn is_used(&self, id: ValueId) -> bool {
        self.insts().any(|(_, inst)| inst.args.contains(&id))
            || self.terminators.iter().any(|end| end.operand() == Some(id))
    }
}
