//! What a campaign has done. Whatever is skipped is counted, with its reason.

use std::collections::BTreeMap;

use canonball_findings::Judgement;
use canonball_ir::Program;
use canonball_oracle::{Contract, Verdict};
use serde::Serialize;

use crate::ShapeCounts;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tally {
    pub programs: u64,
    /// Pairs of a program and an input that were judged.
    pub evaluations: u64,
    /// Those that test nothing, since the source has no value on them.
    pub poison_evaluations: u64,
    /// Those for which no sound permitted set exists.
    pub unjudged_evaluations: u64,
    /// Programs that came back from the stages other than they went in.
    pub changed: u64,
    /// Those of them that were read back and judged.
    pub changed_judged: u64,
    /// Programs that allow fast-math rewrites, and that were changed or compiled.
    pub fast_math: u64,
    /// Those of them that got another verdict than `unjudged`.
    pub fast_math_judged: u64,
    /// Those that also had an input on which a wrong result could show.
    pub fast_math_bounded: u64,
    /// Programs that joined a corpus, since the tools did something new with them.
    pub behaviours: u64,
    /// The programs in the corpora of all routes.
    pub corpus: u64,
    /// Those that were sent, summed over the routes.
    pub shapes: ShapeCounts,
    /// Programs that diverged, once for each fault.
    pub divergences: u64,
    /// Those of them that were chosen to be reduced.
    pub reduced: u64,
    /// Of a driver that crashed, hung, lost its device or returned a stale buffer.
    pub restarts: u64,
    /// Programs that were not sent, or not all the way, since a tool crashes or hangs on their like.
    pub withheld: u64,
    /// Results of an AMD card that were compared with the model's.
    pub model_checks: u64,
    /// Those that no reading of the model gives.
    pub model_faults: u64,
    /// The routes from which no program had come back when the campaign ended.
    pub untried_routes: Vec<String>,
    /// Programs, by the worst verdict on any of their inputs.
    pub verdicts: BTreeMap<Verdict, u64>,
    pub skipped: BTreeMap<String, u64>,
}

impl Tally {
    pub fn has_judged(&self) -> bool {
        self.verdicts
            .keys()
            .any(|verdict| !matches!(verdict, Verdict::Unjudged | Verdict::Unsupported))
    }

    /// Whether some programs were judged, and the tools left each of those as it was.
    pub fn is_all_unchanged(&self) -> bool {
        let untested = [Verdict::Unchanged, Verdict::Unjudged, Verdict::Unsupported];
        self.has_judged() && self.verdicts.keys().all(|verdict| untested.contains(verdict))
    }

    pub(crate) fn count(&mut self, program: &Program, contract: Contract, judgement: &Judgement) {
        let came_back = !judgement.diagnoses.iter().any(|seen| seen.failure().is_some());
        let is_the_same = judgement.output.as_ref().is_some_and(|own| own.computes_as(program));
        let changed = came_back && !is_the_same;
        self.programs += 1;
        self.evaluations += judgement.evaluations as u64;
        self.poison_evaluations += judgement.poison_rows as u64;
        self.unjudged_evaluations += judgement.unjudged_rows as u64;
        self.changed += u64::from(changed);
        self.changed_judged +=
            u64::from(changed && judgement.output.is_some() && judgement.evaluations > 0);
        if came_back && !judgement.is_unchanged && !contract.rewriting_flags(program).is_empty() {
            self.fast_math += 1;
            let is_judged = judgement.final_verdict() != Verdict::Unjudged;
            self.fast_math_judged += u64::from(is_judged);
            self.fast_math_bounded += u64::from(is_judged && judgement.has_bound == Some(true));
        }
        *self.verdicts.entry(judgement.final_verdict()).or_default() += 1;
        judgement.skipped.iter().for_each(|reason| self.skip(reason.clone()));
    }

    /// For a program that a stage turned into something that a later one is known to refuse.
    pub(crate) fn count_refused(&mut self) {
        self.programs += 1;
        *self.verdicts.entry(Verdict::Unsupported).or_default() += 1;
    }

    pub(crate) fn count_unjudged(&mut self, reason: &str) {
        self.programs += 1;
        *self.verdicts.entry(Verdict::Unjudged).or_default() += 1;
        self.skip(reason.to_owned());
    }

    pub fn skip(&mut self, reason: String) {
        *self.skipped.entry(reason).or_default() += 1;
    }

    pub fn add(&mut self, other: Self) {
        self.programs += other.programs;
        self.evaluations += other.evaluations;
        self.poison_evaluations += other.poison_evaluations;
        self.unjudged_evaluations += other.unjudged_evaluations;
        self.divergences += other.divergences;
        self.reduced += other.reduced;
        self.changed += other.changed;
        self.changed_judged += other.changed_judged;
        self.fast_math += other.fast_math;
        self.fast_math_judged += other.fast_math_judged;
        self.fast_math_bounded += other.fast_math_bounded;
        self.behaviours += other.behaviours;
        self.shapes += other.shapes;
        self.restarts += other.restarts;
        self.withheld += other.withheld;
        self.model_checks += other.model_checks;
        self.model_faults += other.model_faults;
        other.verdicts.into_iter().for_each(|(key, n)| *self.verdicts.entry(key).or_default() += n);
        other.skipped.into_iter().for_each(|(key, n)| *self.skipped.entry(key).or_default() += n);
    }
}
