//! The two tables that are gathered from campaigns: where devices legally differ, and what tools refuse.

use anyhow::Result;
use canonball_findings::Cell;
use canonball_formats::{llvm::Style, numbered, write_module};
use canonball_fuzzer::{Aim, Difference, Fuzzer, RouteExecutor};
use canonball_ir::{Dialect, Program};
use canonball_runner::{Survey, built_in_routes};
use itertools::Itertools;

use super::lab::{Lab, check_command};

const BATCHES: usize = 4;
const BATCH_SIZE: usize = 1024;

pub(super) fn portability(lab: &Lab) -> Result<Vec<Cell>> {
    lab.on_each(
        &lab.routes(&["llc(-O2) | cpu", "vulkan", "opencl", "cuda"], &Dialect::ALL)?,
        |pipeline, bench| {
            let Survey { obstacles, .. } = Survey::of(
                pipeline,
                bench,
                &Default::default(),
                lab.matrix.toolchains.settings.cache.as_deref(),
            )?;
            let mut fuzzer = Fuzzer::new(Aim::at(pipeline.language), Default::default(), 0)?;
            let accepts =
                |program: &Program| pipeline.can_carry(program) && obstacles.accepts(program);
            let mut executor = RouteExecutor::new(pipeline, pipeline, &obstacles, bench);
            fuzzer.fuzz(&mut executor, [BATCH_SIZE; BATCHES], &accepts)?;
            let cell = |(row, difference): (&String, &Difference)| {
                let cell = difference.cell(row, pipeline);
                if !lab.matrix.is_folder_kept {
                    return Ok(cell);
                }
                let module = write_module(
                    &numbered([&difference.program]),
                    pipeline.contract().dialect(),
                    Style::STORED,
                );
                let file = lab.save(
                    &format!("{:016x}", xxhash_rust::xxh3::xxh3_64(module.bytes())),
                    &module,
                )?;
                let command = format!(
                    "{} --input '{}'",
                    check_command(&file, None, &pipeline.route),
                    difference.input.iter().join(",")
                );
                Ok(Cell { command, ..cell })
            };
            executor.results.differences.iter().map(cell).collect()
        },
    )
}

pub(super) fn support(lab: &Lab) -> Result<Vec<Cell>> {
    let (settings, defaults) = (&lab.matrix.toolchains.settings, built_in_routes().collect_vec());
    let (routes, failed) = (
        lab.routes(&defaults.iter().map(String::as_str).collect_vec(), &Dialect::ALL)?,
        Default::default(),
    );
    let cells = lab.on_each(&routes, |pipeline, bench| {
        Ok(Survey::of(pipeline, bench, &failed, settings.cache.as_deref())?.cells(pipeline))
    })?;
    Ok(cells.into_iter().unique_by(|cell| (cell.row.clone(), cell.column.clone())).collect())
}
