//! Random expressions, the identities of real arithmetic, and the slips that a compiler's author makes.

use canonball_ir::{
    Builder, Environment, Flags, Float,
    MathOp::{self, *},
    Op, Program, SignOp, Type, ValueId,
};
use fastrand::Rng;

const ARGUMENTS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expression {
    Argument(usize),
    Constant(f64),
    Negated(Box<Self>),
    Apply(MathOp, Vec<Self>),
}
use Expression::*;

/// Gives the replacements for an expression as a whole.
pub(super) type Offer = fn(&Expression) -> Vec<Expression>;

fn apply<const N: usize>(op: MathOp, operands: [&Expression; N]) -> Expression {
    Apply(op, operands.map(Clone::clone).into())
}

fn negated(operand: &Expression) -> Expression {
    Negated(Box::new(operand.clone()))
}

impl Expression {
    pub(super) fn random(size: usize, float: Float, random: &mut Rng) -> Self {
        const CONSTANTS: [f64; 8] = [1.0, 2.0, 3.0, -5.0, 0.5, 0.1, -0.7, 10.0];
        const OPERATIONS: [MathOp; 15] = [
            FAdd, FAdd, FAdd, FSub, FSub, FSub, FMul, FMul, FMul, FMul, FDiv, FDiv, Sqrt, Exp2,
            Log2,
        ];
        let Some(rest) = size.checked_sub(1) else {
            return match random.u8(..3) {
                0 => Constant(
                    float.to_f64(float.nearest(CONSTANTS[random.usize(..CONSTANTS.len())])),
                ),
                _ => Argument(random.usize(..ARGUMENTS)),
            };
        };
        let (op, share) = (OPERATIONS[random.usize(..OPERATIONS.len())], random.usize(..=rest));
        let sizes = if op.row().arity == Some(1) { vec![rest] } else { vec![share, rest - share] };
        Apply(op, sizes.into_iter().map(|size| Self::random(size, float, random)).collect())
    }

    /// In double, with no help from the oracle.
    pub(super) fn value(&self, arguments: [f64; ARGUMENTS]) -> f64 {
        let (op, operands) = match self {
            Argument(position) => return arguments[*position],
            Constant(value) => return *value,
            Negated(operand) => return -operand.value(arguments),
            Apply(op, operands) => (op, operands),
        };
        let at = |position: usize| operands[position].value(arguments);
        match op {
            FAdd => at(0) + at(1),
            FSub => at(0) - at(1),
            FMul => at(0) * at(1),
            FDiv => at(0) / at(1),
            FMulAdd => at(0) * at(1) + at(2),
            Sqrt => at(0).sqrt(),
            Exp2 => at(0).exp2(),
            _ => at(0).log2(),
        }
    }

    pub(super) fn program(&self, float: Float, flags: Flags, environment: Environment) -> Program {
        let (mut builder, ty) = (Builder::new(environment), Type::float(float));
        let arguments = [(); ARGUMENTS].map(|()| builder.param(ty));
        let result = self.build(&mut builder, flags, &arguments);
        builder.returning(result).unwrap()
    }

    fn build(&self, builder: &mut Builder, flags: Flags, arguments: &[ValueId]) -> ValueId {
        let ty = builder.type_of(arguments[0]);
        let (op, operands) = match self {
            Argument(position) => return arguments[*position],
            Constant(value) => return builder.splat(ty, ty.format().unwrap().nearest(*value)),
            Negated(operand) => (Op::Sign(SignOp::FNeg), std::slice::from_ref(&**operand)),
            Apply(op, operands) => (Op::Math(*op), &operands[..]),
        };
        let operands: Vec<_> =
            operands.iter().map(|one| one.build(builder, flags, arguments)).collect();
        builder.flagged(op, flags, ty, &operands)
    }

    /// With one of the replacements that `offer` has for one of its parts. `None` if there is none.
    pub(super) fn changed(&self, offer: Offer, random: &mut Rng) -> Option<Self> {
        random.choice(self.variants(offer))
    }

    fn variants(&self, offer: Offer) -> Vec<Self> {
        let mut all = offer(self);
        match self {
            Argument(_) | Constant(_) => {}
            Negated(operand) => all.extend(operand.variants(offer).iter().map(negated)),
            Apply(op, operands) => {
                for (position, operand) in operands.iter().enumerate() {
                    all.extend(operand.variants(offer).into_iter().map(|variant| {
                        let mut operands = operands.clone();
                        operands[position] = variant;
                        Apply(*op, operands)
                    }));
                }
            }
        }
        all
    }

    fn parts(&self) -> Option<(MathOp, &[Self])> {
        let Apply(op, operands) = self else { return None };
        Some((*op, operands))
    }

    /// What equals it over the reals. A folded constant is rounded when it is written.
    pub(super) fn identities(&self) -> Vec<Self> {
        let Some((op, operands)) = self.parts() else { return Vec::new() };
        let (mut all, one) = (Vec::new(), &Constant(1.0));
        let (a, b) = (&operands[0], &operands[operands.len() - 1]);
        if operands.iter().all(|operand| matches!(operand, Constant(_))) {
            all.push(Constant(self.value([0.0; ARGUMENTS])));
        }
        all.extend(match op {
            FAdd if a == b => Some(apply(FMul, [a, &Constant(2.0)])),
            FSub if a == b => Some(Constant(0.0)),
            FDiv if a == b => Some(one.clone()),
            FAdd | FMul => Some(apply(op, [b, a])),
            FSub => Some(apply(FAdd, [a, &negated(b)])),
            FDiv if a != one => Some(apply(FMul, [a, &apply(FDiv, [one, b])])),
            _ => None,
        });
        all.extend(match (op, a.parts()) {
            (FAdd | FMul, Some((inner, [x, y]))) if inner == op => {
                vec![apply(op, [x, &apply(op, [y, b])])]
            }
            (FSub, Some((FAdd, [x, y]))) | (FDiv, Some((FMul, [x, y]))) if y == b => {
                vec![x.clone()]
            }
            (FSub, Some((FAdd, [x, y]))) => vec![apply(FAdd, [x, &apply(FSub, [y, b])])],
            (FSub, Some((FSub, [x, y]))) => vec![apply(FSub, [x, &apply(FAdd, [y, b])])],
            (FAdd, Some((FSub, [x, y]))) => vec![apply(FSub, [&apply(FAdd, [x, b]), y])],
            (FAdd, Some((FMul, [x, y]))) => vec![apply(FMulAdd, [x, y, b])],
            (FMul | FDiv, Some((sum @ (FAdd | FSub), [x, y]))) => {
                vec![apply(sum, [&apply(op, [x, b]), &apply(op, [y, b])])]
            }
            (FDiv, Some((FDiv, [x, y]))) => vec![apply(FDiv, [x, &apply(FMul, [y, b])])],
            (FDiv, Some((FMul, [x, y]))) => vec![apply(FMul, [x, &apply(FDiv, [y, b])])],
            (FMul, Some((FDiv, [x, y]))) => vec![apply(FDiv, [&apply(FMul, [x, b]), y])],
            (Log2, Some((Exp2, [x]))) | (Exp2, Some((Log2, [x]))) => vec![x.clone()],
            (Log2, Some((Sqrt, [x]))) => vec![apply(FMul, [&apply(Log2, [x]), &Constant(0.5)])],
            (Exp2, Some((FAdd, [x, y]))) => {
                vec![apply(FMul, [&apply(Exp2, [x]), &apply(Exp2, [y])])]
            }
            _ => Vec::new(),
        });
        all.extend(match (op, a.parts(), b.parts()) {
            (FAdd | FSub, Some((factor @ (FMul | FDiv), [x, y])), Some((same, [z, w])))
                if factor == same && y == w =>
            {
                Some(apply(factor, [&apply(op, [x, z]), y]))
            }
            (FMul, Some((Sqrt, [x])), Some((Sqrt, [y]))) => {
                Some(apply(Sqrt, [&apply(FMul, [x, y])]))
            }
            (FMul, Some((Exp2, [x])), Some((Exp2, [y]))) => {
                Some(apply(Exp2, [&apply(FAdd, [x, y])]))
            }
            (FAdd, Some((Log2, [x])), Some((Log2, [y]))) => {
                Some(apply(Log2, [&apply(FMul, [x, y])]))
            }
            (FDiv, _, Some((FDiv, [x, y]))) => Some(apply(FDiv, [&apply(FMul, [a, y]), x])),
            (FDiv, _, Some((Exp2, [x]))) => Some(apply(FMul, [a, &apply(Exp2, [&negated(x)])])),
            (FSub, _, Some((FSub, [x, y]))) => Some(apply(FAdd, [&apply(FSub, [a, x]), y])),
            _ => None,
        });
        all
    }

    pub(super) fn wrong_signs(&self) -> Vec<Self> {
        vec![negated(self)]
    }

    pub(super) fn wrong_constants(&self) -> Vec<Self> {
        let Constant(value) = self else { return Vec::new() };
        vec![Constant(value + 1.0), Constant(value * 2.0), Constant(value.recip())]
    }

    pub(super) fn swapped_operands(&self) -> Vec<Self> {
        let Some((op @ (FSub | FDiv), [a, b])) = self.parts() else { return Vec::new() };
        vec![apply(op, [b, a])]
    }

    pub(super) fn dropped_operands(&self) -> Vec<Self> {
        self.parts()
            .filter(|(_, operands)| operands.len() > 1)
            .map_or(Vec::new(), |parts| parts.1.into())
    }
}
