//! One finding, for the filters that have no values to count, and for sorting.

use canonball_findings::Finding;
use chrono::{DateTime, Utc};

use super::{Cursor, Order, Query, text::Text};
use crate::store::findings::StoredFinding;

pub(super) struct Entry {
    id: i64,
    pub(super) first_seen: DateTime<Utc>,
    last_seen: DateTime<Utc>,
    sightings: i64,
    instructions: usize,
    text: Text,
}

impl Entry {
    pub(super) fn of(
        StoredFinding { id, finding, first_seen, last_seen, sightings, .. }: &StoredFinding,
    ) -> Self {
        let Finding { summary, route, blame, signature, program, instructions, .. } = finding;
        Self {
            id: *id,
            first_seen: *first_seen,
            last_seen: *last_seen,
            sightings: *sightings,
            instructions: *instructions,
            text: Text::new(&format!("{summary}\n{route}\n{blame}\n{signature}\n{program}")),
        }
    }

    pub(super) fn meets(&self, query: &Query) -> bool {
        (query.ids.is_empty() || query.ids.contains(&self.id))
            && query.since.is_none_or(|since| since <= self.first_seen)
            && query.until.is_none_or(|until| self.first_seen <= until)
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
