//! Opens a user's files, and finds the functions and the routes that a question is about.

use std::{path::Path, sync::Arc};

use anyhow::{Result, bail};
use canonball_formats::Unreadable;
use canonball_ir::Dialect;
use canonball_oracle::{Outcome, Verdict};
use canonball_report::Assessment;
use canonball_route::Route;
use canonball_runner::{FileError, Pipeline, Start, Toolchains, Workbench, load};
use itertools::{Either, Itertools};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::{
    Gate, Question,
    choice::{Routes, target_of},
    examine::Examination,
    file::{File, Function},
};
use crate::Progress;

/// One for each device of a route, or why it cannot be used.
type Planned = Arc<Result<Vec<Pipeline>, String>>;

/// Several threads can use it at once, each on a file of its own.
pub struct Checker<'a> {
    pub(super) question: &'a Question,
    pub(super) gate: Gate,
    pub(super) toolchains: Toolchains,
    /// Each route, for each kind of file so far.
    planned: Mutex<Vec<(Route, Start, Planned)>>,
}

pub struct Checked {
    pub assessments: Vec<Assessment>,
    /// Which routes were taken, if the user named none.
    pub remark: Option<String>,
}

impl<'a> Checker<'a> {
    pub fn new(question: &'a Question, gate: Gate, toolchains: Toolchains) -> Self {
        Self { question, gate, toolchains, planned: Mutex::default() }
    }

    /// Sends the functions down each route. An error that is the file's own is a [`FileError`].
    pub fn check(&self, path: &Path, progress: &dyn Progress) -> Result<Checked> {
        self.with_file(path, |file| {
            let named = &self.question.routes;
            let routes = if named.is_empty() { Routes::chosen_for(file) } else { Routes::Named };
            let (functions, mut assessments) =
                self.functions(file, matches!(routes, Routes::Rewrite))?;
            let start = &self.start(file)?;
            let plans = match &routes {
                Routes::Named => named.iter().map(|route| self.plan(route, start)).collect(),
                Routes::Usual(route) => vec![self.plan(route, start)],
                Routes::Rewrite => vec![Ok(vec![Pipeline::in_place("tgt", start)]).into()],
                Routes::RunLines(lines) => (lines.iter())
                    .map(|line| {
                        line.as_ref().map_or_else(
                            |why| Err(why.clone()).into(),
                            |route| self.plan(route, start),
                        )
                    })
                    .collect(),
            };
            let pipelines = plans.iter().flat_map(|plan| plan.iter().flatten()).collect_vec();
            // A test may run a tool in ways that cannot be judged, and the user did not choose those.
            for why in plans.iter().filter_map(|plan| (**plan).as_ref().err()) {
                if !matches!(routes, Routes::RunLines(_)) {
                    bail!(file.error(why));
                }
                let functions = functions.iter().dedup_by(|a, b| a.name == b.name);
                assessments.extend(
                    functions.map(|function| file.skipped(function.name, function.at, why)),
                );
            }
            for &pipeline in &pipelines {
                let examination = Examination { checker: self, file, pipeline, progress };
                let mut own = examination.run(&functions, pipelines.len())?;
                let route =
                    (!matches!(routes, Routes::Rewrite)).then(|| pipeline.route.to_string());
                own.iter_mut().for_each(|assessment| assessment.route.clone_from(&route));
                assessments.extend(worst_of_each(own, self.question.strict));
            }
            assessments
                .sort_by_cached_key(|assessment| (assessment.line, assessment.function.clone()));
            Ok(Checked { assessments, remark: routes.remark() })
        })
    }

    /// Says what each function may return, and judges the observed result if there is one.
    pub fn eval(&self, path: &Path) -> Result<Vec<Assessment>> {
        self.with_file(path, |file| {
            let (functions, mut assessments) = self.functions(file, false)?;
            let contract = Pipeline::in_place("eval", &self.start(file)?).contract();
            for function in &functions {
                let program = &function.lifted.program;
                let observed = self
                    .question
                    .observed
                    .as_ref()
                    .map(|text| Outcome::parse(text, program.result_type()));
                let observed = observed.transpose().map_err(|error| {
                    file.error(format!("--observed for @{}: {error}", function.name))
                })?;
                if observed.is_some() && function.input.is_none() && !program.params().is_empty() {
                    bail!(file.error(format!(
                        "--observed needs --input, since @{} has arguments",
                        function.name
                    )));
                }
                for input in function.shown_inputs() {
                    let mut assessment =
                        Assessment { evaluations: 1, ..file.assessment_of(function) };
                    assessment.explain(file.source(function, contract), &input, observed.as_ref());
                    assessments.push(assessment);
                }
            }
            assessments.sort_by_key(|assessment| assessment.line);
            Ok(assessments)
        })
    }

    pub(super) fn with_file<T>(
        &self,
        path: &Path,
        work: impl FnOnce(File) -> Result<T>,
    ) -> Result<T> {
        let document = &load(path, &self.question.front_end_flags, &self.toolchains)?;
        let module =
            &document.open().map_err(|error| FileError::unreadable(path, document, &error))?;
        work(File { path, document, module, bench: &Workbench::new(&self.toolchains.settings)? })
    }

    pub(super) fn start(&self, file: File) -> Result<Start, FileError> {
        let (dialect, contract) = (file.module.dialect(), self.question.contract);
        if contract.is_some_and(|contract| contract.dialect() != dialect) {
            let (kind, name) = match dialect {
                Dialect::Llvm => ("LLVM IR", "llvm"),
                Dialect::Kernel => ("a SPIR-V kernel", "opencl"),
                Dialect::Shader => ("a SPIR-V shader", "vulkan"),
                Dialect::Ptx => ("PTX", "ptx"),
            };
            return Err(file.error(format!("it is {kind}, so --contract must be {name}")));
        }
        Ok(Start {
            triple: file.module.triple().map(str::to_owned),
            contract,
            is_users: true,
            ..Start::of(dialect)
        })
    }

    fn plan(&self, route: &Route, start: &Start) -> Planned {
        if let Some((.., known)) =
            self.planned.lock().iter().find(|known| (&known.0, &known.1) == (route, start))
        {
            return known.clone();
        }
        let Self { gate, toolchains, .. } = self;
        let plan = || {
            let route = gate
                .build
                .as_ref()
                .map_or(Ok(route.clone()), |build| build.applied_to(route, toolchains))?;
            gate.baseline
                .as_ref()
                .map(|baseline| baseline.applied_to(&route, toolchains))
                .transpose()?;
            Pipeline::all_from(&route, start, toolchains).into_iter().collect::<Result<_>>()
        };
        let planned = Arc::new(plan().map_err(|error| error.to_string()));
        self.planned.lock().push((route.clone(), start.clone(), planned.clone()));
        planned
    }

    /// Those that can be judged, once for each result, and why each of the others cannot. With `is_rewrite`,
    /// only each `@src` that has a `@tgt`.
    pub(super) fn functions<'f>(
        &self,
        file: File<'f>,
        is_rewrite: bool,
    ) -> Result<(Vec<Function<'f>>, Vec<Assessment>)> {
        let (defined, wanted) = (file.module.functions(), &self.question.functions);
        let names: foldhash::HashSet<_> = defined.iter().map(|&(name, _)| name).collect();
        let counterpart =
            |name: &'f str| if is_rewrite { target_of(name, &names) } else { Some(name) };
        // What a source file includes, and what its front end adds, is not the user's to check.
        let is_own = |name: &str, at| {
            file.document.source.is_none()
                || file.line(at).is_some() && !name.starts_with("__clang")
        };
        let is_wanted = |name: &str| {
            wanted.is_empty() || wanted.iter().any(|own| own.trim_start_matches('@') == name)
        };
        let chosen = defined
            .iter()
            .filter(|&&(name, at)| is_wanted(name) && is_own(name, at))
            .filter_map(|&(name, at)| Some((name, counterpart(name)?, at)));
        let chosen = chosen.collect_vec();

        let lift = |&(name, counterpart, at): &(&'f str, &'f str, usize)| {
            let function = |lifted: canonball_formats::Lifted| {
                is_rewrite
                    .then(|| file.module.counterpart(counterpart, &lifted.program))
                    .transpose()?;
                Ok(Function { name, counterpart, at, lifted, input: None })
            };
            file.module.lift_each(name)?.into_iter().map(function).collect()
        };
        let lifted: Vec<Result<Vec<_>, Unreadable>> = chosen.par_iter().map(lift).collect();
        if let Some(mistake) = lifted
            .iter()
            .find_map(|lifted| lifted.as_ref().err().filter(|error| error.is_malformed))
        {
            bail!(FileError::unreadable(file.path, file.document, mistake));
        }

        let mut misfit = None;
        let each = lifted.into_iter().zip(chosen).flat_map(|(all, named)| {
            [all].into_iter().flatten_ok().map(move |function| (function, named))
        });
        let (functions, skipped): (Vec<_>, _) =
            each.partition_map(|(function, (name, _, at))| match function {
                Err(error) => Either::Right(Assessment {
                    read: false,
                    ..file.skipped(
                        name,
                        error.at.filter(|&at| file.line(at).is_some()).unwrap_or(at),
                        &error.to_string(),
                    )
                }),
                Ok(function) => match self.question.input_for(&function.lifted.program).transpose()
                {
                    Ok(input) => Either::Left(Function { input, ..function }),
                    Err(error) => {
                        misfit.get_or_insert_with(|| format!("@{name}: {error}"));
                        Either::Right(file.skipped(name, at, &error.to_string()))
                    }
                },
            });
        match misfit.filter(|_| functions.is_empty()) {
            Some(misfit) => bail!(file.error(misfit)),
            None => Ok((functions, skipped)),
        }
    }
}

/// A function with several results gets the assessment of the one that fares worst.
fn worst_of_each(all: Vec<Assessment>, strict: bool) -> impl Iterator<Item = Assessment> {
    let by_function =
        all.into_iter().into_grouping_map_by(|assessment| assessment.function.clone());
    let rank = |own: &Assessment| {
        (own.fails(strict), own.is_fileable(), own.verdict == Verdict::Disputed, own.verdict)
    };
    by_function
        .reduce(move |worst, _, other| if rank(&other) > rank(&worst) { other } else { worst })
        .into_values()
}
