//! An event in a finding's history.

use canonball_findings::Status;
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
    FailedDelivery { tracker: String, why: String },
    Withdrawal { tracker: String },
    Retest { jobs: u64 },
    RetestResult { release: Release, result: Status },
    Recurrence { release: Release, regression: i64 },
    Undoing { event: i64, what: String },
}

impl Event {
    /// Only decisions can be undone. The other events record facts.
    pub(crate) const fn can_be_undone(&self) -> bool {
        matches!(self, Self::Change { .. } | Self::Comment { .. } | Self::Approval { .. })
    }

    /// Whether it set a field in which the two differ.
    pub(crate) fn overlaps(&self, one: &Triage, other: &Triage) -> bool {
        let Self::Change { before, after } = self else { return false };
        before.differences(after).into_iter().zip(one.differences(other)).contains(&(true, true))
    }

    /// The words that follow the actor's name. `it` stands for the finding.
    pub(crate) fn describe(&self, it: &str) -> String {
        match self {
            Self::Change { before, after } => describe_change(before, after, it),
            Self::Comment { .. } => "commented".into(),
            Self::Approval { tracker } => format!("approved a report for {tracker}"),
            Self::Delivery { tracker, location } => {
                format!("filed {it} in {tracker} as {location}")
            }
            Self::FailedDelivery { tracker, why } => {
                format!("could not file {it} in {tracker}: {why}")
            }
            Self::Withdrawal { tracker } => format!("withdrew the report for {tracker}"),
            Self::Retest { jobs: 0 } => {
                "asked for a retest, but no present worker has the blamed tool".into()
            }
            Self::Retest { jobs: 1 } => "asked for a retest on 1 build".into(),
            Self::Retest { jobs } => format!("asked for a retest on {jobs} builds"),
            Self::RetestResult { release, result } => {
                format!("retested {it} on {release}, {}", describe_result(result))
            }
            Self::Recurrence { release, regression } => {
                format!("saw {it} again on {release}, and opened #{regression}")
            }
            Self::Undoing { what, .. } => format!("undid “{what}”"),
        }
    }
}

fn describe_change(before: &Triage, after: &Triage, it: &str) -> String {
    let marked = match after.decision() {
        (_, Some(original), _) => format!("marked {it} a duplicate of #{original}"),
        (.., Some(release)) => format!("marked {it} fixed in {release}"),
        (TriageStatus::WontFix, ..) => format!("marked {it} won't fix"),
        (status, ..) => format!("marked {it} {status}"),
    };
    let assigned = match &after.assignee {
        Some(name) => format!("assigned {it} to {name}"),
        None => format!("unassigned {it}"),
    };
    let linked = match &after.upstream {
        Some(address) => format!("linked {it} to {address}"),
        None => "removed the link".into(),
    };
    let muted = match &after.muted {
        Some(versions) => format!("muted {it} for versions {versions}"),
        None => format!("unmuted {it}"),
    };
    let all = before.differences(after).into_iter().zip([marked, assigned, linked, muted]);
    all.filter_map(|(differs, text)| differs.then_some(text)).join(" and ")
}

fn describe_result(result: &Status) -> String {
    match result {
        Status::Good => "where it passes".into(),
        Status::Failing => "where it fails".into(),
        Status::Changed(how) => format!("where it goes wrong in another way: {how}"),
        Status::NotApplicable(why) => format!("which cannot run it: {why}"),
    }
}
