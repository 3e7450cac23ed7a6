//! One file on each of its routes.

use std::{path::Path, sync::Arc};

use anyhow::{Result, bail};
use canonball_oracle::Verdict;
use canonball_report::Assessment;
use canonball_route::Route;
use canonball_runner::{Pipeline, Start};
use itertools::Itertools;

use super::{Checker, checker::Planned, choice::Routes, examine::Examination};
use crate::Progress;

pub struct Checked {
    pub assessments: Vec<Assessment>,
    /// Which routes were taken, if the user named none.
    pub remark: Option<String>,
}

impl Checker<'_> {
    /// Sends the functions down each route. An error that is the file's own is a `FileError`.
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
