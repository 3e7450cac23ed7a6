//! A route's executor, as this machine provides it.

use anyhow::{Result, ensure};
use canonball_findings::{Results, Role};
use canonball_formats::{Format, opencl_c};
use canonball_ir::Program;
use canonball_oracle::Inputs;
use canonball_route::{Api, Executor};

use super::{
    Child, Image,
    cpu::{Cpu, Library},
};
use crate::{
    Device,
    process::ToolResult,
    stage::{self, BuiltIn, Slot, Stage},
};

pub(crate) enum Platform {
    Model,
    /// The model, after RADV has compiled for this device.
    Radv(Device),
    Cpu(Cpu),
    Driver(Device),
}

/// A batch that is ready to run.
pub(crate) enum Runnable {
    Library(Library),
    Image(Image),
}

impl Runnable {
    pub(crate) fn run(
        &self,
        index: usize,
        source: &Program,
        inputs: &Inputs,
        child: &mut Child,
    ) -> ToolResult<Results> {
        match self {
            Self::Library(library) => library.run(index, source, inputs, child).map(Ok),
            Self::Image(image) => image.run(index, inputs),
        }
    }
}

/// The stage in front of a device that takes no SPIR-V.
struct ToOpenClC;

impl BuiltIn for ToOpenClC {
    fn translate(&self, program: &Program) -> Option<Program> {
        opencl_c::expresses(program).then(|| program.clone())
    }
}

impl Platform {
    /// For the end of a route, with the compiler that it needs in front of it.
    pub(crate) fn plan(slot: &Slot, last: Option<&Stage>) -> Result<(Self, Option<Stage>)> {
        if let Some(device) = slot.device.filter(|_| !slot.route.is_modelled()) {
            slot.expect(device.api.row().formats)?;
            slot.expect_dialect(device.api.dialect())?;
            let needs_source = device.api == Api::OpenCl && !device.description.takes_spirv;
            let compiler =
                needs_source.then(|| Stage::built_in(Role::Rewrite, Format::OpenclC, ToOpenClC));
            return Ok((Self::Driver(device.clone()), compiler));
        }
        let step = slot.route.last_step();
        ensure!(
            step.version.is_none() && step.flags.is_empty(),
            "{step} takes no version and no flags; write just {}",
            step.tool
        );
        if slot.route.executor() == Executor::Model {
            slot.expect(&[Format::LlvmIr, Format::Spirv, Format::Ptx, Format::Amdgpu])?;
            return Ok((slot.device.cloned().map_or(Self::Model, Self::Radv), None));
        }
        slot.expect(&[Format::LlvmIr, Format::Object])?;
        let compiler = (slot.input == Format::LlvmIr)
            .then(|| stage::plan_native_compiler(slot, last))
            .transpose()?;
        let processor = compiler.as_ref().or(last).and_then(|stage| stage.processor);
        Ok((Self::Cpu(Cpu::new(processor, slot.toolchains)?), compiler))
    }

    pub(crate) const fn device(&self) -> Option<&Device> {
        match self {
            Self::Driver(device) => Some(device),
            Self::Model | Self::Radv(_) | Self::Cpu(_) => None,
        }
    }

    /// The device that programs are compiled for, whether or not it runs them.
    pub(crate) const fn target(&self) -> Option<&Device> {
        match self {
            Self::Driver(device) | Self::Radv(device) => Some(device),
            Self::Model | Self::Cpu(_) => None,
        }
    }

    /// Why it cannot run the program, if so.
    pub(crate) fn obstacle(&self, program: &Program) -> Option<String> {
        match self {
            Self::Model => None,
            Self::Cpu(cpu) => cpu
                .target
                .control_bits(program)
                .is_none()
                .then(|| "the processor has no such denormal mode".to_owned()),
            Self::Driver(device) | Self::Radv(device) => device.obstacle(program),
        }
    }
}
