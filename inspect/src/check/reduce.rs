//! `reduce`: from the functions of a user's file to findings.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use anyhow::Result;
use canonball_findings::{ConfirmedCase, Depth, Diagnosis, Judgement, NoBlame, Signature, judge};
use canonball_formats::llvm::{guest::Processor, programs_of};
use canonball_fuzzer::{Archive, Case, Divergent, Minimizer};
use canonball_ir::Program;
use canonball_oracle::{Inputs, Verdict};
use canonball_report::Assessment;
use canonball_route::{Executor, Route, Tool};
use canonball_runner::{Dismissal, Obstacles, Pipeline, Start};
use itertools::Itertools;

use super::{
    Checker,
    file::{File, Function},
};

const BLAMED_ROWS: usize = 16;

/// What came of one function on one route.
pub struct Reduction {
    pub function: String,
    /// Before it was reduced.
    pub instructions: usize,
    /// Each finding, or why there is none.
    pub outcome: Result<Arc<ConfirmedCase>, NoFinding>,
}

#[derive(Debug, thiserror::Error)]
pub enum NoFinding {
    #[error("it gives nothing forbidden")]
    Permitted,
    #[error("the route left it as it was, so nothing was tested; `canonball check` says why")]
    Unchanged,
    #[error("{0}")]
    Unjudged(String),
}

impl Checker<'_> {
    pub fn reduce(&self, path: &Path) -> Result<Vec<Reduction>> {
        self.with_file(path, |file| {
            let (functions, skipped) = self.functions(file, false)?;
            let unread = |assessment: Assessment| Reduction {
                outcome: Err(NoFinding::Unjudged(assessment.rule.clone())),
                function: assessment.function,
                instructions: 0,
            };
            let reduced =
                self.question.routes.iter().map(|route| self.reduce_on(file, &functions, route));
            skipped.into_iter().map(unread).map(Ok).chain(reduced.flatten_ok()).collect()
        })
    }

    /// The reproducers with the signatures of the function's reduced faults, or none if any fault lacks one.
    pub(super) fn known_reproducers(
        &self,
        file: File,
        function: &Function,
        route: &Route,
    ) -> Result<Vec<String>> {
        if self.gate.known.is_empty() {
            return Ok(Vec::new());
        }
        let reproducer = |signature| self.gate.known.iter().find(|known| known.0 == signature);
        let reductions = self.reduce_on(file, std::slice::from_ref(function), route)?.into_iter();
        let paths: Option<BTreeSet<_>> = reductions
            .map(|reduction| {
                Some(reproducer(Signature::of(&*reduction.outcome.ok()?))?.1.display().to_string())
            })
            .collect();
        Ok(paths.into_iter().flatten().collect())
    }

    fn reduce_on(
        &self,
        file: File,
        functions: &[Function],
        route: &Route,
    ) -> Result<Vec<Reduction>> {
        let Start { triple, dialect, contract, .. } = self.start(file)?;
        let (start, mut reductions) = (Start { contract, ..Start::of(dialect) }, Vec::new());
        for pipeline in
            Pipeline::all_from(&aimed_at(route, triple.as_deref()), &start, &self.toolchains)
        {
            let pipeline = &pipeline.map_err(|error| file.error(error))?;
            for results in functions.chunk_by(|a, b| a.name == b.name) {
                let mut own = Vec::new();
                for function in results {
                    let (name, instructions) =
                        (function.name, function.lifted.program.instruction_count());
                    let outcomes = self.reduce_function(file, function, pipeline)?.into_iter();
                    own.extend(outcomes.map(|outcome| Reduction {
                        function: name.to_owned(),
                        instructions,
                        outcome,
                    }));
                }
                // That another of its results is right is not worth saying.
                let is_news = |one: &Reduction| {
                    !matches!(one.outcome, Err(NoFinding::Permitted | NoFinding::Unchanged))
                };
                let (news, rest): (Vec<_>, Vec<_>) = own.into_iter().partition(is_news);
                reductions.extend(rest.into_iter().take(news.is_empty().into()).chain(news));
            }
        }
        Ok(reductions)
    }

    /// The faults are those of the user's own text. Each is then reduced in the plainest wording that shows it.
    fn reduce_function(
        &self,
        file: File,
        function: &Function,
        plain: &Pipeline,
    ) -> Result<Vec<Result<Arc<ConfirmedCase>, NoFinding>>> {
        let unjudged = |reason: String| Ok(vec![Err(NoFinding::Unjudged(reason))]);
        let (program, linked) =
            (&function.lifted.program, as_it_is_written(file, function).linked());
        let verbatim = &match self.verbatim(file, function, plain)? {
            Ok(verbatim) => verbatim,
            Err(reason) => return unjudged(reason),
        };
        let (obstacles, archive) = (&Obstacles::default(), &Archive::default());
        let (toolchains, bench) = (&self.toolchains, file.bench);
        let minimizer = Minimizer {
            pipeline: plain,
            control: plain,
            archive,
            obstacles,
            toolchains,
            baseline: None,
            bench,
        };

        let judgement = self.search(file, function, verbatim)?;
        let mut distinct: Vec<&Diagnosis> = Vec::new();
        for seen in &judgement.diagnoses {
            if distinct.iter().all(|known| !known.fault().is_one_with(&seen.fault())) {
                distinct.push(seen);
            }
        }
        let mut minimized = Vec::new();
        for diagnosis in distinct.into_iter().cloned() {
            let (fault, case) = (
                diagnosis.fault(),
                Case { program: linked.clone(), input: diagnosis.input.clone() },
            );
            let attributes =
                file.module.unmodelled_attributes(function.name).into_iter().map_into();
            let reducible = self.reducible(file, (&fault, &case), attributes.collect(), plain)?;
            let (pipeline, program) = match &reducible {
                Some(pipeline) => (pipeline, case.program),
                None => (verbatim, program.clone()),
            };
            minimized.push(
                Minimizer { pipeline, ..minimizer }
                    .minimize_one(Divergent { program, diagnosis })?,
            );
        }
        if let Some(input) = judgement.imprecise_input().filter(|_| minimized.is_empty()) {
            let Some(blamed) =
                minimizer.until_blamed(Case { program: linked, input: input.into() })?
            else {
                return unjudged(format!("its result is forbidden, but {}", NoBlame::Imprecise));
            };
            minimized.push(minimizer.minimize_one(blamed)?);
        }
        if minimized.is_empty() {
            return match (judgement.final_verdict(), judgement.reason_unjudged()) {
                (Verdict::Unjudged, Some(reason)) => unjudged(reason),
                (Verdict::Unchanged, _) => Ok(vec![Err(NoFinding::Unchanged)]),
                _ => Ok(vec![Err(NoFinding::Permitted)]),
            };
        }
        let reason = |dismissal| match dismissal {
            Dismissal::Flaky(_, how) => how.to_string(),
            Dismissal::Unsupported { step, message } => {
                format!("{} does not support it: {message}", plain.route.step(step))
            }
            Dismissal::Because(reason) => reason,
        };
        let outcomes = minimized.into_iter().map(|minimized| minimized.outcome);
        Ok(outcomes
            .map(|outcome| outcome.map_err(|why| NoFinding::Unjudged(reason(why))))
            .collect())
    }

    /// Tries inputs until some go wrong.
    fn search(
        &self,
        File { bench, .. }: File,
        function: &Function,
        pipeline: &Pipeline,
    ) -> Result<Judgement> {
        let source = &function.lifted.program;
        if let Some(input) = &function.input {
            return Ok(bench.judge_one(pipeline, source, &Inputs::single(input))?.1);
        }
        let (search, first) = (
            function.search(self.question.samples, false, pipeline),
            Inputs::single(&function.shown_inputs()[0]),
        );
        let (sub_batch, mut judgement) = bench.judge_one(pipeline, source, &first)?;
        let runs = bench.runs(pipeline, &sub_batch);
        for chunk in 0..search.chunks() {
            judgement = judgement
                .and(judge(&runs.of(0, source, || search.chunk(chunk))?, Depth::Rows(BLAMED_ROWS)));
            if !judgement.diagnoses.is_empty() {
                break;
            }
        }
        Ok(judgement)
    }
}

/// Its program, with the function's own loops and memory where those can be kept and reduced.
fn as_it_is_written(file: File, Function { name, lifted, .. }: &Function) -> Program {
    let (program, text) =
        (&lifted.program, file.module.text_of(name).filter(|_| lifted.is_structured));
    let all =
        text.and_then(|text| programs_of(&text, program.environment()).ok()).unwrap_or_default();
    let is_same =
        |own: &Program| own.computes_as(program) && own.interface() == program.interface();
    all.into_iter().find(is_same).unwrap_or_else(|| program.clone())
}

/// A reduced program has no target of its own, so the route must name the file's.
fn aimed_at(route: &Route, triple: Option<&str>) -> Route {
    let mut route = route.clone();
    let Some(triple) = triple else { return route };
    let can_run = route.executor() != Executor::Cpu
        || Processor::of(triple).is_some_and(Processor::can_be_guest);
    for step in route.stages.iter_mut().take_while_inclusive(|step| step.tool == Tool::Opt) {
        if (step.tool == Tool::Opt || step.tool == Tool::Llc && can_run) && step.triple().is_none()
        {
            step.push_flag(format!("-mtriple={triple}"));
        }
    }
    route
}
