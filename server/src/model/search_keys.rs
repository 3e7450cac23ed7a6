//! What a finding is filtered and sorted by. The migrations 0006 and 0008 explain the fields.

use std::{collections::BTreeSet, str::FromStr};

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

/// Every value of the `version` filter that selects one of its values, such as `22.1.8` or `opt@22.1.8`.
fn names_of(value: &str) -> impl Iterator<Item = String> {
    let (tool, version) = value.split_at(value.rfind('@').map_or(0, |at| at + 1));
    let prefixes = (1..=version.len()).filter_map(|end| version.get(..end));
    let label = version.split_once('+').map(|(_, label)| label);
    let names = prefixes.chain(label).filter(|name| has_version(version, name));
    names.map(move |name| format!("{tool}{name}"))
}

/// Pages show no backticks, so a phrase that is copied from one has none.
fn search_text(finding: &Finding) -> String {
    let Finding { title, summary, route, blame, signature, program, source, project, .. } = finding;
    let definitions = finding.witness.iter().flat_map(|witness| &witness.definitions);
    let operations = definitions.map(|definition| &definition.operation).join(" ");
    let in_own_language = source.lines().filter(|line| !program.contains(line)).join("\n");
    let project = project.iter().join("");
    let parts = [title, summary, &route.to_string(), blame, signature, program];
    let text = parts.into_iter().chain([&in_own_language, &operations, &project]).join("\n");
    searchable(&text).replace('`', "")
}

impl SearchKeys {
    pub(crate) fn of(id: i64, finding: &Finding, triage: &Triage, has_come_back: bool) -> Self {
        let values: Vec<_> = values_of(finding, triage, has_come_back).collect();
        let versions = values.iter().filter(|(facet, _)| *facet == Facet::Version);
        let version_names = versions.flat_map(|(_, version)| names_of(version));
        Self {
            id,
            facets: values.iter().map(|(facet, value)| facet.key(value)).collect(),
            version_names: version_names.map(|name| Facet::Version.key(&name)).collect(),
            timelines: finding.history.iter().map(timeline).collect(),
            search_text: search_text(finding),
            instructions: finding.instructions,
            rank: finding.rank,
        }
    }
}

/// A version history as a short string, such as `opt@16.0.6=right,19.1.7=wrong`. Thousands of findings
/// share a few of these, so a search tests each distinct string once. A version that fails in a
/// different way is `other`.
fn timeline(history: &VersionHistory) -> String {
    let outcome = |status: &Status| match status {
        Status::Good => RIGHT,
        _ if status.detail().is_none() => WRONG,
        _ => "other",
    };
    let mut attempts =
        history.applicable().map(|tried| format!("{}={}", tried.version, outcome(&tried.status)));
    format!("{}@{}", history.subject.tool, attempts.join(","))
}

/// The value of the `regressed` filter: `19..22`, or `opt@19..22` for one tool alone.
pub(crate) struct RegressionRange {
    tool: Option<String>,
    versions: Versions,
}

impl FromStr for RegressionRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (tool, range) = text.split_once('@').unzip();
        match range.unwrap_or(text) {
            range if range.contains("..") => {
                Ok(Self { tool: tool.map(str::to_owned), versions: range.parse()? })
            }
            _ => Err("write two versions, as in 19..22 or opt@19..22"),
        }
    }
}

impl RegressionRange {
    /// A version that only added the operation is not a regression, since no earlier one was right.
    pub(crate) fn holds_for(&self, timeline: &str) -> bool {
        let (tool, attempts) = timeline.split_once('@').unwrap_or_default();
        let attempts = attempts.split(',').filter_map(|attempt| attempt.split_once('='));
        let mut within = attempts.filter(|(version, _)| self.versions.contains(version));
        self.tool.as_ref().is_none_or(|wanted| wanted == tool)
            && matches!((within.next(), within.next_back()), (Some((_, RIGHT)), Some((_, WRONG))))
    }
}
