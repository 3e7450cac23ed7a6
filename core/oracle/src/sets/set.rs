//! The values that one lane may have.

use canonball_ir::{Classes, Float, Scalar};
use smallvec::SmallVec;

use crate::{
    Freedom, Freedoms,
    contract::Allowed,
    freedom::{is_disputed, is_unbounded, lightest, weight},
};

const MAX_MEMBERS: usize = 48;

/// What `llvm.canonicalize` may assume of a value, and what may be assumed of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Given,
    /// The result of a floating-point operation.
    Computed,
    /// The operand of a canonicalize that was left out. Whatever examines bits never sees it.
    Uncanonicalized,
}

/// An inclusive range of bit patterns. Ordering by pattern rather than by value lets one shape hold
/// numbers, both zeros, NaN payloads and integers, and makes a bitcast cost nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub(crate) first: u64,
    pub(crate) last: u64,
    pub(crate) freedoms: Freedoms,
    pub(crate) origin: Origin,
    /// If not 0, only the patterns that end in as many of the bits of `first`. Whatever overlooks
    /// this sees a larger set.
    pub(crate) fixed_low_bits: u8,
}

impl Member {
    pub(crate) const fn range(first: u64, last: u64, freedoms: Freedoms) -> Self {
        Self { first, last, freedoms, origin: Origin::Given, fixed_low_bits: 0 }
    }

    pub(crate) const fn point(bits: u64, freedoms: Freedoms) -> Self {
        Self::range(bits, bits, freedoms)
    }

    pub(crate) fn using(self, more: impl Into<Freedoms>) -> Self {
        Self { freedoms: self.freedoms | more.into(), ..self }
    }

    /// Through a function that keeps the order of this member's patterns.
    pub(crate) fn map(self, map: impl Fn(u64) -> u64) -> Self {
        Self { first: map(self.first), last: map(self.last), fixed_low_bits: 0, ..self }
    }

    /// The part from `first` to `last`.
    pub(crate) fn clipped(self, first: u64, last: u64) -> Option<Self> {
        (first <= self.last && self.first <= last).then(|| self.map(|bits| bits.clamp(first, last)))
    }

    const fn holds(self, bits: u64) -> bool {
        (self.first <= bits && bits <= self.last)
            && (bits ^ self.first).trailing_zeros() >= self.fixed_low_bits as u32
    }

    /// Cut where an integer's sign changes.
    pub(crate) fn halves(self, scalar: Scalar) -> impl Iterator<Item = Self> {
        let sign = scalar.sign_bit();
        self.clipped(0, sign - 1).into_iter().chain(self.clipped(sign, scalar.mask()))
    }

    /// Cut where the class or the sign changes.
    pub(crate) fn pieces(self, float: Float) -> impl Iterator<Item = (Classes, Self)> {
        let mut next = Some(self.first);
        std::iter::from_fn(move || {
            let (first, last) =
                next.map(|first| (first, self.last.min(float.last_of_class(first))))?;
            next = (last < self.last).then(|| last + 1);
            Some((float.classify(first), Self { first, last, fixed_low_bits: 0, ..self }))
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Set {
    /// They may overlap, each with its own justification.
    pub(crate) members: SmallVec<[Member; 4]>,
    /// Whether the lane may be poison, or have no bound at all. Either spreads to its users.
    pub(crate) poison: Allowed,
    /// Whether computing it may be undefined behaviour, which does not spread but ends the run.
    pub(crate) traps: Allowed,
}

/// Keeps the better of two justifications.
pub(crate) fn allow(allowed: &mut Allowed, freedoms: Freedoms) {
    if allowed.is_none_or(|known| weight(freedoms) < weight(known)) {
        *allowed = Some(freedoms);
    }
}

impl Set {
    pub(crate) fn of(member: Member) -> Self {
        Self { members: smallvec::smallvec![member], ..Self::default() }
    }

    pub(crate) fn any(scalar: Scalar, freedoms: Freedoms) -> Self {
        Self::of(Member::range(0, scalar.mask(), freedoms))
    }

    pub(crate) fn poison(freedom: Freedom) -> Self {
        Self { poison: Some(freedom.into()), ..Self::default() }
    }

    /// Its poison, and the members whose freedoms it `keeps`.
    pub(crate) fn retaining(&self, keeps: impl Fn(Freedoms) -> bool) -> Self {
        let members = self.members.iter().filter(|member| keeps(member.freedoms));
        Self { members: members.copied().collect(), ..Self::after(&[self]) }
    }

    /// No values yet, but poison wherever an operand is.
    pub(crate) fn after(operands: &[&Self]) -> Self {
        let mut set = Self::default();
        operands.iter().filter_map(|operand| operand.poison).for_each(|why| set.add_poison(why));
        set
    }

    pub(crate) fn add_poison(&mut self, freedoms: Freedoms) {
        let is_poison = !is_unbounded(freedoms);
        allow(&mut self.poison, if is_poison { freedoms | Freedom::Poison } else { freedoms });
    }

    pub(crate) fn add(&mut self, new: Member) {
        let key =
            |member: &Member| (member.first, member.last, member.origin, member.fixed_low_bits);
        // Results that are computed point by point mostly lie side by side.
        let touches = |known: &&mut Member| {
            (known.freedoms, known.origin, known.fixed_low_bits) == (new.freedoms, new.origin, 0)
                && known.first <= new.last.saturating_add(1)
                && new.first <= known.last.saturating_add(1)
        };
        if new.freedoms.contains(Freedom::Accuracy)
            && new.fixed_low_bits == 0
            && let Some(known) = self.members.iter_mut().find(touches)
        {
            (known.first, known.last) = (known.first.min(new.first), known.last.max(new.last));
            return;
        }
        match self.members.iter_mut().find(|known| key(known) == key(&new)) {
            Some(known) if weight(new.freedoms) < weight(known.freedoms) => *known = new,
            Some(_) => {}
            None => self.members.push(new),
        }
        if self.members.len() > MAX_MEMBERS {
            self.widen();
        }
    }

    pub(crate) fn add_any(&mut self, scalar: Scalar, freedoms: Freedoms) {
        self.add(Member::range(0, scalar.mask(), freedoms));
    }

    /// How a condition may come to be poison or undef, where that is undefined behaviour.
    pub(crate) fn undefined(&self) -> Allowed {
        let undef = self.members.iter().map(|member| member.freedoms);
        lightest(undef.filter(|why| why.contains(Freedom::UndefinedValue)).chain(self.poison))
    }

    /// How a condition may come to be anything but true.
    pub(crate) fn failing(&self) -> Allowed {
        lightest(self.find(0).into_iter().chain(self.undefined()))
    }

    /// Adds all that `other` holds, as reached by taking `freedoms`.
    pub(crate) fn unite(&mut self, other: &Self, freedoms: Freedoms) {
        other.members.iter().for_each(|member| self.add(member.using(freedoms)));
        other.poison.into_iter().for_each(|why| self.add_poison(why | freedoms));
    }

    /// The members as seen by something that looks at their bits.
    pub(crate) fn examined(&self) -> impl Iterator<Item = Member> + Clone {
        self.members.iter().copied().filter(|member| member.origin != Origin::Uncanonicalized)
    }

    pub(crate) fn pieces(&self, float: Float) -> impl Iterator<Item = (Classes, Member)> {
        self.members.iter().flat_map(move |member| member.pieces(float))
    }

    /// Its members in those `classes`, and its poison.
    pub(crate) fn within(&self, float: Float, classes: Classes) -> Self {
        let mut part = Self::after(&[self]);
        let pieces = self.pieces(float).filter(|(class, _)| classes.contains(*class));
        pieces.for_each(|(_, piece)| part.add(piece));
        part
    }

    /// The best justification for `bits`, poison aside.
    pub(crate) fn find(&self, bits: u64) -> Allowed {
        lightest(self.examined().filter(|member| member.holds(bits)).map(|member| member.freedoms))
    }

    /// Merges the closest neighbours until half the members are left. Both readings only grow.
    fn widen(&mut self) {
        self.members.sort_by_key(|member| member.first);
        while self.members.len() > MAX_MEMBERS / 2 {
            let gap =
                |&at: &usize| self.members[at].first.saturating_sub(self.members[at - 1].last);
            let Some(at) = (1..self.members.len()).min_by_key(gap) else { return };
            let (upper, lower) = (self.members.remove(at), &mut self.members[at - 1]);
            let mut freedoms = lower.freedoms | upper.freedoms | Freedom::Widened;
            if !(is_disputed(lower.freedoms) && is_disputed(upper.freedoms)) {
                freedoms -= Freedom::DISPUTED;
            }
            let last = lower.last.max(upper.last);
            *lower =
                Member { last, freedoms, origin: Origin::Computed, fixed_low_bits: 0, ..*lower };
        }
    }
}
