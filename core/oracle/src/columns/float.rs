//! The floating-point pipeline of the exact tier, with every choice made, a column at a time.

use std::borrow::Cow;

use canonball_ir::{
    Classes, Dialect, Flags, Float, FormulaOp, MathOp, Op, Rounding, SignOp, ToIntOp, Type, Typing,
};
use itertools::izip;
use smallvec::SmallVec;

use super::{
    Column, Execution,
    choices::NanChoice,
    column::{CHOSEN_NAN, POISON},
    kernels,
};
use crate::{
    Freedom, arithmetic,
    contract::{NanRule, OpRules, OutOfRange, Quirk, Site, excluded_by},
    formula,
};

impl Execution<'_> {
    /// A math or sign operation, a comparison, or one that gives an integer.
    pub(super) fn float_operation(&self, site: Site, ty: Type, operands: &[&Column]) -> Column {
        let step = |op, flags, operands: &[&Column]| {
            self.float_operation(Site { op: Op::Math(op), flags, ..site }, ty, operands)
        };
        match (site.op, operands) {
            (Op::Math(MathOp::FMulAdd), _) if self.choices.fuses => {
                step(MathOp::Fma, site.flags, operands)
            }
            (Op::Math(MathOp::FMulAdd), &[a, b, c]) => {
                let product = step(MathOp::FMul, site.flags, &[a, b]);
                // The product is no operand of the whole, so nsz does not free its sign.
                step(MathOp::FAdd, site.flags - Flags::NSZ, &[&product, c])
            }
            (Op::Math(op), &[x, low, high])
                if let Some([max, min]) = arithmetic::clamp_steps(op) =>
            {
                step(min, site.flags, &[&step(max, site.flags, &[x, low]), high])
            }
            // If it rounds to nearest, that is within 1.5 units, wherever Vulkan bounds a division at all.
            (Op::Math(MathOp::FDiv), &[a, b])
                if self.choices.inverts_divisors
                    && self.contract.dialect() == Dialect::Shader
                    && self
                        .rules(site)
                        .is_some_and(|rules| rules.rounding == Rounding::Nearest) =>
            {
                let one = Column::new(
                    ty,
                    vec![ty.format().expect("it gives a float").one(); a.bits.len()],
                );
                let reciprocal = self.single_operation(site, ty, &[&one, b]);
                step(MathOp::FMul, site.flags, &[a, &reciprocal])
            }
            (Op::Math(MathOp::FMed3), &[a, b, c]) => {
                let [min, max] = [MathOp::MinNum, MathOp::MaxNum]
                    .map(|op| move |x: &Column, y: &Column| step(op, site.flags, &[x, y]));
                let (lower, float) = (min(a, b), ty.format().expect("it gives a float"));
                let has_nan =
                    |(&a, &b, &c)| u64::from([a, b, c].into_iter().any(|bits| float.is_nan(bits)));
                let has_nan: Vec<_> = izip!(&a.bits, &b.bits, &c.bits).map(has_nan).collect();
                let mut median = max(&lower, &min(&max(a, b), c));
                self.blend(&has_nan, &min(&lower, c), &mut median);
                median
            }
            (Op::Math(MathOp::PackRtz), &[low, high]) => {
                let (bits, marks) =
                    ([&low.bits[..], &high.bits].concat(), [&low.marks[..], &high.marks].concat());
                self.single_operation(
                    site,
                    ty,
                    &[&Column { ty: low.ty.with_lanes(2), bits, marks }],
                )
            }
            _ => self.single_operation(site, ty, operands),
        }
    }

    pub(super) fn formula(
        &self,
        op: FormulaOp,
        site: Site,
        ty: Type,
        columns: &[&Column],
    ) -> Column {
        let (rules, [float, _]) =
            self.rules(site).zip(site.formats()).expect("it takes or gives a float");
        let step = |op, formats: [Float; 2], operands: &[&Column]| {
            let site = formula::step_site(site, &rules, op, formats);
            self.single_operation(site, operands[0].ty.with_scalar(site.to), operands)
        };
        let halves = Type::float(Float::Half).with_lanes(2);
        let operands: Vec<Column> = match op.row().typing {
            Typing::PairToWord => {
                return self.bitcast(&step(MathOp::FpTrunc, [float, Float::Half], columns), ty);
            }
            Typing::WordToPair => {
                return step(
                    MathOp::FpExt,
                    [Float::Half, float],
                    &[&self.bitcast(columns[0], halves)],
                );
            }
            Typing::FloatsToLane => {
                let lanes = columns
                    .iter()
                    .flat_map(|&all| (0..all.ty.lane_count()).map(|lane| all.lane(lane)));
                lanes
                    .map(|(bits, marks)| Column { ty, bits: bits.into(), marks: marks.into() })
                    .collect()
            }
            _ => columns.iter().copied().cloned().collect(),
        };
        let constant = |value| Column::new(ty, vec![float.nearest(value); operands[0].bits.len()]);
        formula::expand(op, &operands, |op, operands| step(op, [float; 2], operands), constant)
    }

    fn single_operation(&self, site: Site, ty: Type, columns: &[&Column]) -> Column {
        let (Some(rules), Some([from, to])) = (self.rules(site), site.formats()) else {
            unreachable!("{} is no floating-point operation", site.op.name())
        };
        let mut result = Column { ty, bits: Vec::new(), marks: vec![0; columns[0].marks.len()] };
        let mut operands: SmallVec<[Cow<[u64]>; 3]> = SmallVec::new();
        let flipped =
            self.choices.flipped_operand.filter(|_| !rules.quirks.contains(Quirk::UnusedNsz));
        let flipped = flipped.map(|chosen| chosen % columns.len());
        for (position, column) in columns.iter().enumerate() {
            result.inherit_poison(column);
            let mut bits = Cow::from(&column.bits);
            if column.ty.is_float() {
                mark_excluded(rules.flags, from, &bits, &mut result.marks);
                if let Some(keep_sign) = self.choices.flushes(rules.operands) {
                    kernels::flush(from, keep_sign, bits.to_mut());
                }
                if rules.flags.contains(Flags::NSZ) && flipped == Some(position) {
                    kernels::flip_zeros(from, bits.to_mut());
                }
            }
            operands.push(bits);
        }
        let [a, b, c] = [0, 1, 2].map(|position| &*operands[position % operands.len()]);

        let sign = from.sign_bit();
        result.bits = match site.op {
            Op::FCmp(holds) => kernels::compare(from, holds, a, b),
            Op::ToInt(op) => self.whole(op, site, &rules, [a, b], &mut result.marks),
            Op::Sign(SignOp::FNeg) => a.iter().map(|a| a ^ sign).collect(),
            Op::Sign(SignOp::FAbs) => a.iter().map(|a| a & !sign).collect(),
            Op::Sign(SignOp::CopySign) => izip!(a, b).map(|(a, b)| a & !sign | b & sign).collect(),
            Op::Math(op) => {
                let mut bits = math(op, site, &rules, [a, b, c]);
                let zeros_are_alike = Some(Freedom::InsignificantZeroSign.into());
                if let Some(chosen) =
                    flipped.filter(|_| rules.min_max.unordered_zeros == zeros_are_alike)
                {
                    let of_zeros =
                        izip!(a, b, &mut bits).filter(|(a, b, _)| from.magnitude(*a | *b) == 0);
                    of_zeros.for_each(|(&a, &b, bits)| *bits = [a, b][chosen]);
                }
                if let Some(rule) = rules.nan {
                    let floats = columns.iter().filter(|column| column.ty.is_float()).count();
                    self.choose_nans(rule, [from, to], &operands[..floats], &mut bits);
                    kernels::mark(to, Classes::NAN, CHOSEN_NAN, &bits, &mut result.marks);
                }
                if site.flags.contains(Flags::NNEG) {
                    let broken = izip!(a, &mut result.marks)
                        .filter(|(a, _)| arithmetic::breaks_nneg(site, **a));
                    broken.for_each(|(_, mark)| *mark |= POISON);
                }
                bits
            }
            _ => unreachable!("{} is no floating-point operation", site.op.name()),
        };
        if ty.is_float() {
            if let Some(keep_sign) = self.choices.flushes(rules.result) {
                kernels::flush(to, keep_sign, &mut result.bits);
            }
            mark_excluded(rules.flags, to, &result.bits, &mut result.marks);
        }
        result
    }

    /// Undefined behaviour is shown as some value, which is what a device gives.
    fn whole(
        &self,
        op: ToIntOp,
        site: Site,
        rules: &OpRules,
        [a, b]: [&[u64]; 2],
        marks: &mut [u8],
    ) -> Vec<u64> {
        let poisons = rules.out_of_range == OutOfRange::Poison
            && matches!(op, ToIntOp::FpToSi | ToIntOp::FpToUi);
        let cell = |(&a, &b, mark): (_, _, &mut u8)| {
            arithmetic::whole(op, site, rules, [a, b, 0]).unwrap_or_else(|| {
                *mark |= if poisons { POISON } else { 0 };
                self.choices.arbitrary & site.to.mask()
            })
        };
        izip!(a, b, marks).map(cell).collect()
    }

    /// What the flags in force at `site` make of a value that passes through it.
    pub(super) fn moved(&self, site: Site, mut column: Column) -> Column {
        // Returning a value is as much a move as a phi is, and without an entry point that is exact.
        if self.program.environment().is_unlinked && !site.flags.contains(Flags::EXPLICIT) {
            return column;
        }
        if let Some((float, rules)) = column.ty.format().zip(self.rules(site)) {
            mark_excluded(rules.flags, float, &column.bits, &mut column.marks);
            if rules.flags.contains(Flags::NSZ) && self.choices.flipped_operand == Some(0) {
                kernels::flip_zeros(float, &mut column.bits);
            }
        }
        column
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

/// On the host where it has the operation in this rounding, and otherwise in software.
fn math(op: MathOp, site: Site, rules: &OpRules, [a, b, c]: [&[u64]; 3]) -> Vec<u64> {
    use MathOp::*;
    let [from, to] = site.formats().expect("its result is a float");
    let on_host = match op {
        _ if (op.row().rounds || matches!(op, Rint | NearbyInt))
            && rules.rounding != Rounding::Nearest =>
        {
            None
        }
        FpExt | FpTrunc => Some(kernels::convert([from, to], a)),
        _ => kernels::arithmetic(op, to, [a, b, c]),
    };
    let cell = |(&a, &b, &c)| {
        arithmetic::rounded(op, site, rules, [a, b, c]).unwrap_or(to.preferred_nan())
    };
    on_host.unwrap_or_else(|| izip!(a, b, c).map(cell).collect())
}
