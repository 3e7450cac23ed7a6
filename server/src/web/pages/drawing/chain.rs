//! A route as a chain, with what each stage changed.

use canonball_findings::{Evidence, Rejection};
use canonball_report::{Finding, NamedStep, read_back};
use similar::{ChangeTag, TextDiff};

pub(crate) struct ChainStep {
    pub(crate) name: String,
    /// What it is blamed for.
    pub(crate) part: Option<String>,
    pub(crate) is_culprit: bool,
    /// The changes from the last readable program, or `None` if its own output cannot be read.
    pub(crate) diff: Option<Vec<(ChangeTag, String)>>,
    pub(crate) output: Option<String>,
}

impl ChainStep {
    pub(crate) fn changes_nothing(&self) -> bool {
        self.diff.iter().flatten().all(|(tag, _)| *tag == ChangeTag::Equal)
    }
}

/// Leaves out the declarations, which only repeat the calls.
fn diff(before: &str, after: &str) -> Vec<(ChangeTag, String)> {
    let [before, after] = [before, after]
        .map(|text| text.lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>());
    TextDiff::from_slices(&before, &after)
        .iter_all_changes()
        .map(|change| (change.tag(), change.value().to_string()))
        .collect()
}

pub(crate) fn steps(finding: &Finding, evidence: &Evidence) -> Result<Vec<ChainStep>, Rejection> {
    let fault = if finding.exposer.is_some() { "weakened the guarantee" } else { "is at fault" };
    let (programs, mut given) = (read_back(evidence)?, finding.program.as_str());
    let describe = |step: usize| {
        let part_of = |party: &NamedStep, fault: &str| {
            party.steps().contains(&step).then(|| {
                party.pass.iter().map(String::as_str).chain([fault]).collect::<Vec<_>>().join(" ")
            })
        };
        let culprits_part = part_of(&finding.culprit, fault);
        ChainStep {
            name: finding.route.step(step).to_string(),
            is_culprit: culprits_part.is_some(),
            part: culprits_part.or_else(|| part_of(finding.exposer.as_ref()?, "exposed it")),
            diff: programs
                .get(step)
                .and_then(Option::as_deref)
                .map(|made| diff(std::mem::replace(&mut given, made), made)),
            output: evidence.stages.get(step).and_then(|stage| stage.output.as_ref()?.listing()),
        }
    };
    Ok((0..=finding.route.stages.len()).map(describe).collect())
}
