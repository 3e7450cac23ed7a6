//! Values that move between lanes, and the repeated scalar code that vectorizers look for.

use arbitrary::Result;
use canonball_ir::{Def, Dialect, Lane, Literal, MAX_LANES, Op, Type, ValueId};

use super::Composer;

impl Composer<'_, '_> {
    /// The length of a vector that goes with one of so many `lanes`.
    fn other_length(&mut self, lanes: u8) -> Result<u8> {
        let most =
            if self.swarm.language.dialect() == Dialect::Shader { 4 } else { MAX_LANES as u8 };
        Ok(*self.u.choose(&[lanes, lanes, lanes, 2, 4, lanes / 2, lanes * 2])?.clamp(&2, &most))
    }

    pub(super) fn move_lanes(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        let from = ty.with_lanes(self.other_length(ty.lanes)?);
        if !ty.is_vector() {
            let lane = self.u.int_in_range(0..=from.lanes - 1)?;
            return self.apply(Op::ExtractLane(lane), ty, &[from], size);
        }
        if self.u.ratio(1, 3)? {
            let lane = self.u.int_in_range(0..=ty.lanes - 1)?;
            return self.apply(Op::InsertLane(lane), ty, &[ty, ty.with_lanes(1)], size);
        }
        let (mut mask, kind) = ([None; MAX_LANES], self.u.int_in_range(0..=5)?);
        for (lane, slot) in (0..ty.lanes).zip(&mut mask) {
            let own = lane % from.lanes;
            *slot = Some(match kind {
                0 => 0,
                1 => from.lanes - 1 - own,
                2 => own + from.lanes * u8::from(self.u.arbitrary::<bool>()?),
                3 => self.u.int_in_range(0..=from.lanes - 1)?,
                _ => self.u.int_in_range(0..=2 * from.lanes - 1)?,
            });
        }
        // Optimizers match a shuffle of one vector with poison as its other operand.
        if mask.iter().flatten().all(|&lane| lane < from.lanes)
            && self.swarm.language.dialect() == Dialect::Llvm
        {
            let args = [
                self.value(from, size)?,
                self.builder.constant(Literal::filled(from, Lane::Poison)),
            ];
            return self.emit(Op::Shuffle(mask), ty, &args);
        }
        self.apply(Op::Shuffle(mask), ty, &[from, from], size)
    }

    /// One operation on each lane by itself, and now and then another or none. A scalar folds the lanes together.
    pub(super) fn lanewise(&mut self, ty: Type, size: usize) -> Result<ValueId> {
        let lanes = if ty.is_vector() { ty.lanes } else { *self.u.choose(&[2, 4])? };
        if lanes > 4 {
            return self.move_lanes(ty, size);
        }
        let (scalar, vector) = (ty.with_lanes(1), ty.with_lanes(lanes));
        let [first, second] = [self.value(vector, size / 4)?, self.value(vector, 0)?];
        let (usual, odd) = (self.operation_on(scalar)?, self.operation_on(scalar)?);
        let (has_constants, fold) = (self.u.arbitrary()?, self.operation_on(scalar)?);
        let mut whole = ty.is_vector().then_some(first);
        for lane in 0..lanes {
            let mut value = self.builder.inst(Op::ExtractLane(lane), scalar, &[first]);
            if let Some(op) = *self.u.choose(&[
                Some(usual),
                Some(usual),
                Some(usual),
                Some(usual),
                Some(odd),
                None,
            ])? {
                let other = match (has_constants, &self.builder.value(second).def) {
                    (true, _) | (_, Def::Const(_)) => self.constant(scalar)?,
                    _ => self.builder.inst(Op::ExtractLane(lane), scalar, &[second]),
                };
                value = self.emit(op, scalar, &[value, other, other][..op.arity().unwrap_or(1)])?;
            }
            whole = Some(match whole {
                None => value,
                Some(whole) if ty.is_vector() => {
                    self.builder.inst(Op::InsertLane(lane), ty, &[whole, value])
                }
                Some(whole) => {
                    self.emit(fold, ty, &[value, whole, whole][..fold.arity().unwrap_or(1)])?
                }
            });
        }
        Ok(whole.expect("there are lanes"))
    }

    /// One of the swarm's that takes and gives values of this type, or else an addition.
    fn operation_on(&mut self, ty: Type) -> Result<Op> {
        let fits = |op: &Op| op.accepts(&[ty; 3][..op.arity().unwrap_or(1)], ty);
        let fitting: Vec<_> = self.swarm.operations().filter(fits).collect();
        Ok(self.u.choose(&fitting).copied().unwrap_or(Op::Math(canonball_ir::MathOp::FAdd)))
    }
}
