//! One file on one route: the functions go through the stages together, and each is tried on its inputs.

use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Result, bail};
use canonball_findings::{Depth, FailureKind, Judgement, judge};
use canonball_formats::{Artifact, Format, Lifted};
use canonball_inputs::{Search, inputs_for, within_limits};
use canonball_ir::{Dialect, Literal, Program};
use canonball_oracle::{Choices, Inputs, Verdict, execute};
use canonball_report::{Assessment, Sample};
use canonball_runner::{BEYOND_LIMITS, Batch, FileError, Pipeline, Runs, SubBatch};
use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Checker,
    file::{File, Function, PLAIN_ROWS},
};
use crate::Progress;

const BATCH_SIZE: usize = 1024;
/// Among which some input is sought that a function has a result for.
const TRIAL_ROWS: usize = 256;
/// In each chunk of inputs. No stage may be to blame for some, and among the rest the plainest is shown.
const BLAMED_ROWS: usize = 32;

pub(super) struct Examination<'a> {
    pub(super) checker: &'a Checker<'a>,
    pub(super) file: File<'a>,
    pub(super) pipeline: &'a Pipeline,
    pub(super) progress: &'a dyn Progress,
}

impl Examination<'_> {
    /// With several `routes`, each assessment has samples to compare with the others'.
    pub(super) fn run(&self, functions: &[Function], routes: usize) -> Result<Vec<Assessment>> {
        let Self { file, pipeline, .. } = *self;
        let (mut assessments, mut bare, mut entered) = (Vec::new(), Vec::new(), Vec::new());
        for function in functions {
            match pipeline.entry_for(file.module, function.name, &function.lifted.program) {
                Err(reason) => assessments.push(file.skipped(function.name, function.at, &reason)),
                Ok(_) if self.is_beyond_limits(function) => {
                    assessments.push(file.skipped(function.name, function.at, BEYOND_LIMITS))
                }
                Ok(true) => entered.push(function),
                Ok(false) => bare.push(function),
            }
        }
        self.progress.expect(
            entered.iter().chain(&bare).map(|function| self.chunks(function)).sum(),
            routes,
        );

        for (functions, has_entry_points) in [(entered, true), (bare, false)] {
            let is_divisible = has_entry_points || file.module.dialect() == Dialect::Llvm;
            for functions in functions.chunks(if is_divisible { BATCH_SIZE } else { usize::MAX }) {
                let named = functions
                    .iter()
                    .map(|function| (function.counterpart, &function.lifted.program));
                let batch = Batch::excerpted(pipeline, file.module, named, has_entry_points);
                assessments.extend(self.batch(batch, functions, routes > 1)?);
            }
        }
        Ok(assessments)
    }

    pub(super) fn search<'f>(&self, function: &'f Function) -> Search<'f> {
        function.search(
            self.checker.question.samples,
            self.checker.question.exhaustive,
            self.pipeline,
        )
    }

    /// The few on which a device first runs it. `None` if its behaviour is undefined on all that are tried.
    pub(super) fn first_inputs(
        &self,
        Function { lifted: Lifted { program, .. }, input, .. }: &Function,
    ) -> Option<Inputs> {
        let plain = |rows| self.defined(program, inputs_for(program, rows, 0));
        input
            .as_deref()
            .map(Inputs::single)
            .or_else(|| plain(PLAIN_ROWS))
            .or_else(|| plain(TRIAL_ROWS))
    }

    /// Such a function might never return on a device.
    fn is_beyond_limits(&self, function: &Function) -> bool {
        let program = &function.lifted.program;
        let inputs = || {
            function
                .input
                .as_deref()
                .map_or_else(|| inputs_for(program, TRIAL_ROWS, 0), Inputs::single)
        };
        program.has_limits() && within_limits(program, self.pipeline.contract(), inputs()).is_none()
    }

    fn chunks(&self, function: &Function) -> u64 {
        if function.input.is_some() { 1 } else { self.search(function).chunks() }
    }

    fn batch(
        &self,
        batch: Batch,
        functions: &[&Function],
        with_samples: bool,
    ) -> Result<Vec<Assessment>> {
        let first_inputs = |member: usize| {
            let program = &functions[member].lifted.program;
            self.first_inputs(functions[member])
                .unwrap_or_else(|| inputs_for(program, PLAIN_ROWS, 0))
        };
        let batch = &batch.on(&first_inputs);
        let (mut assessments, mut is_file_accepted) = (Vec::new(), false);
        let mut examine = |sub_batch: SubBatch| {
            if !is_file_accepted
                && matches!(sub_batch.failure, Some((0, _)))
                && !self.pipeline.route.stages.is_empty()
            {
                self.require_accepted(batch)?;
                is_file_accepted = true;
            }
            let (runs, members) =
                (&self.file.bench.runs(self.pipeline, &sub_batch), &sub_batch.members);
            let judgements: Vec<_> = (members.par_iter().enumerate())
                .map(|(index, &member)| self.search_inputs(runs, index, functions[member]))
                .collect::<Result<_>>()?;
            for ((index, &member), mut judgement) in members.iter().enumerate().zip(judgements) {
                let function = functions[member];
                // Tools that only inlined a call or promoted a variable leave the same program, and were tested.
                judgement.is_unchanged = judgement.is_unchanged
                    && statements(runs, index, &function.lifted.program)
                        .is_none_or(|count| count == function.lifted.steps.len());
                assessments.push(Assessment {
                    samples: with_samples
                        .then(|| self.samples(runs, index, function))
                        .transpose()?,
                    rewritten: rewriting(runs),
                    ..self.assess(batch, member, function, judgement)?
                });
            }
            Ok(())
        };
        // Alone, one that was left out fails with the reason.
        for member in self.file.bench.compile(batch, |sub_batch, _| examine(sub_batch))?.refused {
            examine(self.file.bench.compile_alone(batch, member)?)?;
        }
        Ok(assessments)
    }

    fn samples(&self, runs: &Runs, index: usize, function: &Function) -> Result<Vec<Sample>> {
        let source = &function.lifted.program;
        let sample = |input: Vec<Literal>| {
            let Some(inputs) = self.defined(source, Inputs::single(&input)) else {
                return Ok(Sample::new(&input, None, Verdict::Unjudged));
            };
            let judgement = judge(&runs.of(index, source, || inputs.clone())?, Depth::Rows(1));
            let unchanged = || {
                execute(source, self.pipeline.contract(), Choices::REFERENCE, &inputs)
                    .result()
                    .outcome(0)
            };
            let observed = match (judgement.diagnoses.first(), &judgement.example) {
                (Some(diagnosis), _) => diagnosis.wrong_bits().map(|wrong| wrong.observed.clone()),
                (None, Some((_, observed))) => Some(observed.clone()),
                (None, None) => (judgement.verdict == Verdict::Agree).then(unchanged),
            };
            Ok(Sample::new(
                &input,
                observed.map(|bits| bits.to_string()),
                judgement.final_verdict(),
            ))
        };
        function.shown_inputs().into_iter().map(sample).collect()
    }

    /// If the first tool refuses the file without any of its functions, none of them is at fault.
    fn require_accepted(&self, batch: &Batch) -> Result<()> {
        match self
            .file
            .bench
            .failure_of(batch, &[], 0)?
            .filter(|(_, failure)| failure.kind == FailureKind::Refusal)
        {
            Some((step, failure)) => {
                bail!(FileError::from_tool(
                    self.file.path,
                    &self.pipeline.route.step(step).to_string(),
                    &failure.message
                ))
            }
            None => Ok(()),
        }
    }

    /// Stops at the first chunk that shows a fault, or that shows there is nothing to judge.
    fn search_inputs(&self, runs: &Runs, index: usize, function: &Function) -> Result<Judgement> {
        let (source, search, last) =
            (&function.lifted.program, self.search(function), AtomicU64::new(u64::MAX));
        let chunk = |number: u64| {
            self.progress.advance(1);
            let inputs = match &function.input {
                _ if number > last.load(Ordering::Relaxed) => None,
                Some(input) => Some(Inputs::single(input)),
                None => self.defined(source, search.chunk(number)),
            };
            let Some(inputs) = inputs else { return Ok(Judgement::default()) };
            let judgement = judge(&runs.of(index, source, || inputs)?, Depth::Rows(BLAMED_ROWS));
            if judgement.evaluations == 0 || !judgement.diagnoses.is_empty() {
                last.fetch_min(number, Ordering::Relaxed);
            }
            Ok(judgement)
        };
        // Each thread takes the next chunk, so that an early one is never left waiting for a late one.
        let (next, chunks) = (AtomicU64::new(0), self.chunks(function));
        let share = |_| {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&number| number < chunks);
            numbers.map(chunk).fold_ok(Judgement::default(), Judgement::and)
        };
        let threads = if chunks > 64 { rayon::current_num_threads() } else { 1 };
        (0..threads)
            .into_par_iter()
            .map(share)
            .try_reduce(Judgement::default, |a, b| anyhow::Ok(a.and(b)))
    }

    /// Without the rows on which the source has undefined behaviour, which could kill a device.
    fn defined(&self, source: &Program, inputs: Inputs) -> Option<Inputs> {
        let can_trap =
            source.blocks().len() > 1 || source.insts().any(|(_, inst)| inst.op.can_trap());
        if !can_trap {
            return Some(inputs);
        }
        let reference =
            execute(source, self.pipeline.contract(), Choices::REFERENCE, &inputs).result();
        inputs.filtered(|row| !reference.is_undefined(row))
    }
}

/// Those of program `index` in the last output, with those of the functions that it calls.
fn statements(Runs { outputs, .. }: &Runs, index: usize, source: &Program) -> Option<usize> {
    let module = outputs.module(outputs.passed_on().checked_sub(1)?)?.ok()?;
    Some(module.lift_like(&outputs.names[index], source).ok()?.steps.len())
}

fn rewriting(runs: &Runs) -> Option<String> {
    let last = runs.outputs.stages.last().and_then(|stage| stage.output.as_ref());
    (last.map(Artifact::format) == Some(Format::OpenclC))
        .then(|| "The device takes no SPIR-V, so it was given the function in OpenCL C.".to_owned())
}
