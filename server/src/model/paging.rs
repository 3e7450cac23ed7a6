//! Places in a sorted list of findings.

use std::{fmt, str::FromStr};

/// A position in a sort order. It stays valid when findings before it are added or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cursor {
    pub(crate) rank: i64,
    pub(crate) id: i64,
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", self.id, self.rank)
    }
}

impl FromStr for Cursor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(id, rank): (&str, &str)| {
            Some(Self { id: id.parse().ok()?, rank: rank.parse().ok()? })
        };
        text.split_once('_').and_then(read).ok_or("use the `next` of the page before")
    }
}

/// All findings that match a query, in its order.
pub(crate) struct Matches(pub(crate) Vec<Cursor>);

impl Matches {
    /// How many come no later than the `cursor`.
    pub(crate) fn count_through(&self, cursor: Cursor) -> usize {
        self.0.partition_point(|&one| one <= cursor)
    }

    /// The `cursor` parameter of a page that has this many findings before it.
    pub(crate) fn cursor_at(&self, start: usize) -> String {
        self.0[..start].last().map(Cursor::to_string).unwrap_or_default()
    }
}
