//! The operations that look at bits: integer arithmetic, class tests and reshaping bitcasts.

use canonball_ir::{
    Classes, Float, IntOp, IntPredicate, Op, Promise, Resize, Scalar, Type, integer,
};
use itertools::{Itertools, iproduct};
use smallvec::SmallVec;

use super::set::{Member, Set, allow};
use crate::{Freedom, Freedoms, contract::Site};

/// Past this many patterns, an operand is taken range by range.
const MAX_ENUMERATED: u64 = 32;

/// Single patterns if there are few, and otherwise ranges of one sign.
fn parts(set: &Set, scalar: Scalar) -> SmallVec<[Member; 4]> {
    let sizes = set.examined().map(|member| (member.last - member.first).saturating_add(1));
    if sizes.fold(0, u64::saturating_add) <= MAX_ENUMERATED {
        set.examined().flat_map(|m| (m.first..=m.last).map(move |bits| m.map(|_| bits))).collect()
    } else {
        set.examined().flat_map(|member| member.halves(scalar)).collect()
    }
}

pub(super) fn integer(site: Site, operands: &[&Set]) -> Set {
    let Site { op, flags, from, to, .. } = site;
    let mut result = Set::after(operands);
    let unused = SmallVec::from_elem(Member::point(0, Freedoms::empty()), 1);
    let [a, b, c] =
        [0, 1, 2].map(|n| operands.get(n).map_or(unused.clone(), |set| parts(set, from)));
    if op.can_trap() {
        result.traps = operands[1].undefined();
    }
    for (a, b, c) in iproduct!(&a, &b, &c) {
        let taken = a.freedoms | b.freedoms | c.freedoms;
        // A zero divisor is the first of its range, and -1 the last.
        if [b.first, b.last].iter().any(|&divisor| integer::traps(op, from, a.first, divisor)) {
            allow(&mut result.traps, taken);
        }
        if [a, b, c].iter().all(|part| part.first == part.last) {
            match integer::apply(op, flags, from, to, [a.first, b.first, c.first]) {
                Some(bits) => result.add(Member::point(bits, taken)),
                None => result.add_poison(taken),
            }
            continue;
        }
        let (first, last, is_exact) = bounds(site, a, b).unwrap_or((0, to.mask(), false));
        let widened = taken | Freedom::Widened;
        result.add(Member::range(first, last, if is_exact { taken } else { widened }));
        let shift_fits = b.last < u64::from(from.width()) && flags.is_empty();
        if op.can_trap() || integer::can_poison(op, flags) && !shift_fits {
            result.add_poison(widened);
        }
    }
    // LangRef, sdiv: poison may stand for the one dividend that overflows.
    if let Some(why) = operands[0].poison.filter(|_| op.can_trap())
        && b.iter().any(|divisor| integer::traps(op, from, from.sign_bit(), divisor.last))
    {
        allow(&mut result.traps, why);
    }
    result
}

/// The least and greatest result for operands of one sign each, and whether all between occur.
fn bounds(site: Site, a: &Member, b: &Member) -> Option<(u64, u64, bool)> {
    let Site { op, from, to, .. } = site;
    let at = |a, b| integer::apply(op, Default::default(), from, to, [a, b, 0]);
    // The bits that all patterns of a range share, and a mask of the others.
    let known = |member: &Member| {
        let open = u64::MAX.checked_shr((member.first ^ member.last).leading_zeros()).unwrap_or(0);
        (member.first & !open, open)
    };
    let ((a_ones, a_open), (b_ones, b_open)) = (known(a), known(b));
    let (first, last) = match op {
        Op::Int(IntOp::And | IntOp::Or) => {
            (at(a_ones, b_ones)?, at(a_ones | a_open, b_ones | b_open)?)
        }
        Op::Int(IntOp::Xor) => {
            let (ones, open) = (a_ones ^ b_ones, a_open | b_open);
            (ones & !open, ones | open)
        }
        Op::Int(IntOp::LShr | IntOp::AShr) if b_open == 0 => {
            return Some((at(a.first, b.first)?, at(a.last, b.first)?, true));
        }
        Op::Int(IntOp::Shl) if b_open == 0 => (at(a_ones, b_ones)?, at(a_ones | a_open, b_ones)?),
        Op::Int(IntOp::Add | IntOp::Sub) if b_open == 0 => {
            let (first, last) = (at(a.first, b_ones)?, at(a.last, b_ones)?);
            return (first <= last).then_some((first, last, true));
        }
        Op::Resize(Resize::Trunc) => (at(a_ones, 0)?, at(a_ones | a_open, 0)?),
        Op::Resize(_) => return Some((at(a.first, 0)?, at(a.last, 0)?, true)),
        Op::ICmp(IntPredicate::Eq | IntPredicate::Ne) if a.first <= b.last && b.first <= a.last => {
            return Some((0, 1, true));
        }
        Op::ICmp(_) => {
            let answers = [at(a.first, b.last)?, at(a.last, b.first)?];
            return Some((answers[0] & answers[1], answers[0] | answers[1], true));
        }
        _ => return None,
    };
    Some((first, last, first == last))
}

pub(super) fn class_test(classes: Classes, float: Float, operand: &Set) -> Set {
    let mut result = Set::after(&[operand]);
    for (class, piece) in operand.examined().flat_map(|member| member.pieces(float)) {
        result.add(Member::point(classes.contains(class).into(), piece.freedoms));
    }
    result
}

/// Makes poison of what breaks the `promise`, and undefined behaviour of that if it says so.
pub(super) fn promised(promise: Promise, scalar: Scalar, set: Set) -> Set {
    let mut result = if promise.restricts() { Set::after(&[&set]) } else { set.clone() };
    let mut sort = |piece: Member, keeps: bool| {
        if keeps { result.add(piece) } else { result.add_poison(piece.freedoms) }
    };
    if let Some(float) = scalar.format().filter(|_| promise.restricts()) {
        let pieces = set.examined().flat_map(|member| member.pieces(float));
        pieces.for_each(|(class, piece)| sort(piece, !promise.never.contains(class)));
    } else if let Some([first, end]) = promise.range {
        let (low, high) = (first.min(end), first.max(end));
        let below = low.checked_sub(1).map(|last| (0, last, first > end));
        let spans =
            below.into_iter().chain([(low, high - 1, first < end), (high, u64::MAX, first > end)]);
        for ((first, last, keeps), member) in spans.cartesian_product(set.examined()) {
            member.clipped(first, last).into_iter().for_each(|piece| sort(piece, keeps));
        }
    }
    result.traps = result.undefined().filter(|_| promise.defined);
    result
}

/// One lane of a bitcast from `from`, whose lanes are `source`.
pub(super) fn bitcast(from: Type, to: Scalar, source: &[Set], lane: usize) -> Set {
    if from.scalar.width() == to.width() {
        return source[lane].clone();
    }
    let wide = Scalar::Int(64);
    let apply = |op, to, operands: &[&Set]| {
        integer(Site { to, ..Site::uniform(op, Default::default(), wide) }, operands)
    };
    let constant = |bits| Set::of(Member::point(bits, Freedoms::empty()));
    let whole = from.overlaps(to, lane).fold(constant(0), |so_far, (part, shift)| {
        let direction = Op::Int(if shift < 0 { IntOp::LShr } else { IntOp::Shl });
        let placed =
            apply(direction, wide, &[&source[part], &constant(shift.unsigned_abs().into())]);
        apply(Op::Int(IntOp::Or), wide, &[&so_far, &placed])
    });
    apply(Op::Resize(Resize::Trunc), to, &[&whole])
}
