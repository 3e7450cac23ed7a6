//! Runs batches down a route and gathers what they show. While the tools work on one batch, the one
//! before it is judged and the one after it is made.

use std::{collections::BTreeSet, hash::BuildHasher, sync::Arc};

use anyhow::Result;
use canonball_findings::{Depth, FailureKind, Judgement, judge};
use canonball_inputs::{inputs_for, with_poison};
use canonball_ir::Program;
use canonball_oracle::Inputs;
use canonball_runner::{
    Batch, Flaky, LeftOut, ModelCheck, Obstacles, Pipeline, SubBatch, Suspect, Workbench,
};
use foldhash::fast::FixedState;
use itertools::Itertools;

use crate::{Behaviour, Differences, Divergent, Observation, Tally};

const ROWS: usize = 256;

#[derive(Default)]
pub struct BatchResults<'a> {
    pub tally: Tally,
    pub differences: Differences,
    /// The programs on which a tool failed.
    pub failures: usize,
    /// The steps that failed, but not because of a program.
    pub flaky_steps: BTreeSet<usize>,
    /// The smallest program on which the model differs from an AMD card, and how.
    pub model_fault: Option<(Arc<Program>, String)>,
    pub observations: Vec<Observation>,
    /// Once for each program and fault, with the route that it went down.
    pub divergences: Vec<(&'a Pipeline, Divergent)>,
}

/// A batch that has been through the tools.
struct Compiled<'a> {
    pipeline: &'a Pipeline,
    programs: Vec<Arc<Program>>,
    sub_batches: Vec<SubBatch>,
    left_out: LeftOut,
    /// For each program whose failure was not confirmed, the step.
    flaky: Vec<usize>,
}

/// Those that a search tries a program on.
pub fn search_inputs(program: &Program, pipeline: &Pipeline) -> Inputs {
    let inputs = inputs_for(program, ROWS, FixedState::default().hash_one(program));
    if pipeline.shows_poison() { with_poison(program, &[], inputs, ROWS / 16) } else { inputs }
}

fn compile<'a>(
    pipeline: &'a Pipeline,
    control: &Pipeline,
    programs: Vec<Program>,
    obstacles: &Obstacles,
    bench: &Workbench,
) -> Result<Compiled<'a>> {
    let inputs = |member: usize| search_inputs(&programs[member], pipeline);
    let (batch, mut sub_batches) =
        (Batch::written(pipeline, &programs).on(&inputs).avoiding(obstacles), Vec::new());
    let left_out = bench.compile(&batch, |sub_batch, unsent| {
        // Each further one would cost the time limit several times over, and most likely be the same hang.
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
    Ok(Compiled {
        pipeline,
        programs: programs.into_iter().map(Arc::new).collect(),
        sub_batches,
        left_out,
        flaky,
    })
}

impl<'a> BatchResults<'a> {
    /// One batch goes down each of the `pipelines`, up to the first that is empty. They are
    /// `usual` itself, or its draws.
    pub fn gather(
        usual: &Pipeline,
        pipelines: impl IntoIterator<Item = &'a Pipeline>,
        mut make_batch: impl FnMut() -> Result<Vec<Program>>,
        obstacles: &Obstacles,
        bench: &Workbench,
    ) -> Result<Self> {
        let mut pipelines = pipelines.into_iter();
        let mut make = || match pipelines.next() {
            Some(pipeline) => {
                make_batch().map(|programs| (!programs.is_empty()).then_some((pipeline, programs)))
            }
            None => Ok(None),
        };
        let (mut results, mut made, mut compiled) = (Self::default(), make()?, None);
        while let Some((pipeline, programs)) = made {
            let judge_and_make = || {
                compiled
                    .take()
                    .map_or(Ok(()), |compiled| results.add(compiled, bench))
                    .and_then(|()| make())
            };
            let (newly_compiled, newly_made) = bench
                .overlap(|| compile(pipeline, usual, programs, obstacles, bench), judge_and_make)?;
            (compiled, made) = (Some(newly_compiled), newly_made);
        }
        compiled.map_or(Ok(()), |compiled| results.add(compiled, bench))?;
        Ok(results)
    }

    fn add(
        &mut self,
        Compiled { pipeline, programs, sub_batches, left_out, flaky }: Compiled<'a>,
        bench: &Workbench,
    ) -> Result<()> {
        left_out.refused.iter().for_each(|_| self.tally.count_refused());
        (0..left_out.abandoned)
            .for_each(|_| self.tally.count_unjudged("a tool hung on another program of its batch"));
        self.tally.withheld += left_out.withheld as u64;
        for step in flaky {
            self.tally.count_unjudged(&Flaky::Erratic.to_string());
            self.flaky_steps.insert(step);
            self.failures += 1;
        }
        for sub_batch in &sub_batches {
            self.failures += usize::from(sub_batch.failure.is_some());
            let runs = bench.runs(pipeline, sub_batch);
            for (index, program) in
                sub_batch.members.iter().map(|&member| &programs[member]).enumerate()
            {
                let run = runs.of(index, program, || search_inputs(program, pipeline))?;
                self.observe(pipeline, program, judge(&run, Depth::Search));
                if let Some(check) = runs.check_model(&run) {
                    self.count_model_check(program, check);
                }
            }
        }
        Ok(())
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

    fn observe(&mut self, pipeline: &'a Pipeline, program: &Arc<Program>, judgement: Judgement) {
        self.tally.count(program, pipeline.contract(), &judgement);
        self.differences.observe(pipeline, program, &judgement);
        // The mutants of a program that diverges would mostly show the same bug again.
        if judgement.diagnoses.is_empty() && judgement.evaluations > 0 {
            let behaviour = Behaviour {
                source: program,
                output: judgement.output.as_deref(),
                classes: &judgement.classes,
                freedoms: judgement.freedoms,
            };
            self.observations.push(Observation {
                program: program.clone(),
                rewrite: behaviour.rewrite(),
                encounters: behaviour.encounters(),
            });
        }
        for diagnosis in judgement.diagnoses.into_iter().unique_by(|diagnosis| diagnosis.fault()) {
            self.divergences
                .push((pipeline, Divergent { program: Program::clone(program), diagnosis }));
        }
    }
}
