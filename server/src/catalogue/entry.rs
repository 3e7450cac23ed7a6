//! One finding, for the filters that have no values to count, and for sorting.

use canonball_findings::{Finding, History, Status, Versions, release_order};
use chrono::{DateTime, Utc};

use super::{Cursor, Order, Query, text::Text};
use crate::store::findings::StoredFinding;

/// A version's numbers, and what came of it there.
type Timeline = Vec<(Vec<u32>, Status)>;

pub(super) struct Entry {
    id: i64,
    pub(super) first_seen: DateTime<Utc>,
    last_seen: DateTime<Utc>,
    sightings: i64,
    instructions: usize,
    text: Text,
    /// Only those with a version that was right.
    timelines: Vec<Timeline>,
}

impl Entry {
    pub(super) fn of(
        StoredFinding { id, finding, first_seen, last_seen, sightings, .. }: &StoredFinding,
    ) -> Self {
        let Finding { summary, route, blame, signature, program, history, instructions, .. } =
            finding;
        let timeline = |history: &History| -> Timeline {
            history
                .applicable()
                .map(|attempt| (release_order(&attempt.version).0, attempt.status.clone()))
                .collect()
        };
        Self {
            id: *id,
            first_seen: *first_seen,
            last_seen: *last_seen,
            sightings: *sightings,
            instructions: *instructions,
            text: Text::new(&format!("{summary}\n{route}\n{blame}\n{signature}\n{program}")),
            timelines: history
                .iter()
                .map(timeline)
                .filter(|all| all.iter().any(|(_, status)| *status == Status::Good))
                .collect(),
        }
    }

    /// The version that merely added an operation is no regression, since none before it was right.
    fn regressed_within(&self, range: &Versions) -> bool {
        self.timelines.iter().any(|timeline| {
            let mut within = timeline.iter().filter(|(version, _)| range.contains_numbers(version));
            matches!(
                (within.next(), within.next_back()),
                (Some((_, Status::Good)), Some((_, Status::Failing)))
            )
        })
    }

    pub(super) fn meets(&self, query: &Query) -> bool {
        (query.ids.is_empty() || query.ids.contains(&self.id))
            && query.since.is_none_or(|since| since <= self.first_seen)
            && query.until.is_none_or(|until| self.first_seen <= until)
            && query.regressed.as_ref().is_none_or(|range| self.regressed_within(range))
            && query.words.iter().all(|word| self.text.contains(word))
    }

    pub(super) fn cursor(&self, order: Order) -> Cursor {
        let rank = match order {
            Order::Oldest => self.id,
            Order::Newest => -self.id,
            Order::LastSeen => -self.last_seen.timestamp_micros(),
            Order::Sightings => -self.sightings,
            Order::Size => self.instructions as i64,
        };
        Cursor { rank, id: self.id }
    }
}
