//! Runs a fuzzer's batches down a route. While the tools work on one batch, the one before it is judged
//! and the one after it is made.

use std::{collections::BTreeSet, hash::BuildHasher, sync::Arc};

use anyhow::Result;
use canonball_findings::{Depth, FailureKind, Judgement, Run, judge};
use canonball_inputs::{inputs_for, with_poison};
use canonball_ir::{Program, Type};
use canonball_oracle::Inputs;
use canonball_runner::{
    Batch, Flaky, LeftOut, ModelCheck, Obstacles, Pipeline, SubBatch, Suspect, Workbench,
};
use foldhash::fast::FixedState;
use itertools::Itertools;

use crate::{
    Differences, Tally,
    engine::{BatchExecutor, Observation},
};

const ROWS: usize = 192;
const LEAST_ROWS: usize = 48;
const POISON_ROWS: usize = 8;

pub struct RouteExecutor<'a> {
    pipeline: &'a Pipeline,
    /// A route with the same tools that a plain program is known to get through.
    control: &'a Pipeline,
    obstacles: &'a Obstacles,
    bench: &'a Workbench,
    unjudged: Option<Compiled>,
    pub results: BatchResults,
}

/// What batches have shown, beside what the fuzzer learns from them.
#[derive(Default)]
pub struct BatchResults {
    pub tally: Tally,
    pub differences: Differences,
    /// The programs on which a tool failed.
    pub failures: usize,
    /// The steps that failed, but not because of a program.
    pub flaky_steps: BTreeSet<usize>,
    /// The smallest program on which the model differs from an AMD card, and how.
    pub model_fault: Option<(Arc<Program>, String)>,
}

/// A batch that has been through the tools.
struct Compiled {
    programs: Vec<Arc<Program>>,
    sub_batches: Vec<SubBatch>,
    left_out: LeftOut,
    /// For each program whose failure was not confirmed, the step.
    flaky: Vec<usize>,
}

/// Those that a search tries a program on.
pub fn search_inputs(program: &Program, pipeline: &Pipeline) -> Inputs {
    // Each lane has values of its own, and with fast math nearly every input needs an exact set.
    let lanes = program.param_types().map(Type::lane_count).min().unwrap_or(1);
    let is_fast = !pipeline.contract().rewriting_flags(program).is_empty();
    let usual = if program.params().len() > 1 && !is_fast { ROWS } else { ROWS / 2 };
    let rows = LEAST_ROWS.max(usual / lanes);
    let inputs = inputs_for(program, rows, FixedState::default().hash_one(program));
    if pipeline.shows_poison() { with_poison(program, &[], inputs, POISON_ROWS) } else { inputs }
}

fn compile(
    pipeline: &Pipeline,
    control: &Pipeline,
    programs: Vec<Arc<Program>>,
    obstacles: &Obstacles,
    bench: &Workbench,
) -> Result<Compiled> {
    let inputs = |member: usize| search_inputs(&programs[member], pipeline);
    let (batch, mut sub_batches) = (
        Batch::written(pipeline, programs.iter().map(Arc::as_ref))
            .on(&inputs)
            .avoiding(obstacles)
            .in_haste(),
        Vec::new(),
    );
    let left_out = bench.compile(&batch, |sub_batch, unsent| {
        // Each further one would cost seconds, and most likely be the same hang.
        let hung =
            sub_batch.failure.as_ref().filter(|(_, failure)| failure.kind == FailureKind::Timeout);
        if hung.is_some_and(|&(step, _)| step < pipeline.route.stages.len()) {
            unsent.abandon_search();
        }
        sub_batches.push(sub_batch);
        Ok(())
    })?;
    // A driver has had a second chance in a fresh process, and gets more when its failure is reduced.
    let suspect = |sub_batch: &SubBatch| {
        let failure =
            sub_batch.failure.as_ref().filter(|(step, _)| !pipeline.route.is_driver(*step))?;
        Some(Suspect::new(sub_batch.members[0], failure))
    };
    let suspects = sub_batches.iter().filter_map(suspect).collect_vec();
    let mut confirmed = bench.fail_every_time(&batch, &suspects, control)?.into_iter();
    let flaky =
        sub_batches.extract_if(.., |one| suspect(one).is_some() && confirmed.next() == Some(false));
    let flaky = flaky.filter_map(|sub_batch| Some(sub_batch.failure?.0)).collect();
    Ok(Compiled { programs, sub_batches, left_out, flaky })
}

impl<'a> RouteExecutor<'a> {
    /// The `pipeline` is the `control` itself, or one of its draws.
    pub fn new(
        pipeline: &'a Pipeline,
        control: &'a Pipeline,
        obstacles: &'a Obstacles,
        bench: &'a Workbench,
    ) -> Self {
        Self {
            pipeline,
            control,
            obstacles,
            bench,
            unjudged: None,
            results: BatchResults::default(),
        }
    }
}

impl BatchExecutor for RouteExecutor<'_> {
    fn run<T>(
        &mut self,
        batch: Vec<Arc<Program>>,
        meanwhile: impl FnOnce(Vec<(usize, Observation)>) -> Result<T, libafl::Error>,
    ) -> Result<T> {
        let Self { pipeline, control, obstacles, bench, .. } = *self;
        let (compiled, answer) = bench.overlap(
            || compile(pipeline, control, batch, obstacles, bench),
            || {
                let earlier =
                    self.unjudged.take().map(|batch| self.results.add(pipeline, batch, bench));
                Ok(meanwhile(earlier.transpose()?.unwrap_or_default())?)
            },
        )?;
        self.unjudged = Some(compiled);
        Ok(answer)
    }
}

impl BatchResults {
    fn add(
        &mut self,
        pipeline: &Pipeline,
        Compiled { programs, sub_batches, left_out, flaky }: Compiled,
        bench: &Workbench,
    ) -> Result<Vec<(usize, Observation)>> {
        left_out.refused.iter().for_each(|_| self.tally.count_refused());
        (0..left_out.abandoned)
            .for_each(|_| self.tally.count_unjudged("a tool hung on another program of its batch"));
        self.tally.withheld += left_out.withheld as u64;
        for step in flaky {
            self.tally.count_unjudged(&Flaky::Erratic.to_string());
            self.flaky_steps.insert(step);
            self.failures += 1;
        }
        let mut observations = Vec::with_capacity(programs.len());
        for sub_batch in &sub_batches {
            self.failures += usize::from(sub_batch.failure.is_some());
            let runs = bench.runs(pipeline, sub_batch);
            for (index, &member) in sub_batch.members.iter().enumerate() {
                let program = &programs[member];
                let run = runs.of(index, program, || search_inputs(program, pipeline))?;
                let judgement = judge(&run, Depth::Search);
                self.tally.count(program, pipeline.contract(), &judgement);
                self.differences.observe(pipeline, program, &judgement);
                if let Some(check) = runs.check_model(&run) {
                    self.count_model_check(program, check);
                }
                if !judgement.diagnoses.is_empty() || judgement.evaluations > 0 {
                    observations.push((member, observe(&run, judgement)));
                }
            }
        }
        Ok(observations)
    }

    fn count_model_check(&mut self, program: &Arc<Program>, check: ModelCheck) {
        self.tally.model_checks += check.compared;
        self.tally.model_faults += check.differing;
        let faults = self
            .model_fault
            .take()
            .into_iter()
            .chain(check.example.map(|how| (program.clone(), how)));
        self.model_fault = faults.min_by_key(|(program, _)| program.instruction_count());
    }
}

fn observe(run: &Run, Judgement { output, diagnoses, .. }: Judgement) -> Observation {
    Observation {
        output,
        is_rewritten: run
            .output
            .as_ref()
            .is_ok_and(|own| own.contract.dialect() == run.contract().dialect()),
        code_length: run
            .outputs
            .assembly()
            .and_then(|code| code.vector_instructions(&run.outputs.names[run.index])),
        feature: None,
        diagnoses: diagnoses.into_iter().unique_by(|diagnosis| diagnosis.fault()).collect(),
    }
}
