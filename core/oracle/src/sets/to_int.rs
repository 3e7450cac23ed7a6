//! The integers that one combination of operand ranges can give.

use canonball_ir::{Classes, Monotonicity, ToIntOp};
use itertools::Itertools;

use super::{
    math::{corners, each_point},
    pipeline::{ClassRange, Operation},
    set::{Member, Set, allow},
};
use crate::{
    Freedom, Freedoms, arithmetic,
    contract::{OpRules, OutOfRange},
};

impl Operation {
    pub(super) fn integer_result(
        &self,
        op: ToIntOp,
        operands: &[ClassRange],
        taken: Freedoms,
        raw: &mut Set,
    ) {
        let mut compute = |operands: &[ClassRange]| match op {
            ToIntOp::RemQuo => self.quotient(operands, taken, raw),
            ToIntOp::FpToSi | ToIntOp::FpToUi | ToIntOp::FrexpExponent => {
                self.between_corners(op, operands, taken, raw)
            }
        };
        if op.row().monotonicity == Monotonicity::Monotonic {
            compute(operands);
        } else if !each_point(operands, &mut compute) {
            raw.add_any(self.site.to, taken | Freedom::Widened);
        }
    }

    fn between_corners(
        &self,
        op: ToIntOp,
        operands: &[ClassRange],
        taken: Freedoms,
        raw: &mut Set,
    ) {
        let to = self.site.to;
        let fits = |corner| arithmetic::whole(op, self.site, &self.rules, corner).is_some();
        if !corners(operands).all(fits) {
            match self.rules.out_of_range {
                _ if op == ToIntOp::FrexpExponent => {
                    raw.add_any(to, taken | Freedom::OutsideDomain)
                }
                OutOfRange::UndefinedBehaviour => {
                    allow(&mut raw.traps, taken);
                    raw.add_any(to, taken | Freedom::UndefinedBehaviour);
                }
                OutOfRange::AnyValue => raw.add_poison(taken | Freedom::OutsideDomain),
                OutOfRange::Poison | OutOfRange::Clamped { .. } => raw.add_poison(taken),
            }
            if !corners(operands).any(fits) {
                return;
            }
        }

        // Clamping gives the last value that fits, for an end that does not.
        let out_of_range = match self.rules.out_of_range {
            clamped @ OutOfRange::Clamped { .. } => clamped,
            _ => OutOfRange::Clamped { nan: 0 },
        };
        let rules = OpRules { out_of_range, ..self.rules };
        let ends = corners(operands).map(|corner| {
            match arithmetic::whole(op, self.site, &rules, corner) {
                Some(bits) if op == ToIntOp::FpToUi => i128::from(bits),
                Some(bits) => to.signed(bits).into(),
                None => 0,
            }
        });
        let Some((low, high)) = ends.minmax().into_option() else { return };
        for (low, high) in [(low, high.min(-1)), (low.max(0), high)] {
            if low <= high {
                raw.add(Member::range(low as u64 & to.mask(), high as u64 & to.mask(), taken));
            }
        }
    }

    /// Any integer with the quotient's sign and low bits.
    fn quotient(&self, operands: &[ClassRange], taken: Freedoms, raw: &mut Set) {
        let (to, [x, y]) = (self.site.to, [0, 1].map(|position| operands[position].bits.first));
        let Some(bits) = arithmetic::whole(ToIntOp::RemQuo, self.site, &self.rules, [x, y, 0])
        else {
            return raw.add_any(to, taken | Freedom::OutsideDomain);
        };
        raw.add(Member::point(bits, taken));
        let is_invalid = operands[0].is(Classes::NAN | Classes::INFINITY)
            || operands[1].is(Classes::NAN | Classes::ZERO);
        if is_invalid {
            return;
        }
        let fixed_low_bits = arithmetic::quotient_bits(&self.rules);
        let low_mask = ((1 << fixed_low_bits) - 1) & to.mask();
        let sign = if self.from.is_negative(x ^ y) { to.sign_bit() } else { 0 };
        let [first, last] =
            [sign, sign | (to.sign_bit() - 1)].map(|end| end & !low_mask | bits & low_mask);
        raw.add(Member {
            fixed_low_bits,
            ..Member::range(first, last, taken | Freedom::QuotientBits)
        });
    }
}
