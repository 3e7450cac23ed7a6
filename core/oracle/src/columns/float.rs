//! The floating-point pipeline of the exact tier, with every choice made, a column at a time.

use std::borrow::Cow;

use canonball_ir::{Classes, Flags, Float, Inst, Op, SignOp, Type};
use smallvec::SmallVec;

use super::{
    Column, Execution,
    choices::NanChoice,
    column::{CHOSEN_NAN, POISON},
    kernels,
};
use crate::{contract::NanRule, sets::excluded_by};

impl Execution<'_> {
    /// A math or sign operation, or a comparison.
    pub(super) fn float_operation(&self, inst: &Inst, ty: Type) -> Column {
        let from = self.program.type_of(inst.args[0]).format().expect("its operands are floats");
        let to = ty.format().unwrap_or(from);
        let rules =
            self.contract.rules(inst.op, inst.flags, self.program.environment(), [from, to]);

        let mut marks = self.inherited_poison(inst);
        let mut operands: SmallVec<[Cow<[u64]>; 3]> = SmallVec::new();
        for (position, &arg) in inst.args.iter().enumerate() {
            let mut bits = Cow::from(&self.value(arg).bits);
            mark_excluded(inst.flags, from, &bits, &mut marks);
            if let Some(keep_sign) = self.choices.flushes(rules.operands) {
                kernels::flush(from, keep_sign, bits.to_mut());
            }
            let flipped = self.choices.flipped_operand.map(|chosen| chosen % inst.args.len());
            if inst.flags.contains(Flags::NSZ) && flipped == Some(position) {
                kernels::flip_zeros(from, bits.to_mut());
            }
            operands.push(bits);
        }
        let [a, b, c] = [0, 1, 2].map(|position| &*operands[position % operands.len()]);

        let sign = from.sign_bit();
        let mut bits = match inst.op {
            Op::FCmp(holds) => {
                return Column { ty, bits: kernels::compare(from, holds, a, b), marks };
            }
            Op::Sign(SignOp::FNeg) => a.iter().map(|a| a ^ sign).collect(),
            Op::Sign(SignOp::FAbs) => a.iter().map(|a| a & !sign).collect(),
            Op::Sign(SignOp::CopySign) => {
                a.iter().zip(b).map(|(a, b)| a & !sign | b & sign).collect()
            }
            Op::Math(op) => {
                let mut bits = kernels::arithmetic(op, [from, to], [a, b, c]);
                if let Some(rule) = rules.nan {
                    self.choose_nans(rule, [from, to], &operands, &mut bits);
                    kernels::mark(to, Classes::NAN, CHOSEN_NAN, &bits, &mut marks);
                }
                bits
            }
            _ => unreachable!("{} is no floating-point operation", inst.op.name()),
        };
        if let Some(keep_sign) = self.choices.flushes(rules.result) {
            kernels::flush(to, keep_sign, &mut bits);
        }
        mark_excluded(inst.flags, to, &bits, &mut marks);
        Column { ty, bits, marks }
    }

    /// The flags of a select or phi bear on the operand that it chose.
    pub(super) fn with_flags(&self, flags: Flags, mut chosen: Column) -> Column {
        if let Some(float) = chosen.ty.format() {
            mark_excluded(flags, float, &chosen.bits, &mut chosen.marks);
            if flags.contains(Flags::NSZ) && self.choices.flipped_operand == Some(0) {
                kernels::flip_zeros(float, &mut chosen.bits);
            }
        }
        chosen
    }

    /// The host's own NaN is never kept: it differs from one processor to the next.
    fn choose_nans(
        &self,
        rule: NanRule,
        [from, to]: [Float; 2],
        operands: &[Cow<[u64]>],
        out: &mut [u64],
    ) {
        let negative = self.choices.nan == NanChoice::NegativePreferred;
        kernels::replace_nans(
            to,
            to.preferred_nan() | if negative { to.sign_bit() } else { 0 },
            out,
        );
        let mut propagate =
            |quiet, operand| kernels::propagate_nans([from, to], quiet, operand, out);
        match self.choices.nan {
            NanChoice::NegativePreferred => {}
            NanChoice::FirstOperandQuieted => {
                operands.iter().rev().for_each(|o| propagate(true, o))
            }
            NanChoice::LastOperandUnchanged => {
                operands.iter().for_each(|operand| propagate(!rule.unchanged, operand));
            }
        }
    }
}

fn mark_excluded(flags: Flags, float: Float, bits: &[u64], marks: &mut [u8]) {
    if !excluded_by(flags).is_empty() {
        kernels::mark(float, excluded_by(flags), POISON, bits, marks);
    }
}
