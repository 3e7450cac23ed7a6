//! `reduce`: from the functions of a user's file to findings.

use std::path::Path;

use anyhow::Result;
use canonball_findings::{Acquittal, Assessment, Evidence, Route, Runner, flag_value};
use canonball_formats::llvm::guest::Processor;
use canonball_fuzzer::{Case, Search};
use canonball_ir::Program;
use canonball_oracle::Inputs;
use itertools::Itertools;

use super::{Checker, Function};
use crate::{
    Pipeline,
    minimize::{Archive, Dismissal, Minimizer},
    pipeline::Start,
    support::Support,
    trial::{Examiner, Fault, Subject, Trial},
};

const BLAMED_ROWS: usize = 16;

/// What came of one function on one route.
pub struct Reduction {
    pub function: String,
    /// Before it was reduced.
    pub instructions: usize,
    /// Each finding, or why there is none.
    pub outcome: Result<Evidence, Innocence>,
}

#[derive(Debug, thiserror::Error)]
pub enum Innocence {
    #[error("it gives nothing forbidden")]
    Permitted,
    #[error("{0}")]
    Unjudged(String),
}

impl Checker<'_> {
    pub fn reduce(&mut self, path: &Path) -> Result<Vec<Reduction>> {
        self.with_file(path, |checker, file| {
            let (functions, skipped) = checker.functions(file, false)?;
            let unread = |assessment: Assessment| Reduction {
                outcome: Err(Innocence::Unjudged(assessment.rule.clone())),
                function: assessment.function,
                instructions: 0,
            };
            let mut reductions = skipped.into_iter().map(unread).collect_vec();
            let Start { triple, dialect, contract, .. } = checker.start(file)?;
            let start = Start { contract, ..Start::of(dialect) };
            for route in &checker.question.routes {
                for pipeline in Pipeline::all_from(
                    &aimed_at(route, triple.as_deref()),
                    &start,
                    &checker.toolchains,
                ) {
                    let (pipeline, archive) =
                        (&pipeline.map_err(|error| file.error(error))?, &Archive::default());
                    let minimizer = Minimizer {
                        pipeline,
                        archive,
                        support: &Support::default(),
                        toolchains: &checker.toolchains,
                        baseline: None,
                        bench: &checker.bench,
                    };
                    for function in &functions {
                        let (name, instructions) =
                            (function.name, function.lifted.program.instruction_count());
                        let outcomes = checker.reduce_function(function, minimizer)?.into_iter();
                        reductions.extend(outcomes.map(|outcome| Reduction {
                            function: name.to_owned(),
                            instructions,
                            outcome,
                        }));
                    }
                }
            }
            Ok(reductions)
        })
    }

    fn reduce_function(
        &self,
        function: &Function,
        minimizer: Minimizer,
    ) -> Result<Vec<Result<Evidence, Innocence>>> {
        let (pipeline, program) = (minimizer.pipeline, &function.lifted.program.linked());
        let unjudged = |reason: String| Ok(vec![Err(Innocence::Unjudged(reason))]);
        if !pipeline.can_carry(program) {
            return unjudged(
                pipeline
                    .obstacle(program)
                    .unwrap_or_else(|| "it cannot be written for this route".into()),
            );
        }
        let Trial { sightings, skipped, evaluations, unblamed, .. } =
            self.search(program, function, pipeline)?;
        let mut cases: Vec<(Fault, Case)> = Vec::new();
        for sighting in sightings {
            if cases.iter().all(|(fault, _)| !fault.is_one_with(&sighting.fault)) {
                cases.push((
                    sighting.fault,
                    Case { program: program.clone(), input: sighting.input },
                ));
            }
        }
        if let Some(input) = unblamed.filter(|_| cases.is_empty()) {
            let Some(blamed) = minimizer.until_blamed(Case { program: program.clone(), input })?
            else {
                return unjudged(format!("its result is forbidden, but {}", Acquittal::Imprecise));
            };
            cases.push(blamed);
        }
        if cases.is_empty() {
            return skipped
                .filter(|_| evaluations == 0)
                .map_or(Ok(vec![Err(Innocence::Permitted)]), unjudged);
        }
        let reason = |dismissal| match dismissal {
            Dismissal::Flaky(_, rate) => rate.to_string(),
            Dismissal::Unsupported { step, message, .. } => {
                format!("{} does not support it: {message}", pipeline.route.step(step))
            }
            Dismissal::Because(reason) => reason,
        };
        let minimized = minimizer.minimize_cases(cases.into_iter().map(Ok).collect())?;
        Ok(minimized
            .into_iter()
            .map(|minimized| {
                minimized.outcome.map_err(|dismissal| Innocence::Unjudged(reason(dismissal)))
            })
            .collect())
    }

    /// Tries inputs until some go wrong.
    fn search(&self, source: &Program, function: &Function, pipeline: &Pipeline) -> Result<Trial> {
        if let Some(input) = &function.input {
            return Ok(self.bench.run_alone(pipeline, source, &Inputs::single(input))?.1);
        }
        let (search, first) = (
            Search::new(source, self.question.samples, false),
            Inputs::single(&function.shown_inputs()[0]),
        );
        let (piece, mut trial) = self.bench.run_alone(pipeline, source, &first)?;
        let examiner = Examiner::new(pipeline, &piece);
        for chunk in 0..search.chunks() {
            let subject = Subject {
                index: 0,
                source,
                inputs: &search.chunk(chunk),
                blamed_rows: BLAMED_ROWS,
            };
            trial = trial.and(examiner.trial(subject, &mut self.bench.child.lock())?);
            if !trial.sightings.is_empty() {
                break;
            }
        }
        Ok(trial)
    }
}

/// A reduced program has no target of its own, so the route must name the file's.
fn aimed_at(route: &Route, triple: Option<&str>) -> Route {
    let mut route = route.clone();
    let can_run = |triple: &str| {
        route.runner() != Runner::Cpu || Processor::of(triple).is_some_and(Processor::can_be_guest)
    };
    let Some((triple, can_run)) = triple.map(|triple| (triple, can_run(triple))) else {
        return route;
    };
    for step in route.stages.iter_mut().take_while_inclusive(|step| step.tool == "opt") {
        if (step.tool == "opt" || step.tool == "llc" && can_run)
            && flag_value(&step.flags, "mtriple").is_none()
        {
            step.flags.push(format!("-mtriple={triple}"));
        }
    }
    route
}
