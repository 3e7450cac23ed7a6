//! One operation on constants that are hard for it. A constant folder has arithmetic of its own,
//! and each program can try only a few values on it.

use arbitrary::Result;
use canonball_inputs::values::{
    awkward, awkward_beside, near_a_narrow_tie, near_a_whole_tie, near_the_end_with,
};
use canonball_ir::{Float, InstructionSet, Literal, MathOp, Op, Type, ValueId};
use fastrand::Rng;

use super::{Composer, swarm::operations};

impl Composer<'_, '_> {
    pub(super) fn fold(&mut self, float: Float) -> Result<ValueId> {
        // Each further operand leaves more to go wrong.
        let arity = |op| Op::Math(op).arity().unwrap_or(1);
        let weighted = operations(self.swarm.language)
            .flat_map(|op| std::iter::repeat_n(op, 1 << (arity(op) - 1)));
        let op = *self.u.choose(&weighted.collect::<Vec<_>>())?;
        let lanes =
            if matches!(self.swarm.language, InstructionSet::Plain(_)) && self.percent(75)? {
                4
            } else {
                1
            };
        let (ty, random) =
            (Type::float(float).with_lanes(lanes), &mut Rng::with_seed(self.u.arbitrary()?));
        if !Op::Math(op).accepts(&[ty; 3][..arity(op)], ty) {
            return self.around(Op::Math(op), ty, 1);
        }
        let rows: Vec<_> = (0..lanes).map(|_| hard_operands(op, float, random)).collect();
        let operand = |at: usize| {
            self.builder.constant(Literal::from_bits(ty, rows.iter().map(|row| row[at])))
        };
        let args: Vec<_> = (0..arity(op)).map(operand).collect();
        self.emit(Op::Math(op), ty, &args)
    }
}

fn hard_operands(op: MathOp, float: Float, random: &mut Rng) -> [u64; 3] {
    use MathOp::*;
    let scalar = Type::float(float).scalar;
    let [mut a, mut b, mut c] = [(); 3].map(|()| awkward(scalar, random));
    match op {
        _ if random.u8(..4) == 0 => {}
        Floor | Ceil | FTrunc | Round | RoundEven | Rint | NearbyInt | Fract => {
            a = near_a_whole_tie(float, random)
        }
        Quantize => a = near_a_narrow_tie(float, random),
        FMul | Fma | FMulAdd => {
            b = near_the_end_with(float, a, b, random);
            let product = float.nearest(float.to_f64(a) * float.to_f64(b));
            c = if random.bool() { awkward_beside(float, product, random) } else { c };
        }
        _ => b = awkward_beside(float, a, random),
    }
    [a, b, c].map(|bits| bits & scalar.mask())
}
