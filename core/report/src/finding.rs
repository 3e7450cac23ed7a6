//! A finding: what its evidence proves, in the words that reports, pages and the API all use.

use canonball_findings::{
    ConfirmedCase, Diagnosis, DriverPart, Evidence, Precondition, Rejection, Severity, Signature,
    VersionHistory,
};
use canonball_formats::{Format, llvm};
use canonball_oracle::Verdict;
use canonball_route::{Release, Route};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Excerpt, NamedStep, Project, Witness, culprit::blame, excerpt::function_of, summary,
    title::title,
};

pub const PROPOSAL_NOTICE: &str = "The lowering is an upstream proposal and not shipped code. \
    Canonball applies it itself, so this finding is not for an upstream tracker.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Finding {
    #[schema(value_type = String)]
    pub verdict: Verdict,
    #[serde(default)]
    pub severity: Severity,
    /// What it needs that ordinary code does not have, in words.
    #[serde(default)]
    pub preconditions: Vec<String>,
    /// Its place in a list: the least is the most severe, and proposals come after all others.
    #[serde(default = "last_rank")]
    pub rank: u32,
    /// Where it goes wrong, on what, and how. Code is between backticks.
    #[serde(default)]
    pub title: String,
    /// What happened, in one sentence. Code is between backticks.
    pub summary: String,
    #[schema(value_type = String)]
    pub route: Route,
    /// `culprit` and `exposer` in one line.
    pub blame: String,
    /// The stage that miscompiled, failed or weakened the guarantee.
    pub culprit: NamedStep,
    pub exposer: Option<NamedStep>,
    /// The open-source project that the culprit belongs to.
    #[serde(default)]
    pub project: Option<Project>,
    /// Whether the culprit is a lowering that has only been proposed.
    pub proposal: bool,
    /// Divergences that reduce to the same one are this finding.
    pub signature: String,
    /// Findings that share one of these probably have the same cause.
    #[serde(default)]
    pub likely_causes: Vec<String>,
    pub instructions: usize,
    /// In LLVM's syntax, whatever the contract.
    pub program: String,
    /// The function in its own language, with its modes.
    #[serde(default)]
    pub source: String,
    /// `None` for a crash or a timeout.
    pub witness: Option<Witness>,
    /// `None` if the culprit wrote nothing that can be read back.
    #[serde(default)]
    pub rewrite: Option<Rewrite>,
    #[serde(default)]
    pub driver_part: Option<DriverPart>,
    #[serde(default)]
    pub history: Vec<VersionHistory>,
    /// How often it was run alone. It went wrong each time.
    #[serde(default)]
    pub runs: usize,
    /// What a tool that failed printed.
    #[serde(rename = "diagnosis", default, skip_serializing_if = "Option::is_none")]
    pub printed: Option<String>,
    /// The user's own text, where the fault needs more of it than `program` has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// The culprit's input and output, in LLVM's syntax.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Rewrite {
    pub before: String,
    pub after: String,
}

/// For a stored finding whose evidence no longer stands.
const fn last_rank() -> u32 {
    9_999_999
}

/// Such as `a, b and c`.
pub fn in_a_sentence(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

impl Finding {
    /// Its title. One that a release without titles stored, and that no longer stands, has only a summary.
    pub fn headline(&self) -> &str {
        if self.title.is_empty() { &self.summary } else { &self.title }
    }

    /// Whether its summary says more than its title, as it does of a rewrite or of a tool's message.
    pub const fn summary_tells_the_cause(&self) -> bool {
        self.rewrite.is_some() || self.witness.is_none()
    }

    /// The steps that are blamed, in their order.
    pub fn blamed_steps(&self) -> impl Iterator<Item = usize> {
        self.culprit.steps().chain(self.exposer.iter().flat_map(NamedStep::steps))
    }

    /// Of the blamed steps that have versions.
    pub fn releases(&self) -> Vec<Release> {
        self.blamed_steps().filter_map(|step| Release::of_step(self.route.step(step))).collect()
    }

    /// The later release from which a blamed tool or driver has got it right ever since, if there is one.
    pub fn fix(&self) -> Option<Release> {
        let is_later = |fix: &Release| {
            self.releases().iter().any(|seen| fix.is_at_least(seen) && !seen.is_at_least(fix))
        };
        self.history.iter().filter_map(VersionHistory::lasting_fix).find(is_later)
    }

    /// Fails unless the evidence proves one.
    pub fn derive(evidence: &Evidence) -> Result<Self, Rejection> {
        evidence.check().map(|case| Self::of(&case))
    }

    pub fn of(case: &ConfirmedCase) -> Self {
        let ConfirmedCase { route, program, diagnosis, follow_up, .. } = case;
        let Diagnosis { culprit, exposer, .. } = diagnosis;
        let rewrite =
            culprit.given.as_ref().zip(culprit.made.as_ref()).map(|(given, made)| Rewrite {
                before: llvm::write_program(&given.program),
                after: llvm::write_program(&made.program),
            });
        let impact = case.impact();
        // LLVM IR may be wrapped as a kernel, which says nothing more.
        let own = Excerpt::given_to(case, 0).filter(|own| own.format != Format::LlvmIr);
        Self {
            verdict: diagnosis.verdict(),
            severity: impact.severity(),
            preconditions: impact.preconditions.iter().map(Precondition::to_string).collect(),
            rank: case.rank(),
            title: title(case),
            summary: summary(route, program, diagnosis),
            route: route.clone(),
            blame: blame(case),
            project: Project::of(case),
            proposal: case.is_proposal(),
            culprit: NamedStep::new(case, culprit),
            exposer: exposer.as_ref().map(|exposer| NamedStep::new(case, exposer)),
            signature: Signature::of(case).to_string(),
            likely_causes: case.likely_causes(),
            instructions: program.instruction_count(),
            source: own.map_or_else(|| function_of(program), |own| own.text()),
            program: llvm::write_program(program),
            witness: Witness::of(diagnosis, route),
            rewrite,
            driver_part: follow_up.driver_part,
            history: follow_up.history.clone(),
            runs: follow_up.runs,
            printed: follow_up.printed.clone(),
            text: (!case.wording.is_plain()).then(|| case.given_to(0)?.listing()).flatten(),
        }
    }
}
