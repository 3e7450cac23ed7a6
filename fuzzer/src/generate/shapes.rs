//! Several instructions whose operands are related, as in the patterns that optimizers match.

use arbitrary::Result;
use canonball_ir::{
    Def, Dialect, Float, FormulaOp, InstructionSet, IntPredicate, MAX_LANES, MathOp, Op, Relations,
    Scalar, Terminator, ToIntOp, Type, Typing, ValueId, elementary,
};
use strum::VariantArray;

use super::{Composer, Strict, flags::is_only_in_c};

impl Composer<'_, '_> {
    pub(super) fn strict(&mut self) -> Strict<'_> {
        Strict { builder: self.builder, dialect: self.swarm.language.dialect() }
    }

    /// A value that is made mostly of the `preferred`.
    pub(crate) fn made_of(
        &mut self,
        preferred: Vec<ValueId>,
        ty: Type,
        size: usize,
    ) -> Result<ValueId> {
        let outer = std::mem::replace(&mut self.preferred, preferred);
        let value = self.value(ty, size);
        self.preferred = outer;
        value
    }

    /// No operation converts between two formats of one width.
    pub(super) fn other_width(&mut self, ty: Type) -> Result<Type> {
        let others = Float::IEEE
            .map(Scalar::Float)
            .into_iter()
            .filter(|other| other.width() != ty.scalar.width());
        Ok(match self.float_type(ty.lanes)? {
            same if same.width() == ty.width() => {
                ty.with_scalar(*self.u.choose(&others.collect::<Vec<_>>())?)
            }
            other => other,
        })
    }

    pub(super) fn convert(&mut self, value: ValueId, to: Type) -> Result<ValueId> {
        self.emit(Op::conversion(self.builder.type_of(value), to, false), to, &[value])
    }

    /// The type nearest to `wanted` that the language has `op` for, if that is not all of them.
    pub(super) fn type_of_intrinsic(&self, op: MathOp, wanted: Type) -> Option<Type> {
        use MathOp::*;
        let (scalar, single) = (wanted.with_lanes(1), Type::float(Float::Single));
        match op {
            PowI => Some(if self.swarm.language == InstructionSet::LLVM { scalar } else { wanted }),
            _ if self.swarm.language == InstructionSet::LLVM && is_only_in_c(Op::Math(op)) => {
                Some(if scalar.width() < single.width() { single } else { scalar })
            }
            elementary!()
                if self.swarm.language.dialect() == Dialect::Shader
                    && scalar.width() > single.width() =>
            {
                Some(single.with_lanes(wanted.lanes))
            }
            _ if self.swarm.language != InstructionSet::Amdgcn => None,
            _ if scalar.format() == Some(Float::BFloat)
                && matches!(op, FMed3 | Fract | Rcp | Rsqrt) =>
            {
                Some(single)
            }
            FMulLegacy | FmaLegacy | PackRtz => Some(single),
            FMed3 if scalar.width() > single.width() => Some(single),
            FMed3 | Fract | Rcp | Rsqrt => Some(scalar),
            _ => None,
        }
    }

    /// A float or a vector of them as a `ty`, by way of its last lane if their lengths differ.
    pub(super) fn fitted(&mut self, mut value: ValueId, ty: Type) -> Result<ValueId> {
        let own = self.builder.type_of(value);
        if own.is_vector() && own.lanes != ty.lanes {
            value = self.emit(Op::ExtractLane(own.lanes - 1), own.with_lanes(1), &[value])?;
        }
        let lanes = self.builder.type_of(value).lanes;
        if own.scalar != ty.scalar && own.scalar.width() == ty.scalar.width() {
            value = self.convert(value, Type::float(Float::Single).with_lanes(lanes))?;
        }
        if own.scalar != ty.scalar {
            value = self.convert(value, ty.with_lanes(lanes))?;
        }
        if lanes == ty.lanes {
            return Ok(value);
        }
        let (vector, lane) = (self.leaf(ty)?, self.u.int_in_range(0..=ty.lanes - 1)?);
        self.emit(Op::InsertLane(lane), ty, &[vector, value])
    }

    pub(super) fn formula(&mut self, op: FormulaOp, ty: Type, size: usize) -> Result<ValueId> {
        let (mut operands, result) = Op::Formula(op).usual_types(ty);
        if op.row().typing == Typing::FloatsToLane {
            operands.fill(ty.with_lanes(self.u.int_in_range(2..=4)?));
        }
        let mut value = self.apply(Op::Formula(op), result, &operands, size)?;
        if !result.is_float() {
            value = self.emit(Op::Formula(FormulaOp::UnpackHalf), operands[0], &[value])?;
        }
        self.fitted(value, ty)
    }

    pub(super) fn assumed(&mut self, ty: Type, mut size: usize) -> Result<ValueId> {
        let (condition, tested) = self.condition(ty, 1, &mut size)?;
        self.builder.inst(Op::Assume, Type::BOOL, &[condition]);
        self.made_of(tested, ty, size)
    }

    pub(super) fn reshape(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        let other = self.other_width(ty)?.scalar;
        let width = ty.width().next_multiple_of(other.width());
        let [from, to] =
            [other, ty.scalar].map(|scalar| Type { scalar, lanes: (width / scalar.width()) as u8 });
        if usize::from(from.lanes.max(to.lanes)) > MAX_LANES / 2 {
            return self.apply(Op::Bitcast, ty, &[ty.as_int()], size);
        }
        let value = self.apply(Op::Bitcast, to, &[from], size)?;
        self.fitted(value, ty)
    }

    pub(super) fn fraction(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        let (x, float) = (self.operand(ty, size / 2)?, ty.format().expect("it is a float"));
        let whole = self.emit(Op::Math(MathOp::Floor), ty, &[x])?;
        let mut fraction = self.emit(Op::Math(MathOp::FSub), ty, &[x, whole])?;
        if self.percent(80)? {
            let below_one = self.builder.splat(ty, float.one() - 1);
            fraction = self.emit(Op::Math(MathOp::MinNum), ty, &[fraction, below_one])?;
        }
        if self.u.arbitrary()? {
            let zero = self.builder.splat(ty, 0);
            let is_nan = self.emit(Op::FCmp(Relations::UNORDERED), ty.as_bool(), &[x, zero])?;
            fraction = self.emit(Op::Select, ty, &[is_nan, x, fraction])?;
        }
        Ok(fraction)
    }

    /// Converts to another width, computes there, and converts back.
    pub(super) fn round_trip(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        let (via, mut converted) = (self.other_width(ty)?, Vec::new());
        for _ in 0..self.u.int_in_range(1..=2)? {
            let operand = self.operand(ty, size / 4)?;
            converted.push(self.convert(operand, via)?);
        }
        let computed = self.made_of(converted, via, 1 + size / 4)?;
        self.convert(computed, ty)
    }

    pub(super) fn identity(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        use MathOp::*;
        let (op, neutral) =
            *self.u.choose(&[(FMul, 1.0), (FDiv, 1.0), (FAdd, -0.0), (FSub, 0.0)])?;
        let neutral = ty.format().expect("it is a float").nearest(neutral);
        let args = [self.operand(ty, size)?, self.builder.splat(ty, neutral)];
        self.emit(Op::Math(op), ty, &args)
    }

    /// One instruction that has the `value` as an operand.
    pub(crate) fn use_of(&mut self, value: ValueId) -> Result<ValueId> {
        let ty = self.builder.type_of(value);
        match self.u.int_in_range(0..=9)? {
            choice if ty.scalar == Scalar::BOOL => {
                let float = self.float_type(ty.lanes)?;
                let args = [value, self.leaf(float)?, self.value(float, choice / 7)?];
                self.emit(Op::Select, float, &args)
            }
            0..5 if !ty.is_float() => self.test_of_bits(value),
            _ if !ty.is_float() => {
                let (op, float) = (
                    *self.u.choose(&[MathOp::SiToFp, MathOp::UiToFp])?,
                    self.float_type(ty.lanes)?,
                );
                self.emit(Op::Math(op), float, &[value])
            }
            0..2 => {
                let classes = self.classes()?;
                self.emit(Op::IsFpClass(classes), ty.as_bool(), &[value])
            }
            2..4 => {
                let (op, bound) = (self.comparison()?, self.bound_for(value)?);
                self.emit(op, ty.as_bool(), &[value, bound])
            }
            4 => {
                let to = self.other_width(ty)?;
                self.convert(value, to)
            }
            _ => self.made_of(vec![value], ty, 1),
        }
    }

    /// A test of `lanes` lanes, and usually the values of type `ty` that it says something about.
    fn condition(
        &mut self,
        ty: Type,
        lanes: u8,
        size: &mut usize,
    ) -> Result<(ValueId, Vec<ValueId>)> {
        let share = self.u.int_in_range(0..=*size / 2)?;
        *size = size.saturating_sub(share + 1);
        if lanes != ty.lanes || self.percent(35)? {
            return Ok((self.test(ty.with_lanes(lanes).as_bool(), share)?, Vec::new()));
        }
        let x = match (share, self.preferred.is_empty() && self.params == 0) {
            (0, true) => self.argument(ty, Default::default()),
            _ => self.operand(ty, share)?,
        };
        self.visible.push(x);
        Ok(match self.u.int_in_range(0..=7)? {
            0 => {
                let classes = self.classes()?;
                (self.emit(Op::IsFpClass(classes), ty.as_bool(), &[x])?, vec![x])
            }
            1 => {
                let bits = self.emit(Op::Bitcast, ty.as_int(), &[x])?;
                (self.test_of_bits(bits)?, vec![x])
            }
            choice => {
                let y = if choice < 4 { self.leaf(ty)? } else { self.bound_for(x)? };
                self.visible.push(y);
                let op = self.comparison()?;
                // A clamp's bound is often nearly what it compares with.
                let bound = match self.builder.value(y).def.clone() {
                    Def::Const(literal) if self.percent(30)? => {
                        let near = self.nudged(&literal)?;
                        self.builder.constant(near)
                    }
                    _ => y,
                };
                (self.emit(op, ty.as_bool(), &[x, y])?, vec![x, x, bound])
            }
        })
    }

    pub(super) fn select(&mut self, ty: Type, mut size: usize) -> Result<ValueId> {
        let lanes = if self.percent(15)? { 1 } else { ty.lanes };
        let (condition, tested) = self.condition(ty, lanes, &mut size)?;
        let share = self.u.int_in_range(0..=size)?;
        let args = [
            condition,
            self.made_of(tested.clone(), ty, share)?,
            self.made_of(tested, ty, size - share)?,
        ];
        self.emit(Op::Select, ty, &args)
    }

    /// A triangle or a diamond. A program has at most one, so that the reducer can flatten it.
    pub(super) fn branch(&mut self, ty: Type, mut size: usize) -> Result<ValueId> {
        self.may_branch = false;
        let (condition, tested) = self.condition(ty, 1, &mut size)?;
        let fork = self.builder.current_block();
        let share = self.u.int_in_range(0..=size)?;
        let arm = |composer: &mut Self, size| {
            let (block, outside) = (composer.builder.start_block(), composer.visible.len());
            let value = composer.made_of(tested.clone(), ty, size)?;
            composer.visible.truncate(outside);
            Ok((block, value))
        };
        let first = if share == 0 {
            (fork, self.made_of(tested.clone(), ty, 0)?)
        } else {
            arm(self, share)?
        };
        let second = arm(self, size - share)?;
        let join = self.builder.start_block();
        self.builder.terminate(first.0, Terminator::Jump(join));
        self.builder.terminate(second.0, Terminator::Jump(join));
        let then = if first.0 == fork { join } else { first.0 };
        self.builder.terminate(fork, Terminator::Branch { condition, then, otherwise: second.0 });
        self.emit(Op::Phi, ty, &[first.1, second.1])
    }

    /// About `size` instructions, with `op` somewhere among them, on values shaped like `float`.
    pub(super) fn around(&mut self, op: Op, float: Type, size: usize) -> Result<ValueId> {
        let below = self.u.int_in_range(0..=size - 1)?;
        let fits = |(operands, result): &(smallvec::SmallVec<_>, _)| op.accepts(operands, *result);
        let (operands, ty) = Some(op.usual_types(float))
            .filter(fits)
            .unwrap_or_else(|| op.usual_types(Type::float(Float::Single)));
        let value = match op {
            Op::Phi => self.branch(float, below)?,
            Op::Select => self.select(float, below)?,
            Op::Math(MathOp::FpExt | MathOp::FpTrunc) => {
                let other = self.other_width(float)?;
                let mut types = [float, other];
                types.sort_by_key(|ty| ty.width());
                types.rotate_left(usize::from(op == Op::Math(MathOp::FpTrunc)));
                self.apply(op, types[1], &types[..1], below)?
            }
            Op::Math(MathOp::SiToFp | MathOp::UiToFp) => {
                let from = self.integer_type(float.lanes)?;
                self.apply(op, float, &[from], below)?
            }
            Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi) => {
                let to = self.integer_type(float.lanes)?;
                self.apply(op, to, &[float], below)?
            }
            _ => {
                let op = self.with_new_predicate(op)?;
                self.apply(op, ty, &operands, below)?
            }
        };
        (below + 1..size).try_fold(value, |value, _| self.use_of(value))
    }

    /// With another predicate or mask, if it has one.
    pub(crate) fn with_new_predicate(&mut self, op: Op) -> Result<Op> {
        match op {
            Op::FCmp(_) => self.comparison(),
            Op::IsFpClass(_) => self.classes().map(Op::IsFpClass),
            Op::ICmp(_) => self.u.choose(IntPredicate::VARIANTS).copied().map(Op::ICmp),
            _ => Ok(op),
        }
    }
}
