//! What people have decided about a finding.

use canonball_route::{Release, Versions};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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

    pub(crate) const fn is_undecided(&self) -> bool {
        matches!(self.status, TriageStatus::New | TriageStatus::Confirmed)
    }

    pub(crate) const fn awaits_filing(&self) -> bool {
        self.is_undecided() && self.upstream.is_none()
    }

    pub(crate) fn is_muted_on(&self, release: &Release) -> bool {
        self.muted.as_ref().is_some_and(|muted| muted.contains(&release.version))
    }
}
