//! Runs code on inputs: as a function with LLVM's calling convention, or as a shader on its cells.

use std::sync::Arc;

use canonball_formats::Cells;
use canonball_ir::{DenormalMode, Environment, Float, Literal, PerFormat, Program, Type};
use canonball_oracle::{Column, Inputs};

use crate::{
    code::{Code, Unmodelled},
    instruction::{Register, TRAP_TEMPORARIES, VGPRS, mask},
    machine::{GARBAGE, Machine},
    mode::Mode,
    readings::Doubt,
};

/// Of one input.
const MAX_READINGS: usize = 1024;
/// AMDGPUUsage, "Non-Kernel Functions": further ones go on the stack.
const ARGUMENT_REGISTERS: usize = 31;
const STACK_POINTER: Register = 32;
/// The scalar registers in which a driver gives a shader its descriptors and its workgroup.
const SHADER_INPUTS: usize = 16;

/// Some code, with the state that it starts in.
pub struct Launch {
    code: Arc<Code>,
    pub(crate) mode: Mode,
    contradicted: PerFormat<bool>,
    result: Type,
    /// For a shader, the layout of its row and the selector in it.
    row: Option<(Cells, u64)>,
}

/// The register and the shift of each lane of these values, and how many registers they take. Lanes of 16
/// bits go in pairs, and those of 64 take two (LLVM, `SITargetLowering::getNumRegistersForCallingConv`).
fn lanes_in_registers(types: impl Iterator<Item = Type>) -> (Vec<(Register, u32, u32)>, usize) {
    let (mut places, mut used) = (Vec::new(), 0);
    for ty in types {
        let width = ty.scalar.width();
        let stride = if width == 16 { 16 } else { width.next_multiple_of(32) } as usize;
        let place = |lane| (VGPRS + used + lane * stride / 32, (lane * stride % 32) as u32, width);
        places.extend((0..ty.lane_count()).map(place));
        used += (ty.lane_count() * stride).div_ceil(32);
    }
    (places, used)
}

impl Launch {
    /// One for each MODE that a function with the types and the modes of `program` may be called in.
    pub(crate) fn of_function(code: Code, program: &Program) -> Result<Vec<Self>, Unmodelled> {
        let (result, environment) = (program.result_type(), program.environment());
        let arguments = lanes_in_registers(program.param_types()).1;
        if arguments.max(lanes_in_registers([result].into_iter()).1) > ARGUMENT_REGISTERS {
            return Err(Unmodelled::new("a value that is passed on the stack"));
        }
        let contradicted = Float::ALL
            .map(|float| environment.of(float))
            .map(|modes| [modes.input, modes.output].contains(&DenormalMode::PositiveZero));
        let mut modes = [DenormalMode::Ieee, DenormalMode::PreserveSign]
            .map(|dynamic_as| Mode::of_function(environment, dynamic_as))
            .to_vec();
        modes.dedup();
        let code = Arc::new(code);
        Ok(modes
            .into_iter()
            .map(|mode| Self { code: code.clone(), mode, contradicted, result, row: None })
            .collect())
    }

    pub(crate) fn of_shader(
        code: Arc<Code>,
        modes: Environment,
        cells: Cells,
        position: usize,
        result: Type,
    ) -> Self {
        let row = Some((cells, Cells::selector(position, result.scalar)));
        Self { code, mode: Mode::of_shader(modes), contradicted: PerFormat::default(), result, row }
    }

    /// What the likeliest reading gives. A row on which that is open reads as never written.
    pub fn likeliest(&self, inputs: &Inputs) -> Result<Column, Unmodelled> {
        let (mut run, rows) = (Run::new(self, inputs), inputs.rows());
        let mut cells = vec![None; rows * self.result.lane_count()];
        for row in 0..rows {
            run.machine.reading.restart();
            run.execute(row)?;
            for lane in (0..self.result.lane_count()).filter(|_| !run.machine.reading.is_open) {
                cells[lane * rows + row] = Some(run.result(lane));
            }
        }
        Ok(Column::of_device(self.result, cells.into_iter()))
    }

    /// Each result that some reading gives on that `row`, the likeliest first. `None` if they cannot be listed.
    pub fn results(&self, inputs: &Inputs, row: usize) -> Option<Vec<Literal>> {
        let (mut run, mut results, mut is_sampled) = (Run::new(self, inputs), Vec::new(), false);
        for _ in 0..MAX_READINGS {
            run.execute(row).ok().filter(|()| !run.machine.reading.is_open)?;
            let lanes = (0..self.result.lane_count()).map(|lane| run.result(lane));
            let result = Literal::from_bits(self.result, lanes);
            if !results.contains(&result) {
                results.push(result);
            }
            is_sampled |= run.machine.reading.has_met(Doubt::DoubleEstimate);
            if !run.machine.reading.advance() {
                // Where the samples agree, the code has refined the estimate away.
                return (!is_sampled || results.len() == 1).then_some(results);
            }
        }
        None
    }
}

struct Run<'a> {
    launch: &'a Launch,
    /// For each lane of the arguments, its bits in every row.
    lanes: Vec<&'a [u64]>,
    machine: Machine<'a>,
    arguments: Vec<(Register, u32, u32)>,
    results: Vec<(Register, u32, u32)>,
}

impl<'a> Run<'a> {
    fn new(launch: &'a Launch, inputs: &'a Inputs) -> Self {
        let mut machine = Machine::new(&launch.code);
        (machine.contradicted, machine.has_stack) = (launch.contradicted, launch.row.is_none());
        let arguments = lanes_in_registers(inputs.columns().iter().map(Column::ty)).0;
        let results = lanes_in_registers([launch.result].into_iter()).0;
        let lanes = inputs.columns().iter().flat_map(Column::lanes).collect();
        Self { launch, lanes, machine, arguments, results }
    }

    fn execute(&mut self, row: usize) -> Result<(), Unmodelled> {
        let machine = &mut self.machine;
        machine.reset(self.launch.mode);
        let lanes = self.lanes.iter().map(|lane| lane[row]);
        if let Some((cells, selector)) = self.launch.row {
            // It is the first invocation of the first workgroup.
            machine.registers[..SHADER_INPUTS].fill(0);
            machine.registers[VGPRS..][..3].fill(0);
            // RDNA4 guide, "Compute Shader": gfx12 has the workgroup in ttmp7 and ttmp9, and the wave in ttmp8.
            machine.registers[TRAP_TEMPORARIES..][7..=9].fill(0);
            machine.memory.extend(selector.to_le_bytes());
            lanes.for_each(|bits| machine.memory.extend(bits.to_le_bytes()));
            machine.memory.resize(8 * cells.per_row(), GARBAGE as u8);
        } else {
            machine.registers[STACK_POINTER] = 0;
            for (&(register, shift, width), bits) in self.arguments.iter().zip(lanes) {
                let word = &mut machine.registers[register];
                *word = *word & !((mask(width) << shift) as u32) | (bits << shift) as u32;
                if width > 32 {
                    machine.registers[register + 1] = (bits >> 32) as u32;
                }
            }
        }
        machine.run()
    }

    fn result(&self, lane: usize) -> u64 {
        let (register, shift, width) = self.results[lane];
        let bits = match self.launch.row {
            Some((cells, _)) => {
                let cell = self.machine.memory[8 * (cells.result().start + lane)..].first_chunk();
                u64::from_le_bytes(*cell.expect("the row has a cell for each lane"))
            }
            None => self.machine.pair(register) >> shift,
        };
        bits & mask(width)
    }
}
