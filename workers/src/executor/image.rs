//! A batch as a module on a device: lays inputs out as cells, and reads results from them.

use std::sync::Arc;

use canonball_formats::{Artifact, Cells};
use canonball_ir::{Program, Type};
use canonball_oracle::{Column, Inputs};
use parking_lot::Mutex;

use super::{Results, Session};
use crate::shell::{Failure, ToolResult};

pub(super) struct Loadable {
    pub(super) id: u64,
    pub(super) artifact: Artifact,
    pub(super) entry_points: Vec<String>,
    pub(super) programs: usize,
}

pub(crate) struct Image {
    session: Arc<Mutex<Session>>,
    module: Loadable,
    cells: Cells,
    result_types: Vec<Type>,
    /// Of each program: what it was first run on, and what that gave.
    inputs: Vec<Inputs>,
    results: Vec<Column>,
}

impl Image {
    /// Loads `artifact`, which a route made of `sources`, and runs them all on their `inputs` at once.
    pub(crate) fn new(
        session: Arc<Mutex<Session>>,
        artifact: &Artifact,
        entry_points: Vec<String>,
        sources: &[&Program],
        inputs: Vec<Inputs>,
    ) -> ToolResult<Self> {
        let image = Self {
            session,
            module: Loadable {
                id: fastrand::u64(..),
                artifact: artifact.clone(),
                entry_points,
                programs: sources.len(),
            },
            cells: Cells::of(sources.iter().copied()),
            result_types: sources.iter().map(|source| source.result_type()).collect(),
            inputs,
            results: Vec::new(),
        };
        let results = image.dispatch(&image.inputs.iter().collect::<Vec<_>>())?;
        Ok(results.map(|results| Self { results, ..image }))
    }

    /// Other inputs than the first take another dispatch.
    pub(crate) fn run(&self, index: usize, inputs: &Inputs) -> anyhow::Result<Results> {
        if self.inputs[index] == *inputs {
            return Ok(Results::Columns(vec![self.results[index].clone()]));
        }
        let mut all: Vec<_> = self.inputs.iter().collect();
        all[index] = inputs;
        Ok(self.dispatch(&all)?.map_or_else(Results::Failed, |mut results| {
            Results::Columns(vec![results.swap_remove(index)])
        }))
    }

    fn dispatch(&self, inputs: &[&Inputs]) -> ToolResult<Vec<Column>> {
        let filling = fastrand::u64(..);
        let mut results = match self.dispatch_over(filling, inputs)? {
            Ok(results) => results,
            Err(failure) => return Ok(Err(failure)),
        };
        // A result can be the filling by chance, but not its opposite as well.
        if results.iter().flatten().any(Option::is_none) {
            match self.dispatch_over(!filling, inputs)? {
                Ok(again) => results
                    .iter_mut()
                    .flatten()
                    .zip(again.into_iter().flatten())
                    .for_each(|(first, second)| *first = first.or(second)),
                Err(failure) => return Ok(Err(failure)),
            }
        }
        // A compiler that takes one program for undefined drops the whole kernel, so that one must be found.
        let unwritten = results.iter().filter(|lanes| lanes.iter().all(Option::is_none)).count();
        if unwritten > 1 && 2 * unwritten > results.len() {
            return Ok(Err(Failure::refusal("it wrote hardly any results")));
        }
        let columns = self
            .result_types
            .iter()
            .zip(results)
            .map(|(&ty, lanes)| Column::of_device(ty, lanes.into_iter()));
        Ok(Ok(columns.collect()))
    }

    /// For each program, its results lane by lane, with `None` for those that still hold the filling.
    fn dispatch_over(&self, filling: u64, inputs: &[&Inputs]) -> ToolResult<Vec<Vec<Option<u64>>>> {
        let rows = inputs
            .iter()
            .map(|inputs| inputs.rows())
            .max()
            .unwrap_or(1)
            .next_multiple_of(Cells::WORKGROUP);
        let width = self.cells.per_row();
        // No program has the last cell, so a buffer from another dispatch shows there.
        let mut cells = vec![filling; rows * width + 1];
        for (row, cells) in cells.chunks_exact_mut(width).enumerate() {
            for (program, inputs) in inputs.iter().enumerate() {
                let lanes =
                    inputs.columns().iter().flat_map(|column| column.row_bits(row % inputs.rows()));
                cells[self.cells.arguments(program)]
                    .iter_mut()
                    .zip(lanes)
                    .for_each(|(cell, bits)| *cell = bits);
            }
        }
        let sent: &[u8] = bytemuck::cast_slice(&cells);
        let cell =
            |bytes: &[u8], at: usize| bytemuck::pod_read_unaligned::<u64>(&bytes[8 * at..][..8]);
        let is_intact = |returned: &[u8]| {
            let arguments = || (0..inputs.len()).flat_map(|program| self.cells.arguments(program));
            let mut read_only = (0..rows)
                .flat_map(|row| arguments().map(move |at| row * width + at))
                .chain([rows * width]);
            returned.len() == sent.len() && read_only.all(|at| cell(returned, at) == cells[at])
        };
        let returned = self.session.lock().run(&self.module, sent, rows, is_intact)?;
        Ok(returned.map(|returned| {
            let of_program = |(program, inputs): (usize, &&Inputs)| {
                let scalar = self.result_types[program].scalar;
                let places = self
                    .cells
                    .result(program)
                    .flat_map(|lane| (0..inputs.rows()).map(move |row| row * width + lane));
                // A device writes at least a half, and leaves the rest of the cell or clears it.
                let is_written = |bits: &u64| (bits ^ filling) & (scalar.mask() | 0xffff) != 0;
                places
                    .map(|at| {
                        Some(cell(&returned, at))
                            .filter(is_written)
                            .map(|bits| bits & scalar.mask())
                    })
                    .collect()
            };
            inputs.iter().enumerate().map(of_program).collect()
        }))
    }
}
