//! The filters whose values can be listed and counted.

use std::collections::BTreeMap;

use canonball_findings::{Severity, Status};
use canonball_ir::{DenormalMode, Float, Op, Scalar};
use canonball_oracle::Verdict;
use canonball_report::Finding;
use canonball_route::Release;
use itertools::Itertools;
use serde::Serialize;
use strum::VariantArray;

use super::{
    text::searchable,
    traits::Traits,
    triage::{Triage, TriageStatus},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[derive(strum::Display, strum::EnumString, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Facet {
    Severity,
    Status,
    Verdict,
    Tool,
    Pass,
    Version,
    Newest,
    Regression,
    Device,
    Operation,
    Type,
    Mode,
    Assignee,
    Muted,
    Proposal,
}

/// For each filter and each of its values, how many findings would match with that value chosen.
pub(crate) type FacetCounts = BTreeMap<Facet, BTreeMap<String, usize>>;

fn names(all: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    all.into_iter().map(|one| one.to_string()).collect()
}

impl Facet {
    /// `None` if the values are not a fixed set.
    pub(crate) fn possible_values(self) -> Option<Vec<String>> {
        Some(match self {
            Self::Severity => names(Severity::VARIANTS),
            Self::Status => names(TriageStatus::VARIANTS),
            Self::Verdict => {
                // A tool that refuses what an older version accepted has a finding too.
                let filed = Verdict::VARIANTS.iter().filter(|verdict| verdict.is_fileable());
                names(filed.chain([&Verdict::Unsupported]))
            }
            Self::Newest => names(["fails", "passes"]),
            Self::Operation => names(Op::all().map(Op::name).sorted().dedup()),
            Self::Type => {
                [names(Float::ALL.map(Scalar::Float)), names(["integer", "vector"])].concat()
            }
            Self::Mode => names(DenormalMode::VARIANTS),
            Self::Muted => names(["yes", "partly", "no"]),
            Self::Regression | Self::Proposal => names(["yes", "no"]),
            Self::Tool | Self::Pass | Self::Version | Self::Device | Self::Assignee => return None,
        })
    }

    /// How a value is stored, such as `tool=opt`.
    pub(crate) fn key(self, value: &str) -> String {
        format!("{self}={value}")
    }

    pub(crate) fn split_key(key: &str) -> Option<(Self, &str)> {
        let (facet, value) = key.split_once('=')?;
        Some((facet.parse().ok()?, value))
    }
}

/// Every release on which the finding is known to fail.
fn failures(finding: &Finding) -> Vec<Release> {
    let tried = finding.history.iter().flat_map(|history| {
        let failed = history.attempts.iter().filter(|attempt| attempt.status == Status::Failing);
        failed.map(|attempt| history.subject.clone().at(&attempt.version))
    });
    tried.chain(finding.releases()).collect()
}

/// A mute is for versions of the first blamed tool. It is partial if the finding fails on another of them.
fn mute_values(finding: &Finding, triage: &Triage, failures: &[Release]) -> Vec<String> {
    let blamed = finding.releases().into_iter().next().map(|release| release.subject);
    let mut own = failures.iter().filter(|failure| Some(&failure.subject) == blamed.as_ref());
    match triage.muted {
        None => names(["no"]),
        Some(_) if own.all(|failure| triage.is_muted_on(failure)) => names(["yes"]),
        Some(_) => names(["yes", "partly"]),
    }
}

/// The values are in lower case, and without commas, since those separate the values in a query.
/// A finding `has_come_back` if it was opened for one that had been fixed.
pub(super) fn values_of(
    finding: &Finding,
    triage: &Triage,
    has_come_back: bool,
) -> impl Iterator<Item = (Facet, String)> {
    let (route, executor) = (&finding.route, finding.route.last_step());
    let (failures, traits) = (failures(finding), Traits::of(finding));
    let versions = failures.iter().flat_map(|Release { subject, version }| {
        [version.clone(), format!("{}@{version}", subject.tool)]
    });
    let devices = failures.iter().filter_map(|release| release.subject.device.as_deref());
    let seen_on = executor.device().unwrap_or(executor.tool.name());
    let passes = finding.exposer.iter().chain([&finding.culprit]).flat_map(|blamed| &blamed.pass);
    let still_fails = finding.fix().is_none();
    let was_right = finding.history.iter().any(|history| history.last_good.is_some());
    let yes_or_no = |is_so: bool| names([if is_so { "yes" } else { "no" }]);
    let all = [
        (Facet::Severity, names([finding.severity])),
        (Facet::Proposal, yes_or_no(finding.proposal)),
        (Facet::Status, names([triage.status])),
        (Facet::Verdict, names([finding.verdict])),
        (Facet::Tool, names(finding.blamed_steps().map(|step| &route.step(step).tool))),
        (Facet::Pass, names(passes)),
        (Facet::Version, names(versions)),
        (Facet::Newest, names([if still_fails { "fails" } else { "passes" }])),
        (Facet::Regression, yes_or_no(still_fails && (was_right || has_come_back))),
        (Facet::Device, names(devices.chain([seen_on]))),
        (Facet::Operation, names(traits.operations)),
        (Facet::Type, traits.types),
        (Facet::Mode, names(traits.modes)),
        (Facet::Assignee, names(&triage.assignee)),
        (Facet::Muted, mute_values(finding, triage, &failures)),
    ];
    all.into_iter().flat_map(|(facet, values)| {
        values.into_iter().map(move |value| (facet, searchable(&value).replace(',', "")))
    })
}
