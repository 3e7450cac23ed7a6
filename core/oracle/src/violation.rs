//! Finds the guarantee that forbidden bits broke, from the bits themselves wherever they show it.

use canonball_ir::{Classes, Flags, Lane, Literal, Program};

use crate::{Contract, Guarantee, Outcome, Permitted, sets};

impl Guarantee {
    /// For `observed` bits that `permitted`, the set of `program` on `input`, forbids.
    ///
    /// A canonicalize can be deep inside a program, so its duties are found by experiment: would the
    /// bits be permitted without that duty?
    pub fn broken_by(
        observed: &Outcome,
        permitted: &Permitted,
        program: &Program,
        contract: Contract,
        input: &[Literal],
    ) -> Self {
        let explains = |&guarantee: &Self| match permitted.first_forbidden_lane(observed) {
            Some((lane, Lane::Bits(bits))) => {
                let as_if = Some(sets::AsIf::Waived(guarantee));
                sets::evaluate(program, contract, input, as_if).result[lane].find(bits).is_some()
            }
            _ => false,
        };
        let waived = [Self::CanonicalFlush, Self::CanonicalQuiet].into_iter().find(explains);
        waived.unwrap_or_else(|| Self::shown_by(observed, permitted, program))
    }

    /// As far as the forbidden bits themselves show.
    pub fn shown_by(observed: &Outcome, permitted: &Permitted, program: &Program) -> Self {
        let Some((lane, Lane::Bits(bits))) = permitted.first_forbidden_lane(observed) else {
            return Self::Defined;
        };
        let Some(float) = permitted.ty().format() else { return Self::Value };
        let (set, class) = (permitted.lane(lane), float.classify(bits));
        let permits =
            |classes: Classes| set.pieces(float).any(|(class, _)| classes.contains(class));
        let is_off_by_one = [bits.wrapping_sub(1), bits.wrapping_add(1)]
            .into_iter()
            .any(|near| set.find(near).is_some());
        let asks_for_a_flush = program.flushes() || program.carries(Flags::FTZ);
        let signs = [
            (Self::NanBits, Classes::NAN, permits(Classes::NAN)),
            (Self::ZeroSign, Classes::ZERO, permits(Classes::ZERO)),
            (Self::SubnormalsKept, Classes::ZERO, permits(Classes::SUBNORMAL)),
            (
                Self::Flush,
                Classes::SUBNORMAL,
                asks_for_a_flush && permits(Classes::ZERO) && !permits(Classes::SUBNORMAL),
            ),
            (Self::Rounding, Classes::NORMAL, is_off_by_one),
        ];
        let shown =
            signs.into_iter().find(|&(_, observed, holds)| observed.contains(class) && holds);
        shown.map_or(Self::Value, |(guarantee, ..)| guarantee)
    }

    /// What it promises the program that `permitted` is about, and where that is written.
    pub fn rule(self, permitted: &Permitted) -> String {
        self.cited(permitted.specs())
    }
}
