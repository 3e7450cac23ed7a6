//! The one path that every floating-point operation takes, whatever the contract: read the operands
//! (flags, flushing), compute, and deliver the result (flushing, flags).

use canonball_ir::{Classes, Flags, Float, MathOp, Op, Relations, Scalar, SignOp};
use itertools::iproduct;
use smallvec::SmallVec;

use super::set::{Member, Origin, Set, allow};
use crate::{
    Freedom, Freedoms,
    contract::{Flushing, OpRules, Quirk, Site, excluded_by},
};

/// Bounds the work of one lane. Operands this open leave next to nothing forbidden.
const MAX_COMBINATIONS: usize = 1024;

/// Some of the bit patterns that an operand or a result may have, all of one class and sign.
#[derive(Clone, Copy)]
pub(super) struct ClassRange {
    /// Empty for an integer.
    pub(super) class: Classes,
    pub(super) bits: Member,
    /// The subnormals that it stands for, if it is a flushed zero.
    pub(super) unflushed: Option<Member>,
    /// Whether it is a subnormal that counts only if the operation gives it back.
    pub(super) must_pass_through: bool,
}

impl ClassRange {
    pub(super) fn is(&self, classes: Classes) -> bool {
        classes.intersects(self.class)
    }

    pub(super) const fn ends(&self) -> [u64; 2] {
        [self.bits.first, self.bits.last]
    }
}

/// One instruction under one contract, for a single lane.
#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub(super) site: Site,
    pub(super) rules: OpRules,
    pub(super) from: Float,
    pub(super) to: Float,
}

impl Operation {
    pub(super) fn apply(&self, operands: &[&Set]) -> Set {
        let mut result = Set::after(operands);
        let mut ranges: SmallVec<[_; 3]> = SmallVec::new();
        for (position, operand) in operands.iter().enumerate() {
            ranges.push(match if position == 0 { self.site.from } else { self.site.last } {
                Scalar::Float(float) => {
                    self.read(operand, float, self.rules.operands, self.rules.flags, &mut result)
                }
                integer @ Scalar::Int(_) => read_integer(operand, integer),
            });
        }

        let mut raw = Set::default();
        if ranges.iter().map(SmallVec::len).product::<usize>() > MAX_COMBINATIONS {
            raw.add_any(self.site.to, Freedom::Widened.into());
        } else {
            combinations(&ranges, &mut SmallVec::new(), &mut |chosen| {
                let taken = chosen.iter().map(|range| range.bits.freedoms).sum();
                match chosen.iter().find(|range| range.must_pass_through) {
                    Some(kept) => self.pass_through(kept.bits, chosen, taken, &mut raw),
                    None => self.compute(chosen, taken, &mut raw),
                }
            });
        }
        raw.poison.into_iter().for_each(|why| result.add_poison(why));
        raw.traps.into_iter().for_each(|why| allow(&mut result.traps, why));

        if self.site.to.format().is_none() {
            result.members = raw.members;
            return result;
        }
        let flags =
            self.rules.flags - Flags::NSZ.when(self.rules.quirks.contains(Quirk::NszOnOperands));
        for mut range in self.read(&raw, self.to, self.rules.result, flags, &mut result) {
            if self.rules.nan.is_some() {
                // Nothing can take a subnormal to have been flushed by an operation that must keep it.
                let is_owed = range.is(Classes::SUBNORMAL) && self.rules.result == Flushing::NEVER;
                range.bits.origin = if is_owed { Origin::Given } else { Origin::Computed };
            }
            result.add(range.bits);
        }
        if let (Op::Math(MathOp::Canonicalize), [operand]) = (self.site.op, operands) {
            add_uncanonicalized(operand, self.from, &self.rules, &mut result);
        }
        result
    }

    /// Operands and results meet the same choices. What the flags exclude poisons `result`.
    fn read(
        &self,
        set: &Set,
        float: Float,
        flushing: Flushing,
        flags: Flags,
        result: &mut Set,
    ) -> SmallVec<[ClassRange; 4]> {
        let doubted = self.rules.doubted;
        let other_zero = match flags.contains(Flags::NSZ) {
            true => Some(Freedom::InsignificantZeroSign),
            false => doubted.contains(Flags::NSZ).then_some(Freedom::UnprotectedSpecial),
        };
        let mut ranges = SmallVec::new();
        let mut offer = |bits: Member, unflushed, must_pass_through| {
            let class = float.classify(bits.first);
            let range = ClassRange { class, bits, unflushed, must_pass_through };
            ranges.push(range);
            if let Some(freedom) = other_zero.filter(|_| Classes::ZERO.contains(class)) {
                let bits = bits.map(|bits| bits ^ float.sign_bit()).using(freedom);
                ranges.push(ClassRange { class: class ^ Classes::ZERO, bits, ..range });
            }
        };
        for (class, piece) in set.pieces(float) {
            if excluded_by(doubted).contains(class) {
                result.add_poison(piece.freedoms | Freedom::UnprotectedSpecial);
            }
            if excluded_by(flags).contains(class) {
                result.add_poison(piece.freedoms);
            } else if !Classes::SUBNORMAL.contains(class) {
                offer(piece, None, false);
            } else {
                for (zero, taken) in flushing.zeros(float, piece.first & float.sign_bit()) {
                    offer(piece.map(|_| zero).using(taken), Some(piece), false);
                }
                for (allowed, must_pass_through) in
                    [(flushing.kept, false), (flushing.passed_through, true)]
                {
                    allowed
                        .into_iter()
                        .for_each(|taken| offer(piece.using(taken), None, must_pass_through));
                }
            }
        }
        ranges
    }

    /// Adds those results on `operands` that have the magnitude of the subnormal that was `kept`.
    fn pass_through(&self, kept: Member, operands: &[ClassRange], taken: Freedoms, raw: &mut Set) {
        if self.site.to.format().is_none() {
            return;
        }
        let mut all = Set::default();
        self.compute(operands, taken, &mut all);
        let kept = kept.map(|bits| self.from.convert(self.from.magnitude(bits), self.to));
        for (member, sign) in iproduct!(&all.members, [0, self.to.sign_bit()]) {
            member
                .clipped(kept.first | sign, kept.last | sign)
                .into_iter()
                .for_each(|same| raw.add(same));
        }
    }

    fn compute(&self, operands: &[ClassRange], taken: Freedoms, raw: &mut Set) {
        let sign = self.from.sign_bit();
        let first = operands[0].bits.using(taken);
        let moved = match self.site.op {
            Op::Math(op) => return self.math(op, operands, taken, raw),
            Op::ToInt(op) => return self.integer_result(op, operands, taken, raw),
            Op::FCmp(holds) => {
                let possible = self.relations(&operands[0], &operands[1]);
                for (answer, relations) in [(1, holds), (0, !holds)] {
                    if possible.intersects(relations) {
                        raw.add(Member::point(answer, taken));
                    }
                }
                return;
            }
            Op::Sign(op) => first.map(|bits| match op {
                SignOp::FNeg => bits ^ sign,
                SignOp::FAbs => bits & !sign,
                SignOp::CopySign => bits & !sign | operands[1].bits.first & sign,
            }),
            // A move, handed the value that passes through it.
            _ => first,
        };
        raw.add(moved);
        if operands[0].is(Classes::NAN) {
            self.add_nans(&operands[..1], taken | Freedom::NanChoice, raw);
        }
    }

    fn relations(&self, a: &ClassRange, b: &ClassRange) -> Relations {
        if a.is(Classes::NAN) || b.is(Classes::NAN) {
            return Relations::UNORDERED;
        }
        let ends = |range: &ClassRange| {
            let value = |bits| {
                let magnitude = self.from.magnitude(bits) as i64;
                if self.from.is_negative(bits) { -magnitude } else { magnitude }
            };
            let (first, last) = (value(range.bits.first), value(range.bits.last));
            (first.min(last), first.max(last))
        };
        let ((a_low, a_high), (b_low, b_high)) = (ends(a), ends(b));
        let mut possible = Relations::empty();
        possible.set(Relations::LESS, a_low < b_high);
        possible.set(Relations::GREATER, a_high > b_low);
        possible.set(Relations::EQUAL, a_low <= b_high && b_low <= a_high);
        possible
    }
}

fn read_integer(set: &Set, scalar: Scalar) -> SmallVec<[ClassRange; 4]> {
    let halves = set.examined().flat_map(|member| member.halves(scalar));
    halves
        .map(|bits| ClassRange {
            class: Classes::empty(),
            bits,
            unflushed: None,
            must_pass_through: false,
        })
        .collect()
}

fn combinations(
    choices: &[SmallVec<[ClassRange; 4]>],
    chosen: &mut SmallVec<[ClassRange; 3]>,
    visit: &mut impl FnMut(&[ClassRange]),
) {
    let Some((next, rest)) = choices.split_first() else { return visit(chosen) };
    for &range in next {
        chosen.push(range);
        combinations(rest, chosen, visit);
        chosen.pop();
    }
}

/// LangRef lets canonicalize go if its operand is known to be canonical, or if nothing examines
/// the bits of its result.
fn add_uncanonicalized(operand: &Set, float: Float, rules: &OpRules, result: &mut Set) {
    for (class, piece) in operand.pieces(float) {
        if !(Classes::SUBNORMAL | Classes::SIGNALLING_NAN).contains(class) {
            continue;
        }
        if piece.origin == Origin::Computed && rules.assumes_canonical {
            result.add(piece.using(Freedom::AssumedCanonical));
        }
        let unexamined = Member { origin: Origin::Uncanonicalized, ..piece };
        result.add(unexamined.using(Freedom::UnexaminedCanonicalize));
    }
}
