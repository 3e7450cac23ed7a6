//! The one judgement of a run. A search, the reducer, `check`, `matrix` and the server all ask it.

use std::{cell::LazyCell, sync::Arc};

use canonball_ir::{Literal, Program};
use canonball_oracle::{Drift, Freedom, Freedoms, Outcome, Referee, Ruling, Verdict};

use crate::{
    Diagnosis, Failure, FailureKind, NoBlame, Results, Run, Snapshot,
    blame::Suspects,
    readings::{certainly_wrong, open_ruling},
};

/// The first rows hold one value of each class, so the first few forbidden ones differ in kind.
const SEARCHED_ROWS: usize = 6;
/// Among which one is sought that has a bound.
const BOUND_ROWS: usize = 12;
const NO_BOUND: &str =
    "its flags allow rewrites, and its result has no bound on any input that was tried";

/// How closely to look.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// For a search, which does not ask which freedoms the model took.
    Search,
    /// Blame is sought for at most so many forbidden rows of each execution.
    Rows(usize),
}

#[derive(Default)]
pub struct Judgement {
    /// The worst on any input.
    pub verdict: Verdict,
    /// The program as the last stage left it; `None` if that cannot be read.
    pub output: Option<Arc<Program>>,
    /// Whether the route's tools left it as it was.
    pub is_unchanged: bool,
    pub freedoms: Freedoms,
    pub evaluations: usize,
    /// Of the evaluations, those that have no sound permitted set.
    pub unjudged_rows: usize,
    /// Those on which the source has no value. Only a search counts them.
    pub poison_rows: usize,
    pub diagnoses: Vec<Diagnosis>,
    pub unblamed: Vec<Unblamed>,
    /// Why it was not judged, or why no stage is to blame for forbidden bits.
    pub skipped: Option<String>,
    /// An input and its result that show the verdict, unless there is a diagnosis.
    pub example: Option<(Vec<Literal>, Outcome)>,
    /// How far fast math moved the example's result, if that is why it was chosen.
    pub drift: Option<Drift>,
    /// For a program with fast math: whether a wrong result could have shown on any input.
    pub has_bound: Option<bool>,
}

/// Forbidden bits that are no finding.
pub struct Unblamed {
    pub input: Vec<Literal>,
    pub observed: Outcome,
    pub reason: NoBlame,
}

pub fn judge(run: &Run, depth: Depth) -> Judgement {
    let mut judgement = Judgement {
        output: run.output.as_ref().ok().map(|output| output.program.clone()),
        is_unchanged: run.output.as_ref().is_ok_and(|output| output.is(run.source, run.contract()))
            && run.outputs.only_rewrites(),
        ..Judgement::default()
    };
    match &run.results {
        Results::Untouched => {}
        Results::Unavailable(reason) => judgement.skip(Verdict::Unjudged, reason),
        Results::Failed(step, failure) => match undefined_row(run, *step, failure) {
            Some(row) => {
                let died = Results::One { row, outcome: Outcome::UndefinedBehaviour };
                judgement.judge_bits(run, &died, depth);
            }
            None => {
                let (input, given) = (run.inputs.row(0), run.output.clone().ok());
                judgement.add(Diagnosis::of_failure(input, *step, failure.clone(), given));
            }
        },
        bits => judgement.judge_bits(run, bits, depth),
    }
    judgement
}

/// A driver may die of undefined behaviour. The fault is then with whoever brought that in.
fn undefined_row(run: &Run, step: usize, failure: &Failure) -> Option<usize> {
    let has_died = run.outputs.route.is_driver(step) && failure.kind != FailureKind::Refusal;
    let Snapshot { program, contract } = run.output.as_ref().ok().filter(|_| has_died)?;
    let referee = Referee::new(program, *contract, &run.inputs);
    (0..run.inputs.rows())
        .find(|&row| !referee.permitted(row).judge(&Outcome::UndefinedBehaviour).is_forbidden())
}

impl Judgement {
    fn judge_bits(&mut self, run: &Run, results: &Results, depth: Depth) {
        let Run { outputs, index, source, inputs, .. } = run;
        let referee = &Referee::new(source, run.contract(), inputs);
        let mut forbidden = self.forbidden(run, results, referee, depth);
        if depth == Depth::Search && self.evaluations > 0 {
            self.poison_rows = referee.poison_rows();
        }
        if !run.contract().rewriting_flags(source).is_empty() {
            // Where the verdict does not depend on it, it is only counted.
            let decides = self.freedoms.contains(Freedom::UnboundedRewrite);
            self.has_bound = Some(referee.binds(if decides { usize::MAX } else { BOUND_ROWS }));
        }
        if forbidden.is_empty() {
            return;
        }
        // What `emit` gave away must not crowd out what its own output forbids.
        if let Some(Ok(emitted)) = outputs.emit().and_then(|at| outputs.after(at, *index, source)) {
            let emits = Referee::new(&emitted.program, emitted.contract, inputs);
            let mut more = self.forbidden(run, results, &emits, depth);
            more.retain(|found| {
                !forbidden.contains(found)
                    && referee.permitted(found.0).judge(&found.1).is_forbidden()
            });
            forbidden.extend(more);
        }
        let suspects = Suspects::of(run);
        for (row, observed) in forbidden {
            let input = inputs.row(row);
            match suspects.diagnose(&input, &observed, referee.permitted(row)) {
                Ok(diagnosis) => self.add(diagnosis),
                Err(reason) => {
                    let verdict = match reason {
                        NoBlame::Disputed => Verdict::Disputed,
                        NoBlame::Emitted => Verdict::Legal,
                        _ => Verdict::Unjudged,
                    };
                    self.exemplify(verdict, || (input.clone(), observed.clone()));
                    self.skip(verdict, reason);
                    self.unblamed.push(Unblamed { input, observed, reason });
                }
            }
        }
    }

    /// Records what the `referee` permits, and returns the rows and outcomes that it forbids.
    fn forbidden(
        &mut self,
        run: &Run,
        results: &Results,
        referee: &Referee,
        depth: Depth,
    ) -> Vec<(usize, Outcome)> {
        let (inputs, mut forbidden) = (&run.inputs, Vec::new());
        let (has_readings, launches) =
            (run.outputs.assembly().is_some(), LazyCell::new(|| run.launches()));
        let wrong = |launch, row| certainly_wrong(run, launch, row, referee.permitted(row));
        if let Results::One { row, outcome } = results {
            let mut ruling = referee.permitted(*row).judge(outcome);
            let is_shown =
                || launches.iter().any(|launch| wrong(launch, *row).as_ref() == Some(outcome));
            if ruling.is_forbidden() && has_readings && !is_shown() {
                ruling = open_ruling();
            }
            self.rule(ruling, || (inputs.row(*row), outcome.clone()));
            forbidden.extend(ruling.is_forbidden().then(|| (*row, outcome.clone())));
        }
        let Results::Columns(columns) = results else { return forbidden };
        let most = if let Depth::Rows(most) = depth { most } else { SEARCHED_ROWS };
        // Rows that turn out to be open must not crowd out the others.
        let limit = if has_readings { usize::MAX } else { most };
        let mut cleared = Vec::new();
        for (number, column) in columns.iter().enumerate() {
            if cleared.contains(&column) {
                continue;
            }
            let mut ruled = match (depth, number) {
                (Depth::Search, 1..) => referee.screen(column, limit),
                _ => referee.judge(column, limit),
            };
            self.rule(ruled.ruling, || (inputs.row(ruled.example), column.outcome(ruled.example)));
            let has_moved = !ruled.ruling.freedoms.is_disjoint(Freedom::FAST_MATH);
            if depth != Depth::Search
                && self.verdict == Verdict::Legal
                && has_moved
                && let Some((drift, row)) =
                    referee.greatest_drift(column).filter(|found| Some(found.0) > self.drift)
            {
                (self.drift, self.example) =
                    (Some(drift), Some((inputs.row(row), column.outcome(row))));
            }
            cleared.extend(ruled.forbidden_rows.is_empty().then_some(column));
            let shown = |&row: &usize| {
                let outcome = if has_readings {
                    wrong(&launches[number], row)
                } else {
                    Some(column.outcome(row))
                };
                if outcome.is_none() {
                    ruled.unjudged_rows += 1;
                    self.rule(open_ruling(), || (inputs.row(row), column.outcome(row)));
                }
                Some((row, outcome?))
            };
            for found in ruled.forbidden_rows.iter().filter_map(shown).take(most) {
                if !forbidden.contains(&found) {
                    forbidden.push(found);
                }
            }
            self.evaluations = column.rows();
            self.unjudged_rows = self.unjudged_rows.max(ruled.unjudged_rows);
        }
        forbidden
    }

    fn skip(&mut self, verdict: Verdict, reason: impl ToString) {
        self.verdict = self.verdict.max(verdict);
        self.skipped = Some(reason.to_string());
    }

    fn add(&mut self, diagnosis: Diagnosis) {
        self.verdict = self.verdict.max(diagnosis.verdict());
        self.diagnoses.push(diagnosis);
    }

    fn rule(&mut self, ruling: Ruling, example: impl FnOnce() -> (Vec<Literal>, Outcome)) {
        if let Some(verdict) = Verdict::of(ruling.standing) {
            self.exemplify(verdict, example);
        }
        self.freedoms |= ruling.freedoms;
    }

    /// Takes the verdict, and its example, if it is the worst so far.
    fn exemplify(&mut self, verdict: Verdict, example: impl FnOnce() -> (Vec<Literal>, Outcome)) {
        if verdict > self.verdict || self.example.is_none() {
            (self.verdict, self.example) = (self.verdict.max(verdict), Some(example()));
        }
    }

    /// Whether it was judged, and nothing forbidden came of it.
    pub const fn is_clean(&self) -> bool {
        self.diagnoses.is_empty() && self.skipped.is_none()
    }

    /// Bits that agree say nothing of tools that did nothing, nor bits that differ of a rewrite with no bound.
    pub fn final_verdict(&self) -> Verdict {
        match self.verdict {
            Verdict::Agree if self.is_unchanged => Verdict::Unchanged,
            Verdict::Legal if self.has_no_bound() => Verdict::Unjudged,
            verdict => verdict,
        }
    }

    /// Whether a rewrite changed some result, and no input could show whether it is right.
    fn has_no_bound(&self) -> bool {
        self.has_bound == Some(false) && self.freedoms.contains(Freedom::UnboundedRewrite)
    }

    /// Why its final verdict is `unjudged`, unless the ruling on its example says so.
    pub fn reason_unjudged(&self) -> Option<String> {
        let is_unbounded = self.verdict == Verdict::Legal && self.has_no_bound();
        self.skipped.clone().or_else(|| is_unbounded.then(|| NO_BOUND.into()))
    }

    /// An input whose result is forbidden, where a smaller program may show who is to blame.
    pub fn imprecise_input(&self) -> Option<&[Literal]> {
        self.unblamed.iter().find(|one| one.reason == NoBlame::Imprecise).map(|one| &one.input[..])
    }

    /// For two runs of one program on different inputs. Of the unblamed, it keeps only one that is imprecise.
    pub fn and(self, other: Self) -> Self {
        let is_worse = (other.verdict, other.example.is_some(), other.drift)
            > (self.verdict, self.example.is_some(), self.drift);
        let (mut worse, better) = if is_worse { (other, self) } else { (self, other) };
        let mut unblamed = worse.unblamed.into_iter().chain(better.unblamed);
        worse.unblamed =
            unblamed.find(|one| one.reason == NoBlame::Imprecise).into_iter().collect();
        worse.output = worse.output.or(better.output);
        worse.is_unchanged |= better.is_unchanged;
        worse.evaluations += better.evaluations;
        worse.unjudged_rows += better.unjudged_rows;
        worse.freedoms |= better.freedoms;
        worse.has_bound = worse.has_bound.max(better.has_bound);
        worse.diagnoses.extend(better.diagnoses);
        worse
    }
}
