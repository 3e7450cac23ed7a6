//! What people have decided about a finding.

use canonball_route::{Release, Versions};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::text::is_web_address;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[derive(strum::Display, strum::EnumString, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum TriageStatus {
    New,
    Confirmed,
    Filed,
    Fixed,
    Duplicate,
    Invalid,
    WontFix,
}

impl TriageStatus {
    pub(crate) const OPEN: [Self; 3] = [Self::New, Self::Confirmed, Self::Filed];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub(crate) struct Triage {
    pub(crate) status: TriageStatus,
    pub(crate) duplicate_of: Option<i64>,
    /// Set while its status is `fixed`.
    pub(crate) fixed_in: Option<Release>,
    pub(crate) assignee: Option<String>,
    /// The address of the upstream report.
    pub(crate) upstream: Option<String>,
    /// The versions on which it is neither reported nor retested.
    #[schema(value_type = Option<String>)]
    pub(crate) muted: Option<Versions>,
}

impl Triage {
    /// The status, with the fields that belong to it.
    pub(crate) fn decision(&self) -> (TriageStatus, Option<i64>, Option<Release>) {
        (self.status, self.duplicate_of, self.fixed_in.clone())
    }

    /// Whether the two differ in the decision, the assignee, the link and the mute.
    pub(super) fn differences(&self, other: &Self) -> [bool; 4] {
        [
            self.decision() != other.decision(),
            self.assignee != other.assignee,
            self.upstream != other.upstream,
            self.muted != other.muted,
        ]
    }

    /// With the fields that a change set as they were `before` it.
    pub(crate) fn reverted(&self, before: &Self, after: &Self) -> Self {
        let [decided, assigned, linked, muted] =
            before.differences(after).map(|differs| if differs { before } else { self });
        Self {
            assignee: assigned.assignee.clone(),
            upstream: linked.upstream.clone(),
            muted: muted.muted.clone(),
            ..decided.clone()
        }
    }

    /// An open finding is `filed` exactly if it has a link to a report, or one was `delivered` to some place.
    pub(crate) fn with_report(self, delivered: Option<String>) -> Self {
        let has_report = self.upstream.is_some() || delivered.is_some();
        let status = match self.status {
            _ if has_report && self.awaits_filing() => TriageStatus::Filed,
            TriageStatus::Filed if !has_report => TriageStatus::Confirmed,
            status => status,
        };
        let upstream = self.upstream.or(delivered.filter(|place| is_web_address(place)));
        Self { status, upstream, ..self }
    }

    pub(crate) const fn awaits_filing(&self) -> bool {
        matches!(self.status, TriageStatus::New | TriageStatus::Confirmed)
    }

    pub(crate) fn is_muted_on(&self, release: &Release) -> bool {
        self.muted.as_ref().is_some_and(|muted| muted.contains(&release.version))
    }
}
