//! A route as a chain, with what each stage changed.

use canonball_findings::{ConfirmedCase, Evidence};
use canonball_report::{Excerpt, Finding, NamedStep};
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

fn diff(before: Option<&Excerpt>, after: &Excerpt) -> Vec<(ChangeTag, String)> {
    let texts = after.beside(before);
    let [before, after] = texts.each_ref().map(|text| text.lines().collect::<Vec<_>>());
    TextDiff::from_slices(&before, &after)
        .iter_all_changes()
        .map(|change| (change.tag(), change.value().to_string()))
        .collect()
}

/// `case` is what the evidence proves, if it still stands.
pub(crate) fn steps(
    finding: &Finding,
    evidence: &Evidence,
    case: Option<&ConfirmedCase>,
) -> Vec<ChainStep> {
    let fault = if finding.exposer.is_some() { "weakened the guarantee" } else { "is at fault" };
    let mut given = case.and_then(|case| Excerpt::given_to(case, 0));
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
            diff: case
                .and_then(|case| Excerpt::written_by(case, step))
                .map(|made| diff(given.replace(made.clone()).as_ref(), &made)),
            output: evidence.stages.get(step).and_then(|stage| stage.output.as_ref()?.listing()),
        }
    };
    (0..=finding.route.stages.len()).map(describe).collect()
}
