//! A batch as a module on a device: lays inputs out as cells, and reads results from them.

use std::sync::Arc;

use canonball_amdgpu::DecodedShader;
use canonball_findings::Results;
use canonball_formats::{Artifact, Cells};
use canonball_ir::{Program, Type};
use canonball_oracle::{Column, Inputs};
use parking_lot::Mutex;

use super::beside_card::ModelCheck;
use crate::process::ToolResult;
use crate::session::{Loadable, Session};

pub(crate) struct Image {
    session: Arc<Mutex<Session>>,
    module: Loadable,
    cells: Cells,
    result_types: Vec<Type>,
    /// Of each program: what it was first run on, and what that gave.
    inputs: Vec<Inputs>,
    results: Vec<Column>,
    /// The code that an AMD card ran.
    shader: Option<DecodedShader>,
}

impl Image {
    /// Loads `artifact`, which a route made of `sources`, and runs them all on their `inputs` at once.
    pub(crate) fn new(
        session: Arc<Mutex<Session>>,
        artifact: &Artifact,
        sources: &[&Program],
        inputs: Vec<Inputs>,
    ) -> ToolResult<Self> {
        let image = Self {
            session,
            module: Loadable {
                id: fastrand::u64(..),
                artifact: artifact.clone(),
                programs: sources.len(),
            },
            cells: Cells::of(sources.iter().copied()),
            result_types: sources.iter().map(|source| source.result_type()).collect(),
            inputs,
            results: Vec::new(),
            shader: None,
        };
        let results = image.dispatch(&image.inputs.iter().enumerate().collect::<Vec<_>>())?;
        let shader = image.session.lock().shader();
        Ok(results.map(|results| Self { results, shader, ..image }))
    }

    /// For program `index`, which the driver was `given` in that form.
    pub(crate) fn check_model(&self, index: usize, given: &Program) -> Option<ModelCheck> {
        let launch = self.shader.as_ref()?.launch(
            given.environment(),
            self.cells,
            index,
            self.result_types[index],
        );
        Some(ModelCheck::of(&launch, given, &self.inputs[index], &self.results[index]))
    }

    /// Other inputs than the first take another dispatch.
    pub(crate) fn run(&self, index: usize, inputs: &Inputs) -> ToolResult<Results> {
        if self.inputs[index] == *inputs {
            return Ok(Ok(Results::Columns(vec![self.results[index].clone()])));
        }
        Ok(self.dispatch(&[(index, inputs)])?.map(Results::Columns))
    }

    /// Runs each of these programs on its inputs.
    fn dispatch(&self, work: &[(usize, &Inputs)]) -> ToolResult<Vec<Column>> {
        // It and its opposite are ordinary numbers in each width, which any load and store must keep.
        let filling = fastrand::u64(..) & !0x2000_0000_2000_2000 | 0x4000_0000_4000_4000;
        let mut results = match self.dispatch_over(filling, work)? {
            Ok(results) => results,
            Err(failure) => return Ok(Err(failure)),
        };
        // A result can be the filling by chance, but not its opposite as well.
        if results.iter().flatten().any(Option::is_none) {
            match self.dispatch_over(!filling, work)? {
                Ok(again) => results
                    .iter_mut()
                    .flatten()
                    .zip(again.into_iter().flatten())
                    .for_each(|(first, second)| *first = first.or(second)),
                Err(failure) => return Ok(Err(failure)),
            }
        }
        let columns = work.iter().zip(results);
        Ok(Ok(columns
            .map(|(&(index, _), lanes)| {
                Column::of_device(self.result_types[index], lanes.into_iter())
            })
            .collect()))
    }

    /// For each program, its results lane by lane, with `None` for those that still hold the filling.
    fn dispatch_over(
        &self,
        filling: u64,
        work: &[(usize, &Inputs)],
    ) -> ToolResult<Vec<Vec<Option<u64>>>> {
        let (layout, width) = (self.cells, self.cells.per_row());
        let rows_of = |inputs: &Inputs| inputs.rows().next_multiple_of(Cells::WORKGROUP);
        let rows = work.iter().map(|(_, inputs)| rows_of(inputs)).sum::<usize>();
        // No row has the last cell, so a buffer from another dispatch shows there.
        let mut cells = vec![filling; rows * width + 1];
        let mut free = cells.chunks_exact_mut(width);
        for &(index, inputs) in work {
            for (row, cells) in (0..inputs.rows()).cycle().zip(free.by_ref().take(rows_of(inputs)))
            {
                cells[0] = Cells::selector(index, self.result_types[index].scalar);
                let lanes = inputs.columns().iter().flat_map(|column| column.row_bits(row));
                cells[layout.arguments()]
                    .iter_mut()
                    .zip(lanes)
                    .for_each(|(cell, bits)| *cell = bits);
            }
        }
        let sent: &[u8] = bytemuck::cast_slice(&cells);
        // The last row is just that cell.
        let is_intact = |returned: &[u8]| {
            let read_only = |row: &'_ [u8]| row.len().min(8 * layout.result().start);
            returned.len() == sent.len()
                && returned
                    .chunks(8 * width)
                    .zip(sent.chunks(8 * width))
                    .all(|(new, old)| new.starts_with(&old[..read_only(old)]))
        };
        let returned = self.session.lock().run(&self.module, sent, rows, is_intact)?;
        Ok(returned.map(|returned| {
            let mut first = 0;
            let results = |&(index, inputs): &(usize, &Inputs)| {
                let (ty, rows) = (self.result_types[index], first..first + inputs.rows());
                first += rows_of(inputs);
                let places = layout
                    .result()
                    .take(ty.lane_count())
                    .flat_map(|lane| rows.clone().map(move |row| row * width + lane));
                let cells =
                    places.map(|at| bytemuck::pod_read_unaligned::<u64>(&returned[8 * at..][..8]));
                // A device writes at least a half, and leaves the rest of the cell or clears it.
                let is_written = |bits: u64| (bits ^ filling) & (ty.scalar.mask() | 0xffff) != 0;
                cells.map(|bits| is_written(bits).then_some(bits & ty.scalar.mask())).collect()
            };
            work.iter().map(results).collect()
        }))
    }
}
