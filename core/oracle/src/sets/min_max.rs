//! The minimums and maximums, which differ only in what they make of NaNs and zeros.

use canonball_ir::Classes;

use super::{
    hull::{Hull, rank},
    pipeline::{ClassRange, Operation},
    set::{Member, Set},
};
use crate::{Freedom, Freedoms};

impl Operation {
    pub(super) fn min_max(
        &self,
        operands: &[ClassRange],
        pick: fn(i64, i64) -> i64,
        taken: Freedoms,
        raw: &mut Set,
    ) {
        let (a, b, rule) = (&operands[0], &operands[1], self.rules.min_max);
        if let Some(more) = rule.zero_beside_other_sign {
            for (zero, other) in [(a, b), (b, a)] {
                let [own, others] = [zero, other].map(|operand| operand.bits.first);
                let wins = || match other.is(Classes::NAN) {
                    true => !rule.propagates_nan,
                    false => {
                        let ranks = [own, others].map(|bits| rank(self.to, bits));
                        self.to.is_negative(own ^ others) && pick(ranks[0], ranks[1]) == ranks[0]
                    }
                };
                if zero.is(Classes::ZERO) && wins() {
                    raw.add(Member::point(own ^ self.to.sign_bit(), taken | more));
                }
            }
        }
        if a.is(Classes::NAN) || b.is(Classes::NAN) {
            let (nan, other) = if a.is(Classes::NAN) { (a, b) } else { (b, a) };
            if rule.propagates_nan || other.is(Classes::NAN) {
                return self.add_nans(operands, taken, raw);
            }
            raw.add(other.bits.using(taken));
            let wins = if nan.is(Classes::QUIET_NAN) {
                rule.nan_for_quiet
            } else {
                rule.nan_for_signalling
            };
            return wins.into_iter().for_each(|more| self.add_nans(operands, taken | more, raw));
        }

        let flushes_one = [(a, b), (b, a)]
            .iter()
            .any(|(flushed, kept)| flushed.unflushed.is_some() && kept.is(Classes::SUBNORMAL));
        let partly = rule.partial_flush.filter(|_| flushes_one).into_iter().collect::<Freedoms>();
        let mut hull = Hull::new(self.to);
        for x in a.ends() {
            b.ends()
                .into_iter()
                .for_each(|y| hull.include(pick(rank(self.to, x), rank(self.to, y))));
        }
        hull.add_to(raw, taken | partly);

        if a.is(Classes::ZERO) && b.is(Classes::ZERO) {
            if let Some(more) = rule.unordered_zeros.filter(|_| a.class != b.class || rule.any_zero)
            {
                [0, self.to.sign_bit()]
                    .into_iter()
                    .for_each(|z| raw.add(Member::point(z, taken | more)));
            }
            for unflushed in [a.unflushed, b.unflushed].into_iter().flatten() {
                raw.add(unflushed.using(taken | Freedom::UnflushedMinMax));
            }
        }
    }
}
