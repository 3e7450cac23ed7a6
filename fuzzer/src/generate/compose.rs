//! Grows expressions down from the result, so that nothing is dead.

use arbitrary::{Result, Unstructured};
use canonball_ir::{
    Builder, Def, Dialect, Float, IntOp, IntPredicate, MathOp, Op, Relations, Resize, Scalar,
    ToIntOp, Type, ValueId,
};
use strum::VariantArray;

use super::{
    SignIdiom, Swarm,
    swarm::{Recipe, integer_widths},
};

pub(crate) struct Composer<'a, 'u> {
    pub(crate) builder: &'a mut Builder,
    pub(crate) u: &'a mut Unstructured<'u>,
    pub(crate) swarm: &'a Swarm,
    /// The values that the current block may use.
    pub(crate) visible: Vec<ValueId>,
    /// The visible values that most new leaves should reuse.
    pub(crate) preferred: Vec<ValueId>,
    pub(crate) params: usize,
    pub(crate) may_branch: bool,
}

impl<'a, 'u> Composer<'a, 'u> {
    pub(crate) const fn new(
        builder: &'a mut Builder,
        u: &'a mut Unstructured<'u>,
        swarm: &'a Swarm,
    ) -> Self {
        Self {
            builder,
            u,
            swarm,
            visible: Vec::new(),
            preferred: Vec::new(),
            params: 0,
            may_branch: true,
        }
    }

    /// A value of type `ty`, made with about `size` new instructions.
    pub(crate) fn value(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        let Some(rest) = size.checked_sub(1) else { return self.leaf(ty) };
        match ty.scalar {
            Scalar::Float(_) => self.float(ty, rest),
            Scalar::BOOL => self.test(ty, rest),
            Scalar::Int(_) => self.integer(ty, rest),
        }
    }

    /// The same for an operation whose other operands are constants.
    pub(super) fn operand(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        let value = self.value(ty, size)?;
        match self.builder.value(value).def {
            Def::Const(_) if self.swarm.constant_percent < 100 => self.variable(ty),
            _ => Ok(value),
        }
    }

    pub(crate) fn percent(&mut self, percent: u8) -> Result<bool> {
        Ok(self.u.int_in_range(0..=99)? < percent)
    }

    /// Usually one that is already in use, so that operands can be shared.
    pub(super) fn float_type(&mut self, lanes: u8) -> Result<Type> {
        let fresh = Type::float(*self.u.choose(&self.swarm.floats)?).with_lanes(lanes);
        let mut in_use = self.visible.iter().rev().map(|&id| self.builder.type_of(id));
        let recent = in_use.find(|ty| ty.is_float() && ty.lanes == lanes);
        Ok(if self.percent(85)? { recent.unwrap_or(fresh) } else { fresh })
    }

    /// An integer type to convert from or to.
    pub(super) fn integer_type(&mut self, lanes: u8) -> Result<Type> {
        let width = self.u.choose(integer_widths(self.swarm.language.dialect()))?;
        Ok(Type::int(*width).with_lanes(lanes))
    }

    /// Shares `size` out among operands of the given `types`, and applies `op` to them.
    pub(super) fn apply(
        &mut self,
        op: Op,
        ty: Type,
        types: &[Type],
        mut size: usize,
    ) -> Result<ValueId> {
        let mut args = Vec::with_capacity(types.len());
        for (position, &operand) in types.iter().enumerate() {
            let share =
                if position + 1 == types.len() { size } else { self.u.int_in_range(0..=size)? };
            size -= share;
            args.push(self.value(operand, share)?);
        }
        // An operation on constants is folded before any pattern sees it.
        let is_constant = |&arg: &ValueId| self.builder.value(arg).is_constant();
        if self.swarm.constant_percent < 100 && args.iter().all(is_constant) {
            let position = self.u.choose_index(args.len())?;
            args[position] = self.variable(types[position])?;
        }
        self.emit(op, ty, &args)
    }

    pub(super) fn emit(&mut self, op: Op, ty: Type, args: &[ValueId]) -> Result<ValueId> {
        let flags = self.flags(op, self.builder.type_of(args[0]), ty)?;
        let value = self.builder.flagged(op, flags, ty, args);
        self.visible.push(value);
        Ok(value)
    }

    fn float(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        let uniform = |composer: &mut Self, op: Op| {
            composer.apply(op, ty, &[ty; 3][..op.arity().unwrap_or(1)], size)
        };
        match *self.u.choose(&self.swarm.recipes)? {
            Recipe::Math(MathOp::Ldexp) => {
                let is_odd = self.swarm.language.dialect() == Dialect::Llvm && self.percent(25)?;
                let width = if is_odd { *self.u.choose(&[8, 16, 64])? } else { 32 };
                self.apply(
                    Op::Math(MathOp::Ldexp),
                    ty,
                    &[ty, ty.with_scalar(Scalar::Int(width))],
                    size,
                )
            }
            Recipe::Math(op) if let Some(own) = self.type_of_intrinsic(op, ty) => {
                let (operands, result) = Op::Math(op).usual_types(own);
                let value = self.apply(Op::Math(op), result, &operands, size)?;
                self.fitted(value, ty)
            }
            Recipe::Formula(op) => self.formula(op, ty, size),
            Recipe::Assumed => self.assumed(ty, size),
            Recipe::Math(op) => uniform(self, Op::Math(op)),
            Recipe::FromInteger => {
                let (op, from) = (
                    *self.u.choose(&[MathOp::SiToFp, MathOp::UiToFp])?,
                    self.integer_type(ty.lanes)?,
                );
                self.apply(Op::Math(op), ty, &[from], size)
            }
            Recipe::Sign(op) => uniform(self, Op::Sign(op)),
            // Only this recipe may exceed its size, so it would recurse for ever once the bytes run out.
            Recipe::RoundTrip if !self.u.is_empty() => self.round_trip(ty, size),
            Recipe::Convert | Recipe::RoundTrip => {
                let from = self.other_width(ty)?;
                let value = self.operand(from, size)?;
                self.convert(value, ty)
            }
            Recipe::Branch if self.may_branch => self.branch(ty, size),
            Recipe::Select | Recipe::Branch => self.select(ty, size),
            Recipe::FromBits => self.apply(Op::Bitcast, ty, &[ty.as_int()], size),
            Recipe::MoveLanes => self.move_lanes(ty, size),
            Recipe::SignIdiom => {
                let (idiom, a) =
                    (*self.u.choose(SignIdiom::VARIANTS)?, self.operand(ty, size / 2)?);
                Ok(self.strict().sign(idiom, a))
            }
            Recipe::Identity => self.identity(ty, size),
            Recipe::Lanewise => self.lanewise(ty, size),
            Recipe::Reshape => self.reshape(ty, size),
            Recipe::Fraction => self.fraction(ty, size),
            Recipe::Clamp => {
                let (x, one) = (self.operand(ty, size)?, ty.format().expect("it is a float").one());
                let [low, high] = [0, one].map(|bits| self.builder.splat(ty, bits));
                match self.type_of_intrinsic(MathOp::FMed3, ty) == Some(ty) && self.u.arbitrary()? {
                    true => self.emit(Op::Math(MathOp::FMed3), ty, &[x, low, high]),
                    false => Ok(self.strict().clamp([x, low, high])),
                }
            }
        }
    }

    pub(super) fn test(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        let float = self.float_type(ty.lanes)?;
        match self.u.int_in_range(0..=9)? {
            0 if size >= 2 => {
                let op = *self.u.choose(&[IntOp::And, IntOp::Or, IntOp::Xor])?;
                let share = self.u.int_in_range(1..=size - 1)?;
                let args = [self.value(ty, share)?, self.value(ty, size - share)?];
                self.emit(Op::Int(op), ty, &args)
            }
            1 if size >= 1 => {
                let bits = self.operand(float.as_int(), size)?;
                self.test_of_bits(bits)
            }
            2 if self.swarm.language.dialect() == Dialect::Llvm && self.percent(10)? => {
                let x = self.value(float, size)?;
                Ok(self.strict().is_canonical(x))
            }
            2..6 => {
                let classes = self.classes()?;
                self.apply(Op::IsFpClass(classes), ty, &[float], size)
            }
            _ => {
                let op = self.comparison()?;
                if self.u.arbitrary()? {
                    return self.apply(op, ty, &[float, float], size);
                }
                let value = self.operand(float, size)?;
                let bound = self.bound_for(value)?;
                self.emit(op, ty, &[value, bound])
            }
        }
    }

    pub(super) fn test_of_bits(&mut self, bits: ValueId) -> Result<ValueId> {
        use IntPredicate::*;
        let (predicate, ty) =
            (*self.u.choose(&[Eq, Ne, Ugt, Ult, Sgt, Slt])?, self.builder.type_of(bits));
        let args = [bits, self.constant(ty)?];
        self.emit(Op::ICmp(predicate), ty.as_bool(), &args)
    }

    pub(crate) fn comparison(&mut self) -> Result<Op> {
        Ok(Op::FCmp(Relations::from_bits_truncate(self.u.int_in_range(1..=14)?)))
    }

    /// Integers are here for what they do to floats, and to their bits.
    fn integer(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        use IntOp::*;
        let float = Float::ieee_binary(ty.scalar.width()).map(|f| ty.with_scalar(Scalar::Float(f)));
        if self.percent(self.swarm.conversion_percent)? {
            let (from, dialect) = (self.float_type(ty.lanes)?, self.swarm.language.dialect());
            let op = match self.u.int_in_range(0..=9)? {
                0 if ty.scalar.width() == 32 && dialect != Dialect::Ptx => ToIntOp::FrexpExponent,
                1 if ty.scalar.width() == 32 && dialect == Dialect::Kernel => ToIntOp::RemQuo,
                choice => [ToIntOp::FpToSi, ToIntOp::FpToUi][choice % 2],
            };
            return self.apply(
                Op::ToInt(op),
                ty,
                &[from; 2][..Op::ToInt(op).arity().unwrap_or(1)],
                size,
            );
        }
        match (self.u.int_in_range(0..=9)?, float) {
            (0..5, Some(float)) => self.apply(Op::Bitcast, ty, &[float], size),
            (5, _) if self.swarm.language.dialect() == Dialect::Llvm => {
                let resize = *self.u.choose(&[Resize::ZExt, Resize::SExt])?;
                self.apply(Op::Resize(resize), ty, &[ty.as_bool()], size.max(1))
            }
            (6, _) => {
                let op = *self.u.choose(&[Shl, LShr, AShr])?;
                let last = u64::from(ty.scalar.width() - 1);
                let amount = *self.u.choose(&[1, last, last / 2])?;
                let args = [self.operand(ty, size)?, self.builder.splat(ty, amount)];
                self.emit(Op::Int(op), ty, &args)
            }
            _ => {
                let op = *self.u.choose(&[And, And, Or, Or, Xor, Xor, Add, Sub])?;
                self.apply(Op::Int(op), ty, &[ty, ty], size)
            }
        }
    }
}
