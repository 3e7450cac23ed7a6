//! An event in a finding's history.

use std::fmt;

use canonball_route::Release;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::triage::{Triage, TriageStatus};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[schema(as = Deed)]
pub(crate) enum Event {
    Change { before: Box<Triage>, after: Box<Triage> },
    Comment { text: String },
    Approval { tracker: String },
    Delivery { tracker: String, location: String },
    Retest { jobs: u64 },
    Recurrence { release: Release, regression: i64 },
    Undoing { event: i64, what: String },
}

impl Event {
    /// Only decisions can be undone. The other events record facts.
    pub(crate) const fn can_be_undone(&self) -> bool {
        matches!(self, Self::Change { .. } | Self::Comment { .. } | Self::Approval { .. })
    }
}

fn differences(before: &Triage, after: &Triage) -> impl Iterator<Item = String> {
    let marked = match after.decision() {
        (_, Some(original), _) => format!("marked it a duplicate of #{original}"),
        (.., Some(release)) => format!("marked it fixed in {release}"),
        (TriageStatus::WontFix, ..) => "marked it won't fix".into(),
        (status, ..) => format!("marked it {status}"),
    };
    let assigned = after
        .assignee
        .as_ref()
        .map_or("unassigned it".into(), |name| format!("assigned it to {name}"));
    let linked = after
        .upstream
        .as_ref()
        .map_or("removed its link".into(), |address| format!("linked it to {address}"));
    let muted = after
        .muted
        .as_ref()
        .map_or("unmuted it".into(), |versions| format!("muted it for versions {versions}"));
    [
        (before.decision() != after.decision(), marked),
        (before.assignee != after.assignee, assigned),
        (before.upstream != after.upstream, linked),
        (before.muted != after.muted, muted),
    ]
    .into_iter()
    .filter_map(|(differs, text)| differs.then_some(text))
}

/// The words that follow the actor's name.
impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Change { before, after } => differences(before, after).format(" and ").fmt(f),
            Self::Comment { .. } => f.write_str("commented"),
            Self::Approval { tracker } => write!(f, "approved a report for {tracker}"),
            Self::Delivery { tracker, location } => {
                write!(f, "delivered it to {tracker} as {location}")
            }
            Self::Retest { jobs } => write!(f, "asked for a retest; jobs queued: {jobs}"),
            Self::Recurrence { release, regression } => {
                write!(f, "saw it again on {release}, and opened #{regression}")
            }
            Self::Undoing { what, .. } => write!(f, "undid “{what}”"),
        }
    }
}
