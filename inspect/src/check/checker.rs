//! Opens a user's files, and finds the functions that a question is about.

use std::{path::Path, sync::Arc};

use anyhow::{Result, bail};
use canonball_formats::Unreadable;
use canonball_ir::Dialect;
use canonball_oracle::Outcome;
use canonball_report::Assessment;
use canonball_route::Route;
use canonball_runner::{FileError, FrontEndOptions, Pipeline, Start, Toolchains, Workbench, load};
use itertools::{Either, Itertools};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::{
    Gate, Question,
    choice::target_of,
    file::{File, Function},
};

/// One for each device of a route, or why it cannot be used.
pub(super) type Planned = Arc<Result<Vec<Pipeline>, String>>;

/// Several threads can use it at once, each on a file of its own.
pub struct Checker<'a> {
    pub(super) question: &'a Question,
    pub(super) gate: Gate,
    pub(super) toolchains: Toolchains,
    front_end: FrontEndOptions,
    /// Each route, for each kind of file so far.
    pub(super) planned: Mutex<Vec<(Route, Start, Planned)>>,
}

impl<'a> Checker<'a> {
    pub fn new(question: &'a Question, gate: Gate, toolchains: Toolchains) -> Self {
        let usual = ["opt | llc | cpu".parse().expect("it is a route")];
        let given = if question.routes.is_empty() { &usual } else { &question.routes[..] };
        let builds = [&gate.build, &gate.baseline].into_iter().flatten().cartesian_product(given);
        let rebuilt = builds.filter_map(|(build, route)| build.applied_to(route, &toolchains).ok());
        let routes = rebuilt.chain(given.iter().cloned()).collect();
        let front_end = FrontEndOptions { flags: question.front_end_flags.clone(), routes };
        Self { question, gate, toolchains, front_end, planned: Mutex::default() }
    }

    /// Says what each function may return, and judges the observed result if there is one.
    pub fn eval(&self, path: &Path) -> Result<Vec<Assessment>> {
        self.with_file(path, |file| {
            let (functions, mut assessments) = self.functions(file, false)?;
            let contract = Pipeline::in_place("eval", &self.start(file)?).contract().lowered();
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
        let document = &load(path, &self.front_end, &self.toolchains)?;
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
                Ok(function) => match self.question.input_for(&function.lifted).transpose() {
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
