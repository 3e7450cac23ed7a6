//! What all the functions of a run come to, and so its exit status.

use std::{
    collections::{BTreeMap, BTreeSet},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use canonball_inspect::Question;
use canonball_oracle::Verdict;
use canonball_report::Assessment;
use indicatif::HumanCount;
use itertools::Itertools;
use serde::Serialize;

use crate::output::{FAILED, printable, verdict_counts};

/// A function counts once for each route.
#[derive(Default, Serialize)]
pub(super) struct Counts {
    verdicts: BTreeMap<Verdict, u64>,
    judged: u64,
    /// Those that set the exit status, and those that would but for `--baseline` and for `--known`.
    failing: u64,
    in_baseline: u64,
    known: u64,
    /// Of those that were not judged, by reason.
    skipped: BTreeMap<String, u64>,
    /// Of files.
    pub(super) errors: u64,
    /// Of those that the route left as they were, by reason.
    #[serde(skip)]
    unchanged: BTreeMap<String, u64>,
    #[serde(skip)]
    functions: BTreeSet<String>,
}

impl Counts {
    /// The commonest reasons are listed.
    const REASONS: usize = 10;

    pub(super) fn total(&self) -> u64 {
        self.verdicts.values().sum()
    }

    pub(super) fn add(&mut self, assessment: &Assessment, strict: bool) {
        *self.verdicts.entry(assessment.verdict).or_default() += 1;
        self.judged += u64::from(assessment.is_judged());
        self.failing += u64::from(assessment.fails(strict));
        self.in_baseline +=
            u64::from(assessment.in_baseline && (strict || assessment.is_fileable()));
        self.known += u64::from(!assessment.known.is_empty());
        self.functions.insert(assessment.function.clone());
        if assessment.verdict == Verdict::Unchanged {
            *self.unchanged.entry(assessment.rule.clone()).or_default() += 1;
        }
        if !assessment.is_judged() {
            *self.skipped.entry(assessment.rule.clone()).or_default() += 1;
        }
    }

    pub(super) fn describe(&self) -> String {
        let reasons = self
            .skipped
            .iter()
            .sorted_by_key(|&(_, count)| std::cmp::Reverse(count))
            .take(Self::REASONS);
        let reasons = reasons.map(|(reason, &count)| {
            format!("\nSkipped    {}: {}", HumanCount(count), printable(reason))
        });
        let Self { failing, in_baseline, known, .. } = self;
        let gate = (in_baseline + known > 0).then(|| {
            format!("\nGate       {failing} new, {in_baseline} in the baseline too, {known} known")
        });
        format!(
            "\nVerdicts   {}{}",
            verdict_counts(&self.verdicts),
            gate.into_iter().chain(reasons).format("")
        )
    }

    pub(super) fn warn_if_untested(&self) {
        if self.unchanged.values().sum::<u64>() == self.judged
            && let Some((reason, _)) = self.unchanged.iter().max_by_key(|&(_, count)| count)
        {
            eprintln!("Nothing was tested: no function was changed. {reason}");
        }
    }

    pub(super) fn exit_code(&self, question: &Question) -> Result<ExitCode> {
        if self.errors > 0 {
            return Ok(ExitCode::from(FAILED));
        }
        question.require_named(self.functions.iter().map(String::as_str))?;
        ensure!(!self.verdicts.is_empty(), "nothing could be judged: no function is defined");
        ensure!(self.judged > 0, "nothing could be judged");
        Ok(ExitCode::from(u8::from(self.failing > 0)))
    }
}
