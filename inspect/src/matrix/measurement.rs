//! Sends a table's test cases down a route, and keeps all that a cell may want to say of each.

use anyhow::Result;
use canonball_findings::{Answer, BlamedStep, Depth, Judgement, NoBlame, Results, Snapshot, judge};
use canonball_ir::{Literal, Program};
use canonball_oracle::{
    Choices, Column, Contract, Inputs, Outcome, Permitted, Ruling, Standing, Verdict, execute,
};
use canonball_route::Executor;
use canonball_runner::{Batch, Pipeline, Workbench};
use itertools::Itertools;

pub(super) struct TestCase {
    /// Of its function.
    pub(super) name: String,
    pub(super) program: Program,
    pub(super) inputs: Inputs,
    /// For a program whose mode is dynamic: itself, in the modes that it may meet.
    pub(super) other_modes: Vec<Program>,
}

impl TestCase {
    pub(super) const fn new(name: String, inputs: Inputs, program: Program) -> Self {
        Self { name, program, inputs, other_modes: Vec::new() }
    }
}

/// For a program whose arguments are scalars, or the same in each lane.
pub(super) fn inputs<const N: usize>(program: &Program, rows: &[[u64; N]]) -> Inputs {
    let column = |(position, param): (usize, &canonball_ir::Value)| {
        Column::new(
            param.ty,
            rows.iter().map(|row| row[position]).collect_vec().repeat(param.ty.lane_count()),
        )
    };
    Inputs::new(program.params().iter().enumerate().map(column).collect())
}

pub(super) struct Measurement<'a> {
    pub(super) case: &'a TestCase,
    pub(super) pipeline: &'a Pipeline,
    pub(super) verdict: Answer,
    /// Why there are no results, or why wrong ones are no stage's fault.
    pub(super) reason: String,
    /// What each stage made of it, where that can be read.
    pub(super) outputs: Vec<Option<Snapshot>>,
    /// One column for each execution.
    pub(super) results: Vec<Column>,
    /// Of the same code, run in each of the case's `other_modes` where the processor has that.
    pub(super) in_other_modes: Vec<Option<Vec<Column>>>,
    judgement: Judgement,
    pub(super) file: String,
}

impl Measurement<'_> {
    pub(super) const fn contract(&self) -> Contract {
        self.pipeline.contract()
    }

    pub(super) fn permitted(&self, row: usize) -> Permitted {
        Permitted::of(&self.case.program, self.pipeline.contract(), &self.case.inputs.row(row))
    }

    /// Of the executions, the one that stands worst.
    pub(super) fn result(&self, row: usize) -> Option<(Outcome, Ruling)> {
        let permitted = self.permitted(row);
        let judged = self
            .results
            .iter()
            .rev()
            .map(|column| (column.outcome(row), permitted.judge(&column.outcome(row))));
        let (observed, mut ruling) = judged.max_by_key(|(_, ruling)| ruling.standing)?;
        // The judge has let it pass if another reading of AMD's hardware gives a permitted result.
        let (input, Judgement { diagnoses, unblamed, .. }) =
            (self.case.inputs.row(row), &self.judgement);
        let is_upheld = diagnoses.iter().any(|seen| seen.input == input)
            || unblamed.iter().any(|one| one.input == input);
        if ruling.is_forbidden() && !is_upheld {
            ruling.standing = Standing::Unjudged;
        }
        Some((observed, ruling))
    }

    pub(super) fn wrong_rows(&self) -> impl Iterator<Item = (usize, Outcome)> {
        (0..self.case.inputs.rows()).filter_map(|row| {
            Some((row, self.result(row).filter(|(_, ruling)| ruling.is_forbidden())?.0))
        })
    }

    /// For a forbidden result: where on the route it went wrong, in a few words.
    pub(super) fn blame(&self, row: usize, observed: &Outcome) -> String {
        let (input, Judgement { diagnoses, unblamed, .. }) =
            (self.case.inputs.row(row), &self.judgement);
        let tool = |blamed: &BlamedStep| &self.pipeline.route.step(blamed.step).tool;
        let diagnosis = diagnoses.iter().find(|seen| {
            seen.input == input
                && seen.wrong_bits().is_some_and(|wrong| wrong.observed == *observed)
        });
        let reason = unblamed.iter().find(|one| one.input == input && one.observed == *observed);
        match (diagnosis.map(|seen| (&seen.culprit, &seen.exposer)), reason.map(|one| one.reason)) {
            (Some((culprit, Some(exposer))), _) => {
                format!("weakened by {} and lost in {}", tool(culprit), tool(exposer))
            }
            (Some((culprit, None)), _) => format!("lost in {}", tool(culprit)),
            (None, Some(NoBlame::UnexposedGap)) => "no longer guaranteed".into(),
            (None, Some(reason)) => format!("lost ({reason})"),
            (None, None) => "lost".into(),
        }
    }

    pub(super) fn output(&self, stage: usize) -> Option<&Program> {
        Some(&self.outputs.get(stage)?.as_ref()?.program)
    }
}

/// The first lane, as people write it.
pub(super) fn in_words(outcome: &Outcome) -> String {
    let Outcome::Value(Literal { ty, lanes }) = outcome else { return outcome.to_string() };
    match (lanes[0].bits(), ty.format()) {
        (Some(bits), Some(float)) if float.is_nan(bits) => "NaN".into(),
        (Some(bits), Some(float)) => float.decimal(bits),
        _ => outcome.to_string(),
    }
}

/// `batch` has the cases' programs, and so has `file`.
pub(super) fn measure_batch<'s>(
    bench: &Workbench,
    file: &str,
    batch: Batch<'s>,
    cases: &'s [TestCase],
) -> Result<Vec<Measurement<'s>>> {
    let pipeline = batch.pipeline;
    let unrun = |case: &'s TestCase| {
        let (verdict, reason) = match pipeline.obstacle(&case.program) {
            Some(obstacle) => (Answer::NotOffered, obstacle),
            None if batch.is_excerpted() || pipeline.can_carry(&case.program) => {
                (Answer::Judged(Verdict::Unsupported), "a stage cannot write it".into())
            }
            None => (Answer::NotOffered, "the route has no such type or mode".into()),
        };
        Measurement {
            case,
            pipeline,
            verdict,
            reason,
            outputs: Vec::new(),
            results: Vec::new(),
            in_other_modes: Vec::new(),
            judgement: Judgement::default(),
            file: file.to_owned(),
        }
    };
    let mut measurements = cases.iter().map(unrun).collect_vec();
    let inputs_of = |member: usize| cases[member].inputs.clone();
    let batch =
        batch.on(&inputs_of).only(|member| measurements[member].verdict != Answer::NotOffered);
    bench.compile(&batch, |sub_batch, _| {
        let runs = bench.runs(pipeline, &sub_batch);
        for (index, &member) in sub_batch.members.iter().enumerate() {
            let (TestCase { program, inputs, other_modes, .. }, measured) =
                (&cases[member], &mut measurements[member]);
            let run = runs.of(index, program, || inputs.clone())?;
            measured.judgement = judge(&run, Depth::Rows(usize::MAX));
            measured.verdict = Answer::Judged(measured.judgement.final_verdict());
            measured.reason = measured.judgement.skipped.clone().unwrap_or_default();
            measured.outputs = runs.outputs.read_back(index, program).map(Result::ok).collect();
            match run.results {
                Results::Columns(columns) => measured.results = columns,
                Results::Untouched => {
                    measured.results = vec![
                        execute(program, pipeline.contract(), Choices::REFERENCE, inputs).result(),
                    ];
                }
                Results::Failed(step, failure) => {
                    measured.reason =
                        format!("{}: {}", pipeline.route.step(step).tool, failure.message);
                }
                Results::One { .. } | Results::Unavailable(_) => {}
            }
            for other in other_modes.iter().filter(|_| !measured.results.is_empty()) {
                let can_run = pipeline.route.executor() == Executor::Cpu
                    && pipeline.obstacle(other).is_none();
                measured.in_other_modes.push(
                    match can_run.then(|| runs.execute(index, other, inputs)).transpose()?.flatten()
                    {
                        Some(Results::Columns(columns)) => Some(columns),
                        _ => None,
                    },
                );
            }
        }
        Ok(())
    })?;
    Ok(measurements)
}
