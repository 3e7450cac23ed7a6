//! Operands that are no further expression. They often repeat, since that is what optimizers look for.

use arbitrary::Result;
use canonball_inputs::values::{awkward, specials};
use canonball_ir::{
    Classes, Def, Dialect, Lane, Literal, MathOp, Op, Promise, Scalar, SignOp, Type, Value, ValueId,
};
use fastrand::Rng;
use smallvec::SmallVec;

use super::{Composer, swarm::MAX_PARAMS};

const EVERYDAY: [f64; 18] = [
    1.0, 1.0, -1.0, 2.0, 2.0, -2.0, 0.5, -0.5, 3.0, -3.0, 4.0, 5.0, 0.25, 1.5, 0.1, -0.7, 10.0, 0.0,
];

impl Composer<'_, '_> {
    pub(crate) fn leaf(&mut self, ty: Type) -> Result<ValueId> {
        for (is_favourite, percent) in [(true, 75), (false, 50)] {
            let among = if is_favourite { &self.preferred } else { &self.visible };
            let fitting: SmallVec<[_; 16]> =
                among.iter().copied().filter(|&id| self.builder.type_of(id) == ty).collect();
            if !fitting.is_empty() && self.percent(percent)? {
                return self.u.choose(&fitting).copied();
            }
        }
        if self.params >= MAX_PARAMS || self.percent(self.swarm.constant_percent)? {
            let constant = self.constant(ty)?;
            self.visible.push(constant);
            return Ok(constant);
        }
        self.new_variable(ty)
    }

    /// A leaf that is no constant, unless there is no room for another argument.
    pub(super) fn variable(&mut self, ty: Type) -> Result<ValueId> {
        let is_fit =
            |&id: &ValueId| self.builder.type_of(id) == ty && !self.builder.value(id).is_constant();
        match self.visible.iter().copied().rfind(is_fit) {
            Some(earlier) if self.params >= MAX_PARAMS || self.u.arbitrary()? => Ok(earlier),
            _ if self.params >= MAX_PARAMS => self.constant(ty),
            _ => self.new_variable(ty),
        }
    }

    fn new_variable(&mut self, ty: Type) -> Result<ValueId> {
        let variable = match ty.is_float() && self.percent(self.swarm.known_class_percent)? {
            true => self.of_known_class(ty)?,
            false => self.argument(ty, Classes::empty()),
        };
        self.visible.push(variable);
        Ok(variable)
    }

    pub(crate) fn argument(&mut self, ty: Type, never: Classes) -> ValueId {
        self.params += 1;
        self.builder.push(Value { ty, def: Def::Param(Promise::never(never)) })
    }

    /// A float that a compiler can tell is never of some classes.
    fn of_known_class(&mut self, ty: Type) -> Result<ValueId> {
        let (op, from) = match self.u.int_in_range(0..=5)? {
            0..3 if self.swarm.language.dialect() == Dialect::Llvm && self.u.arbitrary()? => {
                let never = self.classes()?;
                return Ok(self.argument(ty, never));
            }
            0..3 => (Op::Math(MathOp::UiToFp), self.integer_type(ty.lanes)?),
            3 => (Op::Math(MathOp::SiToFp), self.integer_type(ty.lanes)?),
            _ => (Op::Sign(SignOp::FAbs), ty),
        };
        let argument = self.argument(from, Classes::empty());
        self.emit(op, ty, &[argument])
    }

    pub(super) fn constant(&mut self, ty: Type) -> Result<ValueId> {
        let mut literal = self.literal(ty)?;
        for lane in
            literal.lanes.iter_mut().filter(|_| ty.is_vector() && self.swarm.unset_percent > 0)
        {
            if self.u.ratio(self.swarm.unset_percent, 100)? {
                *lane = *self.u.choose(&[Lane::Poison, Lane::Poison, Lane::Undef])?;
            }
        }
        Ok(self.builder.constant(literal))
    }

    /// A constant to compare the `value` with. Folds turn at the ends of its classes, and if it was converted, at
    /// those of the other type.
    pub(super) fn bound_for(&mut self, value: ValueId) -> Result<ValueId> {
        let Value { ty, def } = self.builder.value(value);
        let from = match def {
            Def::Inst(inst) => self.builder.type_of(inst.args[0]).scalar,
            _ => ty.scalar,
        };
        let (ty, is_converted) = (*ty, from != ty.scalar && from != Scalar::BOOL);
        match ty.format() {
            Some(float) if self.percent(if is_converted { 60 } else { 15 })? => {
                let end = match if is_converted { from } else { ty.scalar } {
                    Scalar::Float(from) => {
                        from.to_f64(*self.u.choose(&[1, from.min_normal(), from.infinity() - 1])?)
                    }
                    Scalar::Int(width) => {
                        let exact = float.mantissa_width() as i32 + 1;
                        2f64.powi(*self.u.choose(&[width.into(), i32::from(width) - 1, exact])?)
                            - self.u.choose(&[0.0, 0.0, 1.0, 0.5])?
                    }
                };
                let end = Literal::splat(ty, float.nearest(end));
                let bound = if self.u.arbitrary()? { self.nudged(&end)? } else { end };
                Ok(self.builder.constant(bound))
            }
            _ => self.constant(ty),
        }
    }

    pub(crate) fn literal(&mut self, ty: Type) -> Result<Literal> {
        if let Some(float) = ty.format().filter(|_| self.swarm.everyday_percent > 0)
            && self.percent(self.swarm.everyday_percent)?
        {
            let mut lanes = vec![*self.u.choose(&EVERYDAY)?; ty.lane_count()];
            lanes[0] = if self.percent(70)? { lanes[0] } else { *self.u.choose(&EVERYDAY)? };
            return Ok(Literal::from_bits(
                ty,
                lanes.into_iter().map(|number| float.nearest(number)),
            ));
        }
        let earlier = self.visible.iter().rev().find_map(|&id| match &self.builder.value(id).def {
            Def::Const(literal) if literal.ty == ty => Some(literal.clone()),
            _ => None,
        });
        if let Some(earlier) = earlier
            && self.percent(25)?
        {
            return self.nudged(&earlier);
        }
        let (specials, splat) = (specials(ty.scalar), self.percent(70)?);
        // The special integers are few, and the ends of their ranges matter more.
        let awkward_percent = self.swarm.awkward_percent.max(if ty.is_float() { 0 } else { 30 });
        let mut lane = || {
            let how_many = match self.u.int_in_range(0..=9)? {
                _ if self.percent(awkward_percent)? => {
                    return Ok(awkward(ty.scalar, &mut Rng::with_seed(self.u.arbitrary()?)));
                }
                0..2 => 2,
                2..6 => 8,
                _ => specials.len(),
            };
            self.u.choose(&specials[..specials.len().min(how_many)]).copied()
        };
        if splat {
            return Ok(Literal::splat(ty, lane()?));
        }
        Ok(Literal::from_bits(ty, (0..ty.lanes).map(|_| lane()).collect::<Result<Vec<_>>>()?))
    }

    /// Its negation, or a neighbour.
    pub(crate) fn nudged(&mut self, literal: &Literal) -> Result<Literal> {
        let scalar = literal.ty.scalar;
        let step = *self.u.choose(&[1, u64::MAX, scalar.sign_bit(), scalar.sign_bit()])?;
        let lanes = literal.lanes.iter().map(|lane| lane.bits().unwrap_or(0).wrapping_add(step));
        Ok(Literal::from_bits(literal.ty, lanes.map(|bits| bits & scalar.mask())))
    }

    /// Unions of whole classes, as source code tests them, or else any mask.
    pub(crate) fn classes(&mut self) -> Result<Classes> {
        const NEGATIVE: Classes = Classes::from_bits_truncate(0x3c);
        const WHOLE: [Classes; 6] = [
            Classes::NAN,
            Classes::INFINITY,
            Classes::ZERO,
            Classes::SUBNORMAL,
            Classes::NORMAL,
            NEGATIVE,
        ];
        if self.swarm.language.dialect() != Dialect::Llvm {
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
}
