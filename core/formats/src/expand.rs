//! Operations spelled out in simpler ones, for a target that lacks them.

use canonball_ir::{Builder, Classes, Denormals, Float, IntOp, IntPredicate, Op, ValueId};

/// `is.fpclass` on the bits of `x`: each run of wanted patterns is one comparison.
pub(crate) fn class_test(
    builder: &mut Builder,
    x: ValueId,
    float: Float,
    classes: Classes,
) -> ValueId {
    let int = builder.type_of(x).as_int();
    let (mut bits, ranges) = (builder.inst(Op::Bitcast, int, &[x]), float.class_ranges());
    let wanted = ranges.map(|range| classes.contains(range.0));
    let mut ranges = &ranges[..];
    if wanted[..6] == wanted[6..] {
        let low_bits = builder.splat(int, float.sign_bit() - 1);
        (bits, ranges) = (builder.inst(Op::Int(IntOp::And), int, &[bits, low_bits]), &ranges[..6]);
    }
    let mut answer = None;
    for run in ranges.split(|range| !classes.contains(range.0)).filter(|run| !run.is_empty()) {
        let (first, last) = (run[0].1, run[run.len() - 1].2);
        let [start, size] = [first, last - first].map(|bits| builder.splat(int, bits));
        let offset = builder.inst(Op::Int(IntOp::Sub), int, &[bits, start]);
        let inside = builder.inst(Op::ICmp(IntPredicate::Ule), int.as_bool(), &[offset, size]);
        let either = |others| builder.inst(Op::Int(IntOp::Or), int.as_bool(), &[others, inside]);
        answer = Some(answer.map_or(inside, either));
    }
    answer.unwrap_or_else(|| builder.splat(int.as_bool(), 0))
}

/// `canonicalize` as class tests, and selects that quiet and flush on the bits.
pub fn canonicalize_by_class(
    builder: &mut Builder,
    x: ValueId,
    float: Float,
    modes: Denormals,
) -> ValueId {
    let quiet = patch(builder, x, Classes::SIGNALLING_NAN, IntOp::Or, float.quiet_bit());
    match modes.flushes() {
        true => patch(builder, quiet, Classes::SUBNORMAL, IntOp::And, float.sign_bit()),
        false => quiet,
    }
}

/// `x`, or where it is in `classes`, its bits combined with `mask`.
fn patch(builder: &mut Builder, x: ValueId, classes: Classes, op: IntOp, mask: u64) -> ValueId {
    let ty = builder.type_of(x);
    let applies = builder.inst(Op::IsFpClass(classes), ty.as_bool(), &[x]);
    let operands = [builder.inst(Op::Bitcast, ty.as_int(), &[x]), builder.splat(ty.as_int(), mask)];
    let bits = builder.inst(Op::Int(op), ty.as_int(), &operands);
    let patched = builder.inst(Op::Bitcast, ty, &[bits]);
    builder.inst(Op::Select, ty, &[applies, patched, x])
}
