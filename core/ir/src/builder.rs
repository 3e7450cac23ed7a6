//! The one way to make a program, afresh or by rewriting another.

use smallvec::SmallVec;

use crate::{
    BlockId, Def, Environment, Flags, Inst, Invalid, Literal, MAX_BLOCKS, MAX_VALUES, Op, Program,
    Promise, Terminator, Type, Value, ValueId, normalize::normalize, validate,
};

/// Takes values in any order that defines them before use, and checks nothing until `finish`.
#[derive(Clone, Debug)]
pub struct Builder {
    environment: Environment,
    values: Vec<Value>,
    terminators: Vec<Terminator>,
    block: BlockId,
    result_promise: Promise,
}

impl Builder {
    pub fn new(environment: Environment) -> Self {
        Self {
            environment,
            values: Vec::with_capacity(16),
            terminators: vec![Terminator::Unreachable],
            block: BlockId::ENTRY,
            result_promise: Promise::NONE,
        }
    }

    pub fn type_of(&self, id: ValueId) -> Type {
        self.values[id.index()].ty
    }

    pub const fn environment(&self) -> Environment {
        self.environment
    }

    pub fn value(&self, id: ValueId) -> &Value {
        &self.values[id.index()]
    }

    pub const fn is_full(&self) -> bool {
        self.values.len() > MAX_VALUES || self.terminators.len() > MAX_BLOCKS
    }

    pub fn push(&mut self, value: Value) -> ValueId {
        self.values.push(value);
        ValueId(self.values.len() as u32 - 1)
    }

    pub fn param(&mut self, ty: Type) -> ValueId {
        self.push(Value { ty, def: Def::Param(Promise::NONE) })
    }

    pub fn constant(&mut self, literal: Literal) -> ValueId {
        self.push(Value { ty: literal.ty, def: Def::Const(literal) })
    }

    pub fn splat(&mut self, ty: Type, bits: u64) -> ValueId {
        self.constant(Literal::splat(ty, bits))
    }

    pub fn inst(&mut self, op: Op, ty: Type, args: &[ValueId]) -> ValueId {
        self.flagged(op, Flags::empty(), ty, args)
    }

    pub fn flagged(&mut self, op: Op, flags: Flags, ty: Type, args: &[ValueId]) -> ValueId {
        let inst = Inst { op, flags, args: SmallVec::from_slice(args), block: self.block };
        self.push(Value { ty, def: Def::Inst(inst) })
    }

    /// Like [`flagged`](Self::flagged), for a reader that must say where a mistake is.
    pub fn checked(
        &mut self,
        op: Op,
        flags: Flags,
        ty: Type,
        args: &[ValueId],
    ) -> Result<ValueId, Invalid> {
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.type_of(arg)).collect();
        validate::check_types(op, flags, &types, ty)?;
        Ok(self.flagged(op, flags, ty, args))
    }

    /// Copies a program of one block, with `args` for its arguments, and gives its result.
    pub fn inline(&mut self, callee: &Program, args: &[ValueId]) -> ValueId {
        let mut renamed = args.to_vec();
        for (_, value) in callee.values().skip(args.len()) {
            renamed.push(match &value.def {
                Def::Inst(inst) => {
                    let args: SmallVec<[_; 4]> =
                        inst.args.iter().map(|arg| renamed[arg.index()]).collect();
                    self.flagged(inst.op, inst.flags, value.ty, &args)
                }
                Def::Param(_) | Def::Const(_) => self.push(value.clone()),
            });
        }
        match callee.terminator(BlockId::ENTRY) {
            Terminator::Return(result) => renamed[result.index()],
            _ => self.splat(callee.result, 0),
        }
    }

    pub fn set_result_promise(&mut self, promise: Promise) {
        self.result_promise = promise;
    }

    /// Goes on in a block that was started before.
    pub fn resume(&mut self, block: BlockId) {
        self.block = block;
    }

    pub const fn current_block(&self) -> BlockId {
        self.block
    }

    /// Starts a block, which is unreachable until it is given a terminator.
    pub fn start_block(&mut self) -> BlockId {
        self.block = BlockId(self.terminators.len() as u32);
        self.terminators.push(Terminator::Unreachable);
        self.block
    }

    pub fn terminate(&mut self, block: BlockId, terminator: Terminator) {
        self.terminators[block.index()] = terminator;
    }

    /// Returns `value` from the current block, and finishes.
    pub fn returning(mut self, value: ValueId) -> Result<Program, Invalid> {
        self.terminate(self.block, Terminator::Return(value));
        let result = self.type_of(value);
        self.finish(result)
    }

    /// Validates the program and brings it into normal form.
    pub fn finish(self, result: Type) -> Result<Program, Invalid> {
        Ok(self.finish_renaming(result)?.0)
    }

    /// Also says what became of each value: `None` if it was dead.
    pub fn finish_renaming(self, result: Type) -> Result<(Program, Vec<Option<ValueId>>), Invalid> {
        let Self { environment, values, terminators, result_promise, .. } = self;
        let mut predecessors = vec![SmallVec::new(); terminators.len()];
        for (from, terminator) in (0..).map(BlockId).zip(&terminators) {
            for target in terminator.successors() {
                let known = &mut predecessors[target.index()];
                if known.last() != Some(&from) {
                    known.push(from);
                }
            }
        }
        let draft = Program {
            environment,
            values,
            terminators,
            predecessors,
            result,
            result_promise,
            interface: None,
            text: None,
        };
        validate::check(&draft)?;
        Ok(normalize(draft))
    }
}

impl Program {
    /// Copies the program through `replace`, which is handed each value with its operands already
    /// renamed and returns what stands for it. [`Builder::push`] keeps a value as it is. The copy has
    /// no interface and no text.
    pub fn rewrite(
        &self,
        mut replace: impl FnMut(&mut Builder, ValueId, Value) -> ValueId,
    ) -> Result<Self, Invalid> {
        let mut builder = Builder::new(self.environment);
        builder.terminators.clone_from(&self.terminators);
        let mut renamed: Vec<ValueId> = Vec::with_capacity(self.values.len());
        for (id, value) in self.values() {
            let mut value = value.clone();
            if let Def::Inst(inst) = &mut value.def {
                inst.args.iter_mut().for_each(|arg| *arg = renamed[arg.index()]);
                builder.block = inst.block;
            } else {
                // What replaces a constant must be visible from all of its uses.
                builder.block = BlockId::ENTRY;
            }
            renamed.push(replace(&mut builder, id, value));
        }
        let mut result_type = self.result;
        for (block, terminator) in self.blocks() {
            let terminator = terminator.map_operand(|value| renamed[value.index()]);
            if let Terminator::Return(value) = terminator {
                result_type = builder.type_of(value);
            }
            builder.terminate(block, terminator);
        }
        if self.result_promise.fits(result_type) {
            builder.result_promise = self.result_promise;
        }
        builder.finish(result_type)
    }

    /// With constants in place of its arguments.
    pub fn applied_to(&self, input: &[Literal]) -> Self {
        let copy = self.rewrite(|builder, id, value| match value.def {
            Def::Param(_) => builder.constant(input[id.index()].clone()),
            _ => builder.push(value),
        });
        copy.expect("an input has the types of the arguments")
    }

    pub fn without_unused_params(self) -> Self {
        let is_used = |(id, _)| self.is_used(id);
        if self.text.is_some() || self.values().take(self.params().len()).all(is_used) {
            return self;
        }
        let copy = self.rewrite(|builder, id, value| match value.def {
            Def::Param(_) if !self.is_used(id) => builder.splat(value.ty, 0),
            _ => builder.push(value),
        });
        copy.expect("dropping what nothing uses keeps a program valid")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Float, MathOp, SignOp};

    const FLOAT: Type = Type::float(Float::Single);

    #[test]
    fn spellings_of_one_program_compare_equal() {
        let mut plain = Builder::new(Environment::IEEE);
        let (x, one) = (plain.param(FLOAT), plain.splat(FLOAT, 0x3f80_0000));
        let result = plain.inst(Op::Math(MathOp::Fma), FLOAT, &[x, one, one]);

        let mut untidy = Builder::new(Environment::IEEE);
        let ones = [untidy.splat(FLOAT, 0x3f80_0000), untidy.splat(FLOAT, 0x3f80_0000)];
        let y = untidy.param(FLOAT);
        untidy.inst(Op::Sign(SignOp::FNeg), FLOAT, &[y]);
        let same = untidy.inst(Op::Math(MathOp::Fma), FLOAT, &[y, ones[1], ones[0]]);

        assert_eq!(plain.returning(result).unwrap(), untidy.returning(same).unwrap());
    }

    #[test]
    fn ill_typed_instructions_are_refused() {
        let mut builder = Builder::new(Environment::IEEE);
        let args = [builder.param(FLOAT), builder.param(Type::int(32))];
        let sum = builder.inst(Op::Math(MathOp::FAdd), FLOAT, &args);
        let error = builder.returning(sum).unwrap_err().to_string();
        assert_eq!(error, "fadd does not take (float, i32) to float");
    }

    #[test]
    fn a_value_from_one_arm_needs_a_phi() {
        let mut builder = Builder::new(Environment::IEEE);
        let (condition, x) = (builder.param(Type::BOOL), builder.param(FLOAT));
        let then = builder.start_block();
        let negated = builder.inst(Op::Sign(SignOp::FNeg), FLOAT, &[x]);
        let join = builder.start_block();
        builder.terminate(BlockId::ENTRY, Terminator::Branch { condition, then, otherwise: join });
        builder.terminate(then, Terminator::Jump(join));

        assert_eq!(builder.clone().returning(negated), Err(Invalid::NotDominated));
        let phi = builder.inst(Op::Phi, FLOAT, &[x, negated]);
        assert_eq!(builder.returning(phi).unwrap().instruction_count(), 2);
    }
}
