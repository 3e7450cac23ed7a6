//! A blamed step by its name: a step of a route, or one of its passes.

use std::{fmt, ops::RangeInclusive};

use canonball_findings::{BlamedStep, ConfirmedCase};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = Party)]
pub struct NamedStep {
    /// Counts the route's steps from 0.
    pub step: usize,
    /// The last of several steps that cannot be told apart, since what passes between them is not read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub through: Option<usize>,
    /// That step as the route writes it, or the compiler that an executor ran.
    pub stage: String,
    pub pass: Option<String>,
}

impl NamedStep {
    pub(crate) fn new(case: &ConfirmedCase, blamed: &BlamedStep) -> Self {
        let stage = match case.executors_compiler(blamed.step) {
            Some(run) => format!("{}'s own {}@{}", case.route.last_step(), run.tool, run.version),
            None => blamed.steps().map(|step| case.route.step(step)).join(" or "),
        };
        Self { step: blamed.step, through: blamed.through, stage, pass: blamed_pass(case, blamed) }
    }

    pub fn steps(&self) -> RangeInclusive<usize> {
        self.step..=self.through.unwrap_or(self.step)
    }
}

impl fmt::Display for NamedStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pass.iter().try_for_each(|pass| write!(f, "{pass} in "))?;
        f.write_str(&self.stage)
    }
}

/// A tool that fails leaves no record of its passes. Its pass is the one that it was given alone, or else
/// the innermost one that its stack trace names.
pub(crate) fn blamed_pass(case: &ConfirmedCase, blamed: &BlamedStep) -> Option<String> {
    let step = case.route.step(blamed.step);
    let traced = || {
        let (_, rest) = case.follow_up.printed.as_ref()?.rsplit_once("Running pass \"")?;
        let name = rest.split(['"', '<', '(']).next()?;
        step.tool.passes()?.known.iter().copied().find(|&known| known == name)
    };
    let of_failure = || step.only_pass().or_else(traced).map(str::to_owned);
    blamed.pass.clone().or_else(|| case.diagnosis.failure().and_then(|_| of_failure()))
}

/// The culprit and the exposer in one line.
pub(crate) fn blame(case: &ConfirmedCase) -> String {
    let culprit = NamedStep::new(case, &case.diagnosis.culprit);
    match &case.diagnosis.exposer {
        Some(exposer) => {
            format!("weakened by {culprit}, exposed by {}", NamedStep::new(case, exposer))
        }
        None => culprit.to_string(),
    }
}
