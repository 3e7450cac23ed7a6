//! Opens a user's files, and finds the functions and the routes that a question is about.

use std::path::Path;

use anyhow::{Result, bail};
use canonball_formats::Unreadable;
use canonball_ir::Dialect;
use canonball_oracle::Outcome;
use canonball_report::Assessment;
use canonball_runner::{FileError, Pipeline, Settings, Start, Toolchains, Workbench, load};
use itertools::{Either, Itertools};
use rayon::prelude::*;

use super::{
    Question,
    examine::Examination,
    file::{File, Function},
};
use crate::Progress;

pub struct Checker<'a> {
    pub(super) question: &'a Question,
    pub(super) toolchains: Toolchains,
    pub(super) bench: Workbench,
    /// Each route, for each kind of file so far.
    pipelines: Vec<(Start, Vec<Pipeline>)>,
}

impl<'a> Checker<'a> {
    pub fn new(question: &'a Question, settings: &Settings) -> Result<Self> {
        let (toolchains, bench) = (Toolchains::discover(settings)?, Workbench::new(settings)?);
        Ok(Self { question, toolchains, bench, pipelines: Vec::new() })
    }

    /// Sends the functions down each route. An error that is the file's own is a [`FileError`].
    pub fn check(&mut self, path: &Path, progress: &dyn Progress) -> Result<Vec<Assessment>> {
        self.with_file(path, |checker, file| {
            let is_rewrite = checker.question.routes.is_empty();
            let (functions, mut assessments) = checker.functions(file, is_rewrite)?;
            let start = checker.start(file)?;
            let planned = checker.plan(start).map_err(|error| file.error(error))?;
            let pipelines = &checker.pipelines[planned].1;
            let Self { bench, toolchains, question, .. } = &*checker;
            for pipeline in pipelines {
                assessments.extend(
                    Examination { file, pipeline, bench, toolchains, question, progress }
                        .run(&functions, pipelines.len())?,
                );
            }
            assessments
                .sort_by_cached_key(|assessment| (assessment.line, assessment.function.clone()));
            Ok(assessments)
        })
    }

    /// Says what each function may return, and judges the observed result if there is one.
    pub fn eval(&mut self, path: &Path) -> Result<Vec<Assessment>> {
        self.with_file(path, |checker, file| {
            let (functions, mut assessments) = checker.functions(file, false)?;
            let contract = Pipeline::in_place("eval", &checker.start(file)?).contract();
            for function in &functions {
                let program = &function.lifted.program;
                let observed = checker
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
                    let mut assessment = Assessment {
                        evaluations: 1,
                        ..file.assessment(function.name, function.at)
                    };
                    assessment.explain(file.source(function, contract), &input, observed.as_ref());
                    assessments.push(assessment);
                }
            }
            assessments.sort_by_key(|assessment| assessment.line);
            Ok(assessments)
        })
    }

    pub(super) fn with_file<T>(
        &mut self,
        path: &Path,
        work: impl FnOnce(&mut Self, File) -> Result<T>,
    ) -> Result<T> {
        let document = &load(path, &self.toolchains)?;
        let module =
            &document.open().map_err(|error| FileError::unreadable(path, document, &error))?;
        work(self, File { path, document, module })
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

    /// Returns the position of the pipelines for `start`.
    fn plan(&mut self, start: Start) -> Result<usize> {
        if let Some(known) = self.pipelines.iter().position(|(planned, _)| *planned == start) {
            return Ok(known);
        }
        let plan = |route| Pipeline::all_from(route, &start, &self.toolchains);
        let pipelines = match &self.question.routes[..] {
            [] => vec![Pipeline::in_place("tgt", &start)],
            routes => routes.iter().flat_map(plan).try_collect()?,
        };
        self.pipelines.push((start, pipelines));
        Ok(self.pipelines.len() - 1)
    }

    /// Those that can be judged, and why each of the others cannot. With `is_rewrite`, only each
    /// `@src` that has a `@tgt`, as in `@src_2` and `@tgt_2`.
    pub(super) fn functions<'f>(
        &self,
        file: File<'f>,
        is_rewrite: bool,
    ) -> Result<(Vec<Function<'f>>, Vec<Assessment>)> {
        let (defined, wanted) = (file.module.functions(), &self.question.functions);
        let names: foldhash::HashSet<_> = defined.iter().map(|&(name, _)| name).collect();
        let counterpart = |name: &'f str| match is_rewrite {
            true => names
                .get(name.replacen("src", "tgt", 1).as_str())
                .copied()
                .filter(|&target| target != name),
            false => Some(name),
        };
        let is_wanted = |name: &str| {
            wanted.is_empty() || wanted.iter().any(|own| own.trim_start_matches('@') == name)
        };
        let chosen = defined
            .iter()
            .filter(|(name, _)| is_wanted(name))
            .filter_map(|&(name, at)| Some((name, counterpart(name)?, at)));
        let chosen = chosen.collect_vec();
        if chosen.is_empty() && is_rewrite {
            bail!(
                file.error("it has no @src and @tgt; name a --route, such as 'opt(-O2) | model'")
            );
        }

        let lift = |&(name, counterpart, at): &(&'f str, &'f str, usize)| {
            let lifted = file.module.lift(name)?;
            if is_rewrite {
                file.module.counterpart(counterpart, &lifted.program)?;
            }
            Ok(Function { name, counterpart, at, lifted, input: None })
        };
        let lifted: Vec<Result<_, Unreadable>> = chosen.par_iter().map(lift).collect();
        if let Some(mistake) = lifted
            .iter()
            .find_map(|lifted| lifted.as_ref().err().filter(|error| error.is_malformed))
        {
            bail!(FileError::unreadable(file.path, file.document, mistake));
        }

        let mut misfit = None;
        let (functions, skipped): (Vec<_>, _) = lifted.into_iter().zip(chosen).partition_map(
            |(function, (name, _, at))| match function {
                Err(error) => Either::Right(Assessment {
                    read: false,
                    ..file.skipped(name, error.at.unwrap_or(at), &error.to_string())
                }),
                Ok(function) => match self.question.input_for(&function.lifted.program).transpose()
                {
                    Ok(input) => Either::Left(Function { input, ..function }),
                    Err(error) => {
                        misfit.get_or_insert_with(|| format!("@{name}: {error}"));
                        Either::Right(file.skipped(name, at, &error.to_string()))
                    }
                },
            },
        );
        match misfit.filter(|_| functions.is_empty()) {
            Some(misfit) => bail!(file.error(misfit)),
            None => Ok((functions, skipped)),
        }
    }
}
