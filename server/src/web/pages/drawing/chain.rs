//! A route as a chain, with what each stage changed.

use canonball_findings::{Evidence, Finding, Party, Rejection};
use similar::{ChangeTag, TextDiff};

pub(crate) struct Hop {
    pub(crate) step: String,
    /// What it is blamed for.
    pub(crate) part: Option<String>,
    pub(crate) is_culprit: bool,
    /// Against the last program that could be read; `None` if its own cannot be.
    pub(crate) diff: Option<Vec<(ChangeTag, String)>>,
    pub(crate) output: Option<String>,
}

impl Hop {
    pub(crate) fn changes_nothing(&self) -> bool {
        self.diff.iter().flatten().all(|(tag, _)| *tag == ChangeTag::Equal)
    }
}

/// The declarations say nothing that the calls do not.
fn diff(before: &str, after: &str) -> Vec<(ChangeTag, String)> {
    let [before, after] = [before, after]
        .map(|text| text.lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>());
    TextDiff::from_slices(&before, &after)
        .iter_all_changes()
        .map(|change| (change.tag(), change.value().to_string()))
        .collect()
}

pub(crate) fn hops(finding: &Finding, evidence: &Evidence) -> Result<Vec<Hop>, Rejection> {
    let deed = if finding.exposer.is_some() { "weakened the guarantee" } else { "is at fault" };
    let (programs, mut given) = (evidence.read_back()?, finding.program.as_str());
    let hop = |step: usize| {
        let part_of = |party: &Party, deed: &str| {
            party.steps().contains(&step).then(|| {
                party.pass.iter().map(String::as_str).chain([deed]).collect::<Vec<_>>().join(" ")
            })
        };
        let culprits_part = part_of(&finding.culprit, deed);
        Hop {
            step: finding.route.step(step).to_string(),
            is_culprit: culprits_part.is_some(),
            part: culprits_part.or_else(|| part_of(finding.exposer.as_ref()?, "exposed it")),
            diff: programs
                .get(step)
                .and_then(Option::as_deref)
                .map(|made| diff(std::mem::replace(&mut given, made), made)),
            output: evidence.stages.get(step).and_then(|stage| stage.output.as_ref()?.listing()),
        }
    };
    Ok((0..=finding.route.stages.len()).map(hop).collect())
}
