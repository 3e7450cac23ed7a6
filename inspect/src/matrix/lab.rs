//! What all tables share: their routes, their files and their cells.

use std::{collections::HashMap, fs, io::Write, path::PathBuf};

use anyhow::{Context, Result};
use canonball_findings::{Cell, Table};
use canonball_formats::{
    Artifact,
    llvm::{Style, write_program},
    write_module,
};
use canonball_ir::{Controls, Dialect, Environment, Float};
use canonball_route::{Route, Step, Tool, to_line};
use canonball_runner::{
    Batch, Pipeline, Toolchains, Workbench, dialect_read_by, plainest_program, self_test,
};
use itertools::Itertools;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::measurement::{Measurement, TestCase, measure_batch};
use crate::Progress;

pub struct Matrix<'a> {
    pub toolchains: &'a Toolchains,
    /// Where the programs go that the cells' commands name.
    pub folder: PathBuf,
    /// If it is not, the commands name no file in it.
    pub is_folder_kept: bool,
    /// In place of each table's own. A table takes those that start in a language that it has.
    pub routes: Vec<Route>,
    /// Files for `lower(FILE)`.
    pub lowerings: Vec<String>,
    /// What each device got wrong, by its step and its index.
    pub self_tests: Mutex<HashMap<(Step, usize), Option<String>>>,
}

impl Matrix<'_> {
    fn failed_self_test(&self, pipeline: &Pipeline) -> Option<String> {
        let device = pipeline.device()?;
        let test = || self_test(device, self.toolchains).err().map(|error| to_line(error, 300));
        let key = (pipeline.route.last_step().clone(), device.index);
        self.self_tests.lock().entry(key).or_insert_with(test).clone()
    }
}

pub(super) struct Lab<'a> {
    pub(super) matrix: &'a Matrix<'a>,
    pub(super) table: Table,
    pub(super) progress: &'a dyn Progress,
}

impl Lab<'_> {
    /// The user's routes that start in one of the `dialects`, or if the user named none, the `defaults`.
    pub(super) fn routes(&self, defaults: &[&str], dialects: &[Dialect]) -> Result<Vec<Route>> {
        let Matrix { routes, toolchains, .. } = self.matrix;
        if routes.is_empty() {
            return Ok(defaults.iter().map(|route| route.parse()).try_collect()?);
        }
        Ok(routes
            .iter()
            .filter(|route| dialects.contains(&dialect_read_by(route, 0, toolchains)))
            .cloned()
            .collect())
    }

    /// Has `columns` make the cells of each route on each of its devices, several at once.
    pub(super) fn on_each(
        &self,
        routes: &[Route],
        columns: impl Fn(&Pipeline, &Workbench) -> Result<Vec<Cell>> + Sync,
    ) -> Result<Vec<Cell>> {
        let Matrix { toolchains, routes: named, .. } = self.matrix;
        self.progress.expect(routes.len() as u64, 1);
        let of_route = |route: &Route| {
            let (bench, mut cells) = (Workbench::new(&toolchains.settings)?, Vec::new());
            for pipeline in Pipeline::all(route, toolchains)
                .into_iter()
                .filter(|pipeline| pipeline.is_ok() || !named.is_empty())
            {
                let pipeline = &pipeline?;
                let failed_self_test = self.matrix.failed_self_test(pipeline);
                cells.extend(columns(pipeline, &bench)?.into_iter().map(|cell| Cell {
                    command:
                        self.command_without_files(pipeline, &cell.row).unwrap_or(cell.command),
                    failed_self_test: failed_self_test.clone(),
                    ..cell
                }));
            }
            toolchains.settings.stop.check()?;
            self.progress.advance(1);
            anyhow::Ok(cells)
        };
        Ok(routes.par_iter().with_max_len(1).map(of_route).collect::<Result<Vec<_>>>()?.concat())
    }

    /// `None` where the cell's own command will do.
    fn command_without_files(
        &self,
        Pipeline { route, .. }: &Pipeline,
        row: &str,
    ) -> Option<String> {
        if self.matrix.is_folder_kept || !Table::FIELD_QUESTIONS.contains(&self.table) {
            return None;
        }
        // A table puts each lowering before its routes, and measures libclc only if it is given none.
        let given = match route.stages.split_first() {
            Some((Step { tool: Tool::Lower, .. }, rest)) => Some(route.with_stages(rest.to_vec())),
            Some((Step { tool: Tool::Link, .. }, _)) => None,
            _ => Some(route.clone()),
        };
        Some(self.table.command(given.map(String::from).as_deref(), row))
    }

    /// Returns its path. Several routes may be writing the same file.
    pub(super) fn save(&self, stem: &str, artifact: &Artifact) -> Result<String> {
        let folder = &self.matrix.folder;
        let path = folder.join(format!("{}-{stem}.{}", self.table, artifact.format().extension()));
        let save = || {
            fs::create_dir_all(folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(artifact.bytes())?;
            anyhow::Ok(draft.persist(&path)?)
        };
        save().with_context(|| format!("cannot write {path:?}; choose another --out"))?;
        Ok(path.display().to_string())
    }

    /// `stem` must be another for other cases.
    pub(super) fn measure<'s>(
        &self,
        pipeline: &'s Pipeline,
        bench: &Workbench,
        stem: &str,
        cases: &'s [TestCase],
    ) -> Result<Vec<Measurement<'s>>> {
        let named = cases.iter().map(|case| (case.name.clone(), &case.program)).collect_vec();
        let style =
            Style { release: pipeline.style.release.max(Style::STORED.release), ..Style::STORED };
        let stem =
            format!("{stem}{}", if style.release > Style::STORED.release { "-23" } else { "" });
        let file = self.save(&stem, &write_module(&named, pipeline.contract().dialect(), style))?;
        let batch = Batch::written(pipeline, cases.iter().map(|case| &case.program));
        measure_batch(bench, &file, batch, cases)
    }

    pub(super) fn cell(
        &self,
        row: String,
        column: String,
        measured: &Measurement,
        text: impl FnOnce() -> String,
    ) -> Cell {
        let text = if measured.results.is_empty() { measured.reason.clone() } else { text() };
        Cell {
            table: self.table,
            row,
            column,
            verdict: measured.verdict,
            text,
            program: Some(write_program(&measured.case.program))
                .filter(|text| text.len() <= Cell::MAX_PROGRAM_BYTES),
            command: check_command(
                &measured.file,
                Some(&measured.case.name),
                &measured.pipeline.route,
            ),
            failed_self_test: None,
        }
    }
}

pub(super) fn check_command(file: &str, function: Option<&str>, route: &Route) -> String {
    let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let function = function.map(|name| format!(" --function {name}")).unwrap_or_default();
    format!("canonball check {}{function} --route {}", quoted(file), quoted(&route.to_string()))
}

/// SignedZeroInfNanPreserve for float if the route takes that, and otherwise no mode.
pub(super) fn strictest_modes(pipeline: &Pipeline, bench: &Workbench) -> Result<Environment> {
    let plain = Environment::plain(pipeline.contract().dialect());
    let strict =
        plain.with_controls(Float::Single, Controls { preserves_specials: true, ..Controls::NONE });
    let probe = plainest_program(pipeline.contract()).with_environment(strict);
    let is_taken = pipeline.can_carry(&probe)
        && bench.compile_alone(&Batch::written(pipeline, [&probe]), 0)?.failure.is_none();
    Ok(if is_taken { strict } else { plain })
}

/// Part of a file's name.
pub(super) fn name_of_modes(dialect: Dialect, modes: Environment) -> String {
    format!(
        "{dialect:?}{}",
        if modes.controls(Float::Single).preserves_specials { "-specials" } else { "" }
    )
    .to_lowercase()
}
