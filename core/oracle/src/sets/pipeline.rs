//! The one path that every floating-point operation takes, whatever the contract: read the operands
//! (flags, flushing), compute, and deliver the result (flushing, flags).

use canonball_ir::{Classes, Flags, Float, MathOp, Op, Relations, Scalar, SignOp};
use smallvec::SmallVec;

use super::set::{Member, Origin, Set};
use crate::{
    Freedom, Freedoms,
    contract::{Flushing, OpRules},
};

/// Bounds the work of one lane. Operands this open leave next to nothing forbidden.
const MAX_COMBINATIONS: usize = 1024;

/// One way to read an operand: patterns of a single class and sign.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) class: Classes,
    pub(super) bits: Member,
    /// The subnormals that it stands for, if it is a flushed zero.
    pub(super) unflushed: Option<Member>,
}

impl Reading {
    pub(super) fn is(&self, classes: Classes) -> bool {
        classes.intersects(self.class)
    }
}

/// One instruction under one contract, for a single lane.
#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub(super) op: Op,
    pub(super) flags: Flags,
    pub(super) rules: OpRules,
    pub(super) from: Float,
    pub(super) to: Float,
}

impl Operation {
    pub(super) fn apply(&self, operands: &[&Set]) -> Set {
        let mut result = Set::after(operands);
        let readings: SmallVec<[_; 3]> = (operands.iter())
            .map(|operand| self.read(operand, self.from, self.rules.operands, &mut result))
            .collect();

        let mut raw = Set::default();
        if readings.iter().map(SmallVec::len).product::<usize>() > MAX_COMBINATIONS {
            let scalar =
                if let Op::FCmp(_) = self.op { Scalar::BOOL } else { Scalar::Float(self.to) };
            raw = Set::any(scalar, Freedom::Widened.into());
        } else {
            combinations(&readings, &mut SmallVec::new(), &mut |chosen| {
                let taken = chosen.iter().map(|reading| reading.bits.freedoms).sum();
                self.compute(chosen, taken, &mut raw);
            });
        }

        if let Op::FCmp(_) = self.op {
            result.members = raw.members;
            return result;
        }
        for mut reading in self.read(&raw, self.to, self.rules.result, &mut result) {
            if self.rules.nan.is_some() {
                reading.bits.origin = Origin::Computed;
            }
            result.add(reading.bits);
        }
        if let (Op::Math(MathOp::Canonicalize), [operand]) = (self.op, operands) {
            add_uncanonicalized(operand, self.from, &mut result);
        }
        result
    }

    /// Operands and results meet the same choices. What the flags exclude poisons `result`.
    fn read(
        &self,
        set: &Set,
        float: Float,
        flushing: Flushing,
        result: &mut Set,
    ) -> SmallVec<[Reading; 4]> {
        let mut readings = SmallVec::new();
        let mut offer = |bits: Member, unflushed| {
            let class = float.classify(bits.first);
            readings.push(Reading { class, bits, unflushed });
            if Classes::ZERO.contains(class) && self.flags.contains(Flags::NSZ) {
                let bits = bits.map(|b| b ^ float.sign_bit()).using(Freedom::InsignificantZeroSign);
                readings.push(Reading { class: class ^ Classes::ZERO, bits, unflushed });
            }
        };
        for (class, piece) in set.pieces(float) {
            if excluded_by(self.flags).contains(class) {
                result.add_poison(piece.freedoms);
            } else if !Classes::SUBNORMAL.contains(class) {
                offer(piece, None);
            } else {
                for (zero, taken) in flushing.zeros(float, piece.first & float.sign_bit()) {
                    offer(piece.map(|_| zero).using(taken), Some(piece));
                }
                flushing.kept.into_iter().for_each(|taken| offer(piece.using(taken), None));
            }
        }
        readings
    }

    fn compute(&self, operands: &[Reading], taken: Freedoms, raw: &mut Set) {
        let sign = self.from.sign_bit();
        let first = operands[0].bits.using(taken);
        match self.op {
            Op::Math(op) => self.math(op, operands, taken, raw),
            Op::Sign(op) => {
                let result = first.map(|bits| match op {
                    SignOp::FNeg => bits ^ sign,
                    SignOp::FAbs => bits & !sign,
                    SignOp::CopySign => bits & !sign | operands[1].bits.first & sign,
                });
                raw.add(result);
                if operands[0].is(Classes::NAN) {
                    self.add_nans(&operands[..1], taken | Freedom::NanChoice, raw);
                }
            }
            Op::FCmp(holds) => {
                let possible = self.relations(&operands[0], &operands[1]);
                for (answer, relations) in [(1, holds), (0, !holds)] {
                    if possible.intersects(relations) {
                        raw.add(Member::point(answer, taken));
                    }
                }
            }
            // A select or phi, handed the value that it chose.
            _ => raw.add(first),
        }
    }

    fn relations(&self, a: &Reading, b: &Reading) -> Relations {
        if a.is(Classes::NAN) || b.is(Classes::NAN) {
            return Relations::UNORDERED;
        }
        let ends = |reading: &Reading| {
            let value = |bits| {
                let magnitude = self.from.magnitude(bits) as i64;
                if self.from.is_negative(bits) { -magnitude } else { magnitude }
            };
            let (first, last) = (value(reading.bits.first), value(reading.bits.last));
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

/// The classes that make an operand or a result poison.
pub(crate) fn excluded_by(flags: Flags) -> Classes {
    let mut classes = Classes::empty();
    classes.set(Classes::NAN, flags.contains(Flags::NNAN));
    classes.set(Classes::INFINITY, flags.contains(Flags::NINF));
    classes
}

fn combinations(
    choices: &[SmallVec<[Reading; 4]>],
    chosen: &mut SmallVec<[Reading; 3]>,
    visit: &mut impl FnMut(&[Reading]),
) {
    let Some((next, rest)) = choices.split_first() else { return visit(chosen) };
    for &reading in next {
        chosen.push(reading);
        combinations(rest, chosen, visit);
        chosen.pop();
    }
}

/// LangRef lets canonicalize go if its operand is known to be canonical, or if nothing examines
/// the bits of its result.
fn add_uncanonicalized(operand: &Set, float: Float, result: &mut Set) {
    for (class, piece) in operand.pieces(float) {
        if !(Classes::SUBNORMAL | Classes::SIGNALLING_NAN).contains(class) {
            continue;
        }
        if piece.origin == Origin::Computed {
            result.add(piece.using(Freedom::AssumedCanonical));
        }
        let unexamined = Member { origin: Origin::Uncanonicalized, ..piece };
        result.add(unexamined.using(Freedom::UnexaminedCanonicalize));
    }
}
