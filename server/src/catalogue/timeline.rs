//! On which versions a finding is right. Thousands of findings share a few of these.

use canonball_findings::{History, Status, Versions, release_order};

/// Each version's numbers, and whether it is right; `None` if it goes wrong in another way.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Timeline(Vec<(Vec<u32>, Option<bool>)>);

impl Timeline {
    pub(super) fn of(history: &History) -> Self {
        let is_right =
            |status: &Status| status.detail().is_none().then_some(*status == Status::Good);
        Self(
            history
                .applicable()
                .map(|attempt| (release_order(&attempt.version).0, is_right(&attempt.status)))
                .collect(),
        )
    }

    /// The version that merely added an operation is no regression, since none before it was right.
    pub(super) fn regresses_within(&self, range: &Versions) -> bool {
        let mut within = self.0.iter().filter(|(version, _)| range.contains_numbers(version));
        matches!(
            (within.next(), within.next_back()),
            (Some((_, Some(true))), Some((_, Some(false))))
        )
    }
}
