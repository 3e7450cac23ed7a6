//! Operands that are no further expression. They often repeat, since that is what optimizers look for.

use arbitrary::Result;
use canonball_inputs::values::{awkward, specials};
use canonball_ir::{
    Classes, Def, Dialect, Lane, Literal, MathOp, Op, Promise, SignOp, Type, Value, ValueId,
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
        let leaf = if self.params >= MAX_PARAMS || self.percent(self.swarm.constant_percent)? {
            self.constant(ty)?
        } else if ty.is_float() && self.percent(self.swarm.known_class_percent)? {
            self.of_known_class(ty)?
        } else {
            self.argument(ty, Classes::empty())
        };
        self.visible.push(leaf);
        Ok(leaf)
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
        let mut lane = || {
            let how_many = match self.u.int_in_range(0..=9)? {
                _ if self.percent(self.swarm.awkward_percent)? => {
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
