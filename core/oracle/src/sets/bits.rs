//! The operations that look at bits: integer arithmetic, class tests and reshaping bitcasts.

use canonball_ir::{Classes, Float, Inst, Scalar, Type};
use itertools::Itertools;

use super::set::{Member, Set};
use crate::{Freedom, Freedoms, freedom::weight, integer};

/// Past this many patterns in an operand, the result is taken to be anything.
const MAX_ENUMERATED: u64 = 32;

fn enumerate(set: &Set) -> Option<impl Iterator<Item = (u64, Freedoms)> + Clone> {
    let sizes = set.examined().map(|member| (member.last - member.first).saturating_add(1));
    (sizes.fold(0, u64::saturating_add) <= MAX_ENUMERATED).then(|| {
        set.examined().flat_map(|m| (m.first..=m.last).map(move |bits| (bits, m.freedoms)))
    })
}

/// The justification for a result that was given up on.
fn widened(operands: &[&Set]) -> Freedoms {
    let widest = |set: &&Set| {
        let members = set.examined().map(|member| member.freedoms - Freedom::DISPUTED);
        members.max_by_key(|&freedoms| weight(freedoms))
    };
    operands.iter().filter_map(widest).sum::<Freedoms>() | Freedom::Widened
}

pub(super) fn integer(inst: &Inst, from: Scalar, to: Scalar, operands: &[&Set]) -> Set {
    let mut result = Set::after(operands);
    let unused = Set::of(Member::point(0, Freedoms::empty()));
    let second = operands.get(1).copied().unwrap_or(&unused);
    let Some((left, right)) = enumerate(operands[0]).zip(enumerate(second)) else {
        result.unite(&Set::any(to, widened(operands)), Freedoms::empty());
        if integer::can_poison(inst.op, inst.flags) {
            result.add_poison(widened(operands));
        }
        return result;
    };
    for ((a, a_took), (b, b_took)) in left.cartesian_product(right) {
        match integer::apply(inst.op, inst.flags, from, to, a, b) {
            Some(bits) => result.add(Member::point(bits, a_took | b_took)),
            None => result.add_poison(a_took | b_took),
        }
    }
    result
}

pub(super) fn class_test(classes: Classes, float: Float, operand: &Set) -> Set {
    let mut result = Set::after(&[operand]);
    for (class, piece) in operand.examined().flat_map(|member| member.pieces(float)) {
        result.add(Member::point(classes.contains(class).into(), piece.freedoms));
    }
    result
}

/// Makes poison of the classes that `nofpclass` rules out.
pub(super) fn without_classes(never: Classes, ty: Type, set: Set) -> Set {
    let Some(float) = ty.format().filter(|_| !never.is_empty()) else { return set };
    let mut result = Set::after(&[&set]);
    for (class, piece) in set.examined().flat_map(|member| member.pieces(float)) {
        if never.contains(class) { result.add_poison(piece.freedoms) } else { result.add(piece) }
    }
    result
}

/// One lane of a bitcast from `from`, whose lanes are `source`.
pub(super) fn bitcast(from: Type, to: Scalar, source: &[Set], lane: usize) -> Set {
    if from.scalar.width() == to.width() {
        return source[lane].clone();
    }
    let mut result = Set::of(Member::point(0, Freedoms::empty()));
    for (part, shift) in from.overlaps(to, lane) {
        let operands = [&result, &source[part]];
        let mut next = Set::after(&operands);
        match enumerate(operands[0]).zip(enumerate(operands[1])) {
            Some((so_far, part)) => {
                for ((low, a_took), (bits, b_took)) in so_far.cartesian_product(part) {
                    next.add(Member::point(low | integer::place(bits, shift, to), a_took | b_took));
                }
            }
            None => next.unite(&Set::any(to, widened(&operands)), Freedoms::empty()),
        }
        result = next;
    }
    result
}
