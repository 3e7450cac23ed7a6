//! Turns bytes into valid programs. Expressions grow down from the result, so nothing is dead, and
//! leaves often reuse earlier values, since that is what optimizers look for.

use arbitrary::{Result, Unstructured};
use canonball_ir::{
    Builder, Classes, Def, Dialect, Flags, Float, IntOp, IntPredicate, Literal, MAX_LANES, MathOp,
    Op, Program, Promise, Relations, Resize, Scalar, Terminator, ToIntOp, Type, Value, ValueId,
};
use strum::VariantArray;

use crate::{
    Language, SignIdiom, Strict,
    palette::{self, MAX_PARAMS, Palette, Recipe},
    values::specials,
};

pub fn generate(palette: &Palette, u: &mut Unstructured) -> Result<Program> {
    let mut builder = Builder::new(palette::environment(palette.language.dialect(), u)?);
    let size = palette::size(u)?;
    let mut composer = Composer {
        builder: &mut builder,
        u,
        palette,
        visible: vec![],
        params: 0,
        may_branch: true,
    };
    let lanes = *composer.u.choose(palette.lanes)?;
    let float = composer.float_type(lanes)?;
    let ty = match composer.u.int_in_range(0..=9)? {
        0..6 => float,
        6..9 => float.as_bool(),
        _ if composer.percent(palette.conversion_percent)? => composer.integer_type(lanes)?,
        _ => float.as_int(),
    };
    let result = composer.value(ty, size)?;
    Ok(builder.returning(result).expect("the composer only makes valid programs"))
}

/// Endless programs, each from a mix of its own, and the same for one seed.
pub fn sample(language: Language, seed: u64) -> impl Iterator<Item = Program> {
    let mut random = fastrand::Rng::with_seed(seed);
    let program = move || {
        let bytes: Vec<u8> = (0..700).map(|_| random.u8(..)).collect();
        let u = &mut Unstructured::new(&bytes);
        generate(&Palette::draw(language, u).ok()?, u).ok()
    };
    std::iter::repeat_with(program).flatten()
}

pub(crate) struct Composer<'a, 'u> {
    pub(crate) builder: &'a mut Builder,
    pub(crate) u: &'a mut Unstructured<'u>,
    pub(crate) palette: &'a Palette,
    /// The values that the current block may use.
    pub(crate) visible: Vec<ValueId>,
    pub(crate) params: usize,
    pub(crate) may_branch: bool,
}

impl Composer<'_, '_> {
    /// A value of type `ty`, made with about `size` new instructions.
    pub(crate) fn value(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        let Some(rest) = size.checked_sub(1) else { return self.leaf(ty) };
        match ty.scalar {
            Scalar::Float(_) => self.float(ty, rest),
            Scalar::BOOL => self.test(ty, rest),
            Scalar::Int(_) => self.integer(ty, rest),
        }
    }

    pub(crate) fn percent(&mut self, percent: u8) -> Result<bool> {
        Ok(self.u.int_in_range(0..=99)? < percent)
    }

    /// Usually one that is already in use, so that operands can be shared.
    fn float_type(&mut self, lanes: u8) -> Result<Type> {
        let fresh = Type::float(*self.u.choose(&self.palette.floats)?).with_lanes(lanes);
        let mut in_use = self.visible.iter().rev().map(|&id| self.builder.type_of(id));
        let recent = in_use.find(|ty| ty.is_float() && ty.lanes == lanes);
        Ok(if self.percent(85)? { recent.unwrap_or(fresh) } else { fresh })
    }

    /// One to convert from or to.
    fn integer_type(&mut self, lanes: u8) -> Result<Type> {
        let width = match self.palette.language.dialect() {
            Dialect::Llvm => self.u.choose(&[32, 32, 32, 64, 64, 16, 8, 8, 1])?,
            Dialect::Kernel => self.u.choose(&[32, 32, 64, 16, 8])?,
            Dialect::Shader | Dialect::Ptx => self.u.choose(&[32, 32, 64, 16])?,
        };
        Ok(Type::int(*width).with_lanes(lanes))
    }

    fn leaf(&mut self, ty: Type) -> Result<ValueId> {
        let same_type = |&id: &ValueId| self.builder.type_of(id) == ty;
        let reusable: Vec<_> = self.visible.iter().copied().filter(same_type).collect();
        if !reusable.is_empty() && self.percent(50)? {
            return self.u.choose(&reusable).copied();
        }
        let leaf = if self.params >= MAX_PARAMS || self.percent(self.palette.constant_percent)? {
            let literal = self.literal(ty)?;
            self.builder.constant(literal)
        } else {
            self.params += 1;
            let restricted = ty.is_float() && self.percent(self.palette.nofpclass_percent)?;
            let never = if restricted { self.classes()? } else { Classes::empty() };
            self.builder.push(Value { ty, def: Def::Param(Promise::never(never)) })
        };
        self.visible.push(leaf);
        Ok(leaf)
    }

    pub(crate) fn literal(&mut self, ty: Type) -> Result<Literal> {
        let specials = specials(ty.scalar);
        let splat = self.percent(70)?;
        let mut lane = || match self.u.int_in_range(0..=9)? {
            0 => Ok(self.u.arbitrary::<u64>()? & ty.scalar.mask()),
            1..6 => self.u.choose(&specials[..specials.len().min(8)]).copied(),
            _ => self.u.choose(&specials).copied(),
        };
        if splat {
            return Ok(Literal::splat(ty, lane()?));
        }
        Ok(Literal::from_bits(ty, (0..ty.lanes).map(|_| lane()).collect::<Result<Vec<_>>>()?))
    }

    /// Unions of whole classes, as source code tests them, or else any mask.
    fn classes(&mut self) -> Result<Classes> {
        const WHOLE: [Classes; 5] =
            [Classes::NAN, Classes::INFINITY, Classes::ZERO, Classes::SUBNORMAL, Classes::NORMAL];
        if self.palette.language.dialect() != Dialect::Llvm {
            return self
                .u
                .choose(&[Classes::NAN, Classes::INFINITY, Classes::NAN, Classes::FINITE])
                .copied();
        }
        let classes = match self.u.int_in_range(0..=3)? {
            0 => Classes::from_bits_truncate(self.u.arbitrary()?),
            1 => Classes::from_bits_truncate(1 << self.u.int_in_range(0..=9)?),
            _ => *self.u.choose(&WHOLE)? | *self.u.choose(&WHOLE)?,
        };
        Ok(if self.percent(20)? { !classes } else { classes })
    }

    /// Shares `size` out among operands of the given `types`, and applies `op` to them.
    fn apply(&mut self, op: Op, ty: Type, types: &[Type], mut size: usize) -> Result<ValueId> {
        let mut args = Vec::with_capacity(types.len());
        for (position, &operand) in types.iter().enumerate() {
            let share =
                if position + 1 == types.len() { size } else { self.u.int_in_range(0..=size)? };
            size -= share;
            args.push(self.value(operand, share)?);
        }
        self.emit(op, ty, &args)
    }

    fn emit(&mut self, op: Op, ty: Type, args: &[ValueId]) -> Result<ValueId> {
        let flags = self.flags(op, self.builder.type_of(args[0]), ty)?;
        let value = self.builder.flagged(op, flags, ty, args);
        self.visible.push(value);
        Ok(value)
    }

    fn float(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        let uniform = |composer: &mut Self, op: Op| {
            composer.apply(op, ty, &[ty; 3][..op.arity().unwrap_or(1)], size)
        };
        match *self.u.choose(&self.palette.recipes)? {
            Recipe::Math(MathOp::Ldexp) => {
                let is_odd =
                    self.palette.language.dialect() == Dialect::Llvm && self.percent(25)?;
                let width = if is_odd { *self.u.choose(&[8, 16, 64])? } else { 32 };
                self.apply(
                    Op::Math(MathOp::Ldexp),
                    ty,
                    &[ty, ty.with_scalar(Scalar::Int(width))],
                    size,
                )
            }
            Recipe::Math(op) => uniform(self, Op::Math(op)),
            Recipe::FromInteger => {
                let (op, from) = (
                    *self.u.choose(&[MathOp::SiToFp, MathOp::UiToFp])?,
                    self.integer_type(ty.lanes)?,
                );
                self.apply(Op::Math(op), ty, &[from], size)
            }
            Recipe::Sign(op) => uniform(self, Op::Sign(op)),
            Recipe::Convert => {
                let others = Float::ALL.map(Scalar::Float).into_iter().filter(|&s| s != ty.scalar);
                let from = match self.float_type(ty.lanes)? {
                    same if same == ty => {
                        ty.with_scalar(*self.u.choose(&others.collect::<Vec<_>>())?)
                    }
                    other => other,
                };
                let op = if from.width() < ty.width() { MathOp::FpExt } else { MathOp::FpTrunc };
                self.apply(Op::Math(op), ty, &[from], size)
            }
            Recipe::Branch if self.may_branch => self.branch(ty, size),
            Recipe::Select | Recipe::Branch => self.select(ty, size),
            Recipe::FromBits => self.apply(Op::Bitcast, ty, &[ty.as_int()], size),
            Recipe::MoveLanes => self.move_lanes(ty, size),
            Recipe::SignIdiom => {
                let (idiom, a) = (*self.u.choose(SignIdiom::VARIANTS)?, self.value(ty, size / 2)?);
                Ok(self.strict().sign(idiom, a))
            }
            Recipe::Identity => self.identity(ty, size),
            Recipe::FedMinMax => self.fed_min_max(ty, size),
        }
    }

    fn identity(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        use MathOp::*;
        let (op, neutral) =
            *self.u.choose(&[(FMul, 1.0), (FDiv, 1.0), (FAdd, -0.0), (FSub, 0.0)])?;
        let neutral = ty.format().expect("it is a float").nearest(neutral);
        let args = [self.value(ty, size)?, self.builder.splat(ty, neutral)];
        // An intrinsic can become generic IR only where it rounds and flushes as its function does.
        if self.palette.language == Language::Nvvm && ty == Type::float(Float::Single) && op != FSub
        {
            let flushes = self.builder.environment().of(Float::Single).flushes();
            let flags = Flags::NVVM | Flags::RN | Flags::FTZ.when(flushes);
            return Ok(self.builder.flagged(Op::Math(op), flags, ty, &args));
        }
        self.emit(Op::Math(op), ty, &args)
    }

    fn fed_min_max(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        let fed = match self.u.int_in_range(0..=2)? {
            0 if self.may_branch => self.branch(ty, size / 2)?,
            1 => self.select(ty, size / 2)?,
            _ => self.value(ty, size / 2)?,
        };
        let (op, y) = (*self.u.choose(&[MathOp::MinNum, MathOp::MaxNum])?, self.leaf(ty)?);
        let twice = self.strict().math(MathOp::FAdd, &[y, y]);
        Ok(self.strict().math(op, &[fed, twice]))
    }

    fn strict(&mut self) -> Strict<'_> {
        Strict { builder: self.builder, dialect: self.palette.language.dialect() }
    }

    /// A test with at least one instruction, usually of the type that it will choose among.
    fn condition(&mut self, ty: Type, size: &mut usize) -> Result<ValueId> {
        let share = self.u.int_in_range(0..=*size / 2)?;
        *size = size.saturating_sub(share + 1);
        self.test(ty.as_bool(), share)
    }

    fn select(&mut self, ty: Type, mut size: usize) -> Result<ValueId> {
        let lanes = if self.percent(15)? { 1 } else { ty.lanes };
        let condition = self.condition(ty.with_lanes(lanes), &mut size)?;
        let share = self.u.int_in_range(0..=size)?;
        let args = [condition, self.value(ty, share)?, self.value(ty, size - share)?];
        self.emit(Op::Select, ty, &args)
    }

    /// A triangle or a diamond. One for each program keeps the reducer's flattening sufficient.
    fn branch(&mut self, ty: Type, mut size: usize) -> Result<ValueId> {
        self.may_branch = false;
        let condition = self.condition(ty.with_lanes(1), &mut size)?;
        let fork = self.builder.current_block();
        let share = self.u.int_in_range(0..=size)?;
        let arm = |composer: &mut Self, size| {
            let (block, outside) = (composer.builder.start_block(), composer.visible.len());
            let value = composer.value(ty, size)?;
            composer.visible.truncate(outside);
            Ok((block, value))
        };
        let first = if share == 0 { (fork, self.leaf(ty)?) } else { arm(self, share)? };
        let second = arm(self, size - share)?;
        let join = self.builder.start_block();
        self.builder.terminate(first.0, Terminator::Jump(join));
        self.builder.terminate(second.0, Terminator::Jump(join));
        let then = if first.0 == fork { join } else { first.0 };
        self.builder.terminate(fork, Terminator::Branch { condition, then, otherwise: second.0 });
        self.emit(Op::Phi, ty, &[first.1, second.1])
    }

    fn move_lanes(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        if !ty.is_vector() {
            let lane = self.u.int_in_range(0..=1)?;
            return self.apply(Op::ExtractLane(lane), ty, &[ty.with_lanes(2)], size);
        }
        if self.u.arbitrary()? {
            let lane = self.u.int_in_range(0..=ty.lanes - 1)?;
            return self.apply(Op::InsertLane(lane), ty, &[ty, ty.with_lanes(1)], size);
        }
        let mut mask = [None; MAX_LANES];
        for slot in &mut mask[..ty.lane_count()] {
            *slot = Some(self.u.int_in_range(0..=2 * ty.lanes - 1)?);
        }
        self.apply(Op::Shuffle(mask), ty, &[ty, ty], size)
    }

    fn test(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        use IntPredicate::*;
        let float = self.float_type(ty.lanes)?;
        match self.u.int_in_range(0..=9)? {
            0 if size >= 2 => {
                let op = *self.u.choose(&[IntOp::And, IntOp::Or, IntOp::Xor])?;
                let share = self.u.int_in_range(1..=size - 1)?;
                let args = [self.value(ty, share)?, self.value(ty, size - share)?];
                self.emit(Op::Int(op), ty, &args)
            }
            1 if size >= 1 => {
                let predicate = *self.u.choose(&[Eq, Ne, Ugt, Ult, Sgt, Slt])?;
                let args = [self.value(float.as_int(), size)?, self.constant(float.as_int())?];
                self.emit(Op::ICmp(predicate), ty, &args)
            }
            2 if self.palette.language.dialect() == Dialect::Llvm && self.percent(10)? => {
                let x = self.value(float, size)?;
                Ok(self.strict().is_canonical(x))
            }
            2..6 => {
                let classes = self.classes()?;
                self.apply(Op::IsFpClass(classes), ty, &[float], size)
            }
            _ => {
                let relations = Relations::from_bits_truncate(self.u.int_in_range(1..=14)?);
                self.apply(Op::FCmp(relations), ty, &[float, float], size)
            }
        }
    }

    fn constant(&mut self, ty: Type) -> Result<ValueId> {
        let literal = self.literal(ty)?;
        Ok(self.builder.constant(literal))
    }

    /// Integers are here for what they do to floats, and to their bits.
    fn integer(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        use IntOp::*;
        let float = Float::with_width(ty.scalar.width()).map(|f| ty.with_scalar(Scalar::Float(f)));
        if self.percent(self.palette.conversion_percent)? {
            let (from, dialect) = (self.float_type(ty.lanes)?, self.palette.language.dialect());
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
            (5, _) if self.palette.language.dialect() == Dialect::Llvm => {
                let resize = *self.u.choose(&[Resize::ZExt, Resize::SExt])?;
                self.apply(Op::Resize(resize), ty, &[ty.as_bool()], size.max(1))
            }
            (6, _) => {
                let op = *self.u.choose(&[Shl, LShr, AShr])?;
                let last = u64::from(ty.scalar.width() - 1);
                let amount = *self.u.choose(&[1, last, last / 2])?;
                let args = [self.value(ty, size)?, self.builder.splat(ty, amount)];
                self.emit(Op::Int(op), ty, &args)
            }
            _ => {
                let op = *self.u.choose(&[And, And, Or, Or, Xor, Xor, Add, Sub])?;
                self.apply(Op::Int(op), ty, &[ty, ty], size)
            }
        }
    }
}
