//! What a finding is filtered and sorted by. The migrations 0006 and 0008 explain the fields.

use std::collections::BTreeSet;

use canonball_findings::{Status, VersionHistory};
use canonball_report::Finding;
use canonball_route::{Versions, has_version};
use itertools::Itertools;
use serde::Serialize;

use super::{
    facet::{Facet, values_of},
    text::searchable,
    triage::Triage,
};

const RIGHT: &str = "right";
const WRONG: &str = "wrong";

#[derive(Serialize)]
pub(crate) struct SearchKeys {
    id: i64,
    facets: BTreeSet<String>,
    version_names: BTreeSet<String>,
    timelines: BTreeSet<String>,
    search_text: String,
    instructions: usize,
    rank: u32,
}

/// Every value of the `version` filter that selects `version`.
fn names_of(version: &str) -> impl Iterator<Item = &str> {
    let prefixes = (1..=version.len()).filter_map(|end| version.get(..end));
    let label = version.split_once('+').map(|(_, label)| label);
    prefixes.chain(label).filter(|name| has_version(version, name))
}

impl SearchKeys {
    pub(crate) fn of(id: i64, finding: &Finding, triage: &Triage) -> Self {
        let Finding { title, summary, route, blame, signature, program, .. } = finding;
        let values: Vec<_> = values_of(finding, triage).collect();
        let versions = values.iter().filter(|(facet, _)| *facet == Facet::Version);
        let version_names = versions.flat_map(|(_, version)| names_of(version));
        Self {
            id,
            facets: values.iter().map(|(facet, value)| facet.key(value)).collect(),
            version_names: version_names.map(|name| Facet::Version.key(name)).collect(),
            timelines: finding.history.iter().map(timeline).collect(),
            search_text: searchable(&format!(
                "{title}\n{summary}\n{route}\n{blame}\n{signature}\n{program}"
            )),
            instructions: finding.instructions,
            rank: finding.rank,
        }
    }
}

/// A version history as a short string, such as `16.0.6=right,19.1.7=wrong`. Thousands of findings share
/// a few of these, so a search tests each distinct string once. A version that fails in a different
/// way is `other`.
fn timeline(history: &VersionHistory) -> String {
    let outcome = |status: &Status| match status {
        Status::Good => RIGHT,
        _ if status.detail().is_none() => WRONG,
        _ => "other",
    };
    history
        .applicable()
        .map(|tried| format!("{}={}", tried.version, outcome(&tried.status)))
        .join(",")
}

/// A version that only added the operation is not a regression, since no earlier one was right.
pub(crate) fn regresses_within(timeline: &str, range: &Versions) -> bool {
    let attempts = timeline.split(',').filter_map(|attempt| attempt.split_once('='));
    let mut within = attempts.filter(|(version, _)| range.contains(version));
    matches!((within.next(), within.next_back()), (Some((_, RIGHT)), Some((_, WRONG))))
}
