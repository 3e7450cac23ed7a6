//! The loops. Each is portable code without branches, compiled once for each family of vector
//! instructions and chosen at run time.

use std::hint::select_unpredictable;

use canonball_ir::{Classes, Float, MathOp, Relations};
use itertools::izip;
use multiversion::multiversion;

use super::column::{CHOSEN_NAN, Column, NO_VALUE, POISON, UNDEFINED_BEHAVIOUR};

/// What [`fit`] says of a result that a legal one does not account for. One that it covers, as
/// poison covers a value, lies between this and [`SAME`].
pub(crate) const UNEXPLAINED: u8 = 0;
pub(crate) const SAME: u8 = 2;

/// An operation with fewer ignores the rest.
type Operands<'a> = [&'a [u64]; 3];

macro_rules! vectorized {
    ($($kernel:item)*) => {$(
        #[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl+fma", "x86_64+avx2+fma"))]
        $kernel
    )*};
}

vectorized! {
    /// The host's arithmetic, in its default mode, if it has the operation. A NaN result has no
    /// meaningful bits yet.
    pub(super) fn arithmetic(op: MathOp, to: Float, operands: Operands) -> Option<Vec<u64>> {
        let mut out = vec![0; operands[0].len()];
        // Constant formats let the conversions inline.
        let computed = match to {
            Float::Half => compute(op, Float::Half, operands, &mut out),
            Float::Single => compute(op, Float::Single, operands, &mut out),
            Float::Double => compute(op, Float::Double, operands, &mut out),
            Float::BFloat => compute(op, Float::BFloat, operands, &mut out),
        };
        computed.then_some(out)
    }

    pub(super) fn convert([from, to]: [Float; 2], values: &[u64]) -> Vec<u64> {
        values.iter().map(|&bits| to.nearest(from.to_f64(bits))).collect()
    }

    pub(super) fn flush(float: Float, keep_sign: bool, values: &mut [u64]) {
        let kept = if keep_sign { float.sign_bit() } else { 0 };
        for bits in values {
            *bits = if float.is_subnormal(*bits) { *bits & kept } else { *bits };
        }
    }

    pub(super) fn flip_zeros(float: Float, values: &mut [u64]) {
        for bits in values {
            *bits ^= if float.magnitude(*bits) == 0 { float.sign_bit() } else { 0 };
        }
    }

    pub(super) fn replace_nans(float: Float, nan: u64, values: &mut [u64]) {
        for bits in values {
            *bits = if float.is_nan(*bits) { nan } else { *bits };
        }
    }

    /// Where the result and the operand `nans` both hold a NaN, the result becomes the operand's.
    pub(super) fn propagate_nans(formats: [Float; 2], quiet: bool, nans: &[u64], out: &mut [u64]) {
        let [from, to] = formats;
        // With constant formats the loop has no branch.
        match (from == to, to) {
            (true, Float::Half) => propagate([Float::Half; 2], quiet, nans, out),
            (true, Float::Single) => propagate([Float::Single; 2], quiet, nans, out),
            (true, Float::Double) => propagate([Float::Double; 2], quiet, nans, out),
            (true, Float::BFloat) | (false, _) => propagate(formats, quiet, nans, out),
        }
    }

    /// Adds `mark` to each value in one of the `classes`.
    pub(super) fn mark(float: Float, classes: Classes, mark: u8, values: &[u64], marks: &mut [u8]) {
        // Nearly every operation asks for the NaNs, which are one range of magnitudes.
        let mut rest = classes;
        if classes.contains(Classes::NAN) {
            mark_within(float.sign_bit() - 1, [float.infinity() + 1, float.sign_bit() - 1], mark, values, marks);
            rest -= Classes::NAN;
        }
        if !rest.is_empty() {
            for (class, first, last) in float.class_ranges() {
                if rest.contains(class) {
                    mark_within(u64::MAX, [first, last], mark, values, marks);
                }
            }
        }
    }

    /// Those of the values that are not marked as `ignored`.
    pub(super) fn classes(float: Float, values: &[u64], marks: &[u8], ignored: u8) -> Classes {
        let (sign, normal, infinity, quiet) = (float.sign_bit(), float.min_normal(), float.infinity(), float.preferred_nan());
        let mut found = 0;
        for (&bits, &mark) in values.iter().zip(marks) {
            let magnitude = bits & (sign - 1);
            let size = u64::from(magnitude > 0) + u64::from(magnitude >= normal) + u64::from(magnitude >= infinity);
            let number = select_unpredictable(bits >= sign, 5 - size, 6 + size);
            let number = select_unpredictable(magnitude > infinity, u64::from(magnitude >= quiet), number);
            found |= u64::from(mark & ignored == 0) << number;
        }
        Classes::from_bits_truncate(found as u16)
    }

    /// Sets each cell of `fits` to how the `seen` result stands to the `legal` one.
    pub(crate) fn fit(legal: &Column, seen: &Column, fits: &mut [u8]) {
        // An integer has no chosen NaN, so any format will do.
        let float = legal.ty.format().unwrap_or(Float::Double);
        let (unsigned, quiet, preferred) = (float.sign_bit() - 1, float.quiet_bit(), float.preferred_nan());
        for (fit, &own, &own_marks, &bits, &marks) in izip!(fits, &legal.bits, &legal.marks, &seen.bits, &seen.marks) {
            let (lacks, own_lacks) = (marks & NO_VALUE, own_marks & NO_VALUE);
            let is_same = (lacks == own_lacks) & ((lacks != 0) | (own == bits));
            let (own, bits) = (own & unsigned, bits & unsigned);
            let is_another_nan = (bits == own) | (bits == own | quiet) | (bits == preferred);
            let is_covered = is_same
                | (own_marks & UNDEFINED_BEHAVIOUR != 0)
                | (own_marks & POISON != 0) & (marks & UNDEFINED_BEHAVIOUR == 0)
                | (own_marks & CHOSEN_NAN != 0) & (lacks == 0) & is_another_nan;
            *fit = u8::from(is_covered) + u8::from(is_same);
        }
    }

    pub(super) fn compare(float: Float, holds: Relations, a: &[u64], b: &[u64]) -> Vec<u64> {
        let [equal, greater, less, unordered] =
            [0, 1, 2, 3].map(|bit| u64::from(holds.bits() >> bit & 1));
        let value = |bits| {
            let magnitude = float.magnitude(bits) as i64;
            if float.is_negative(bits) { -magnitude } else { magnitude }
        };
        let mut out = vec![0; a.len()];
        each([a, b, b], &mut out, |a, b, _| {
            let unequal = if value(a) < value(b) { less } else { greater };
            let ordered = if value(a) == value(b) { equal } else { unequal };
            if float.is_nan(a) | float.is_nan(b) { unordered } else { ordered }
        });
        out
    }

    /// Overwrites the cells where `when` is not zero.
    pub(super) fn blend(when: &[u64], new: (&[u64], &[u8]), bits: &mut [u64], marks: &mut [u8]) {
        for ((bits, &new), &when) in bits.iter_mut().zip(new.0).zip(when) {
            *bits = if when != 0 { new } else { *bits };
        }
        for ((marks, &new), &when) in marks.iter_mut().zip(new.1).zip(when) {
            *marks = if when != 0 { new } else { *marks };
        }
    }
}

#[inline(always)]
fn mark_within(mask: u64, [first, last]: [u64; 2], mark: u8, values: &[u64], marks: &mut [u8]) {
    for (marks, &bits) in marks.iter_mut().zip(values) {
        *marks |= if (bits & mask).wrapping_sub(first) <= last - first { mark } else { 0 };
    }
}

#[inline(always)]
fn propagate([from, to]: [Float; 2], quiet: bool, nans: &[u64], out: &mut [u64]) {
    for (out, &operand) in out.iter_mut().zip(nans) {
        let moved = if from == to { operand } else { from.move_nan(operand, to) };
        let moved = moved | if quiet | !to.is_nan(moved) { to.quiet_bit() } else { 0 };
        *out = select_unpredictable(from.is_nan(operand) & to.is_nan(*out), moved, *out);
    }
}

#[inline(always)]
fn each([a, b, c]: Operands, out: &mut [u64], cell: impl Fn(u64, u64, u64) -> u64) {
    for (((out, &a), &b), &c) in out.iter_mut().zip(a).zip(b).zip(c) {
        *out = cell(a, b, c);
    }
}

/// Double has over twice the precision of the narrower formats, so rounding to it first changes no
/// sum, product, quotient or root. It holds a half fma too; a float fma needs the host's own.
#[inline(always)]
fn compute(op: MathOp, float: Float, operands: Operands, out: &mut [u64]) -> bool {
    let wide = |bits| float.to_f64(bits);
    let single = |bits| f32::from_bits(bits as u32);
    let rank = |bits| float.magnitude(bits) as i64 ^ -i64::from(float.is_negative(bits));
    let pick =
        |a, b, a_wins: bool| if float.is_nan(b) | (!float.is_nan(a) & a_wins) { a } else { b };
    let pick_nan =
        |a, b, a_wins: bool| if float.is_nan(a) | (!float.is_nan(b) & a_wins) { a } else { b };
    match op {
        MathOp::FAdd => each(operands, out, |a, b, _| float.nearest(wide(a) + wide(b))),
        MathOp::FSub => each(operands, out, |a, b, _| float.nearest(wide(a) - wide(b))),
        MathOp::FMul => each(operands, out, |a, b, _| float.nearest(wide(a) * wide(b))),
        MathOp::FDiv => each(operands, out, |a, b, _| float.nearest(wide(a) / wide(b))),
        MathOp::Fma => match float {
            Float::Single => each(operands, out, |a, b, c| {
                single(a).mul_add(single(b), single(c)).to_bits().into()
            }),
            // Its addend can be too small for double to notice, and still decide a tie.
            Float::BFloat => return false,
            Float::Half | Float::Double => {
                each(operands, out, |a, b, c| float.nearest(wide(a).mul_add(wide(b), wide(c))))
            }
        },
        MathOp::Sqrt => each(operands, out, |a, _, _| float.nearest(wide(a).sqrt())),
        MathOp::Floor => each(operands, out, |a, _, _| float.nearest(wide(a).floor())),
        MathOp::Ceil => each(operands, out, |a, _, _| float.nearest(wide(a).ceil())),
        MathOp::FTrunc => each(operands, out, |a, _, _| float.nearest(wide(a).trunc())),
        MathOp::Round => each(operands, out, |a, _, _| float.nearest(wide(a).round())),
        MathOp::RoundEven | MathOp::Rint | MathOp::NearbyInt => {
            each(operands, out, |a, _, _| float.nearest(wide(a).round_ties_even()));
        }
        MathOp::MinNum | MathOp::MinimumNum | MathOp::FMin => {
            each(operands, out, |a, b, _| pick(a, b, rank(a) < rank(b)));
        }
        MathOp::MaxNum | MathOp::MaximumNum | MathOp::FMax => {
            each(operands, out, |a, b, _| pick(a, b, rank(a) > rank(b)));
        }
        MathOp::Minimum => each(operands, out, |a, b, _| pick_nan(a, b, rank(a) < rank(b))),
        MathOp::Maximum => each(operands, out, |a, b, _| pick_nan(a, b, rank(a) > rank(b))),
        MathOp::Canonicalize => out.copy_from_slice(operands[0]),
        _ => return false,
    }
    true
}
