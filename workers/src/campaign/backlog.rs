//! A route's divergences that wait to be reduced. Several are reduced for little more than one, since each
//! round starts the tools once for all.

use std::{mem::take, sync::Arc};

use canonball_fuzzer::{Divergent, Ingredients};
use canonball_runner::Pipeline;
use itertools::Itertools;

use super::duplicates::{DuplicateFilter, ToolFault};

/// Past these the largest go.
const MOST_UNEXPLAINED: usize = 1024;
const MOST_EXPLAINED: usize = 128;
const LARGEST_GROUP: usize = 32;
const MOST_SAMPLES: usize = 16;
/// A smaller one waits for at most so many searches.
const WORTHWHILE_GROUP: usize = 12;
const LONGEST_WAIT: usize = 4;

pub(super) struct Seen {
    /// The draw that it was seen on, unless that was the route itself.
    pub(super) drawn: Option<Arc<Pipeline>>,
    pub(super) divergent: Divergent,
    kind: ToolFault,
    ingredients: Ingredients,
    pub(super) fingerprints: [u32; 2],
}

impl Seen {
    pub(super) fn new(
        usual: &Pipeline,
        drawn: Option<Arc<Pipeline>>,
        divergent: Divergent,
    ) -> Self {
        Self {
            kind: ToolFault::of(
                &usual.route,
                &drawn.as_deref().unwrap_or(usual).route,
                &divergent.diagnosis,
            ),
            ingredients: Ingredients::of(&divergent.program),
            fingerprints: divergent.fingerprints(),
            drawn,
            divergent,
        }
    }

    /// The candidates for a crash would break up the batches of the others.
    fn goes_with(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|one| {
            (one.drawn.as_ref().map(|own| &own.route), one.divergent.diagnosis.failure().is_some())
        });
        own == others
    }

    pub(super) fn is_explained(&self, filter: &DuplicateFilter) -> bool {
        filter.explains(&self.kind, &self.ingredients)
    }
}

#[derive(Default)]
pub(super) struct Backlog {
    /// Those that match no known finding, the smallest first.
    unexplained: Vec<Seen>,
    /// The others that are least like what has been reduced, and those first.
    explained: Vec<Seen>,
    /// The searches since the last reduction.
    searches: usize,
}

/// To be reduced together. They are all of one draw, and all or none are failures.
#[derive(Default)]
pub(super) struct Group {
    pub(super) members: Vec<Seen>,
    /// How many of them, from the last, match a known finding.
    pub(super) samples: usize,
}

impl Backlog {
    pub(super) const fn count_search(&mut self) {
        self.searches += 1;
    }

    /// Gives the number of unexplained ones that there is no room for.
    pub(super) fn add(&mut self, seen: Vec<Seen>, filter: &DuplicateFilter) -> usize {
        self.unexplained.extend(seen);
        self.sort(filter);
        self.unexplained.drain(self.unexplained.len().min(MOST_UNEXPLAINED)..).count()
    }

    fn sort(&mut self, filter: &DuplicateFilter) {
        let size = |one: &Seen| one.divergent.program.instruction_count();
        let is_explained = |one: &mut Seen| one.is_explained(filter);
        self.explained.extend(self.unexplained.extract_if(.., is_explained));
        self.unexplained.sort_by_cached_key(size);
        // A small program has the least room for the known bug beside another.
        let staleness = |one: &Seen| {
            size(one) + filter.familiarity(&one.kind, &one.ingredients, one.fingerprints)
        };
        let freshest = take(&mut self.explained).into_iter().sorted_by_cached_key(staleness);
        self.explained = freshest
            .unique_by(|one| (one.kind.clone(), one.fingerprints))
            .take(MOST_EXPLAINED)
            .collect();
    }

    /// If they are few, they wait for others while those `can_come`.
    pub(super) fn next_group(
        &mut self,
        filter: &mut DuplicateFilter,
        can_come: bool,
        may_sample: bool,
    ) -> Group {
        self.sort(filter);
        let samples = if may_sample && filter.has_credit() { &self.explained[..] } else { &[] };
        // Until a failure is reduced, it cannot be withheld and goes on breaking up batches.
        let failure =
            self.unexplained.iter().find(|one| one.divergent.diagnosis.failure().is_some());
        let can_come = can_come && failure.is_none();
        let Some(first) = failure.or(self.unexplained.first()).or(samples.first()) else {
            return Group::default();
        };
        // What one reduces to usually explains those that have all its ingredients.
        let mut chosen: Vec<usize> = Vec::new();
        for (at, one) in self.unexplained.iter().enumerate() {
            let mut earlier = chosen.iter().map(|&other| &self.unexplained[other]);
            if chosen.len() < LARGEST_GROUP
                && one.goes_with(first)
                && !earlier.any(|other| {
                    other.kind == one.kind && one.ingredients.include(&other.ingredients)
                })
            {
                chosen.push(at);
            }
        }
        if can_come && chosen.len() < WORTHWHILE_GROUP && self.searches < LONGEST_WAIT {
            return Group::default();
        }
        let on_draw = samples.iter().positions(|one| one.goes_with(first));
        let sampled = on_draw.take(MOST_SAMPLES.min(LARGEST_GROUP - chosen.len())).collect_vec();
        let mut group = Group { members: Vec::new(), samples: sampled.len() };
        group.members.extend(chosen.into_iter().rev().map(|at| self.unexplained.remove(at)));
        group.members.extend(sampled.into_iter().rev().map(|at| self.explained.remove(at)));
        group
            .members
            .iter()
            .for_each(|one| filter.count_reduction(&one.kind, &one.ingredients, one.fingerprints));
        // Those of other groups have waited as long.
        if self.unexplained.iter().all(|one| one.goes_with(&group.members[0])) {
            self.searches = 0;
        }
        group
    }

    pub(super) fn take_unexplained(&mut self, filter: &DuplicateFilter) -> Vec<Seen> {
        self.sort(filter);
        take(&mut self.unexplained)
    }
}
