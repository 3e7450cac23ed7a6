//! A route's executor, as this machine provides it.

use anyhow::{Result, ensure};
use canonball_findings::{Results, Role};
use canonball_formats::{Format, opencl_c};
use canonball_ir::{Program, Rounding};
use canonball_oracle::Inputs;
use canonball_route::{Api, Executor};
use itertools::Itertools;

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
        let step = slot.route.last_step();
        step.expect(slot.input, slot.dialect)?;
        if let Some(device) = slot.device.filter(|_| !slot.route.is_modelled()) {
            let needs_source = device.api == Api::OpenCl && !device.description.takes_spirv;
            let compiler =
                needs_source.then(|| Stage::built_in(Role::Rewrite, Format::OpenclC, ToOpenClC));
            return Ok((Self::Driver(device.clone()), compiler));
        }
        let (tool, rounding) = (&step.tool, slot.route.rounding());
        ensure!(
            step.version.is_none() && step.flags.len() == usize::from(rounding.is_some()),
            "{step} takes no version and no other flag; write just {tool}, or {tool}(rounding=MODE) with one of {}",
            Rounding::ALL.iter().format(", ")
        );
        ensure!(
            rounding.is_none()
                || !slot.after_spirv && matches!(slot.input, Format::LlvmIr | Format::Object),
            "{step} is for LLVM IR and for a CPU's code; other languages have their rounding mode in the program"
        );
        if slot.route.executor() == Executor::Model {
            return Ok((slot.device.cloned().map_or(Self::Model, Self::Radv), None));
        }
        let compiler = (slot.input == Format::LlvmIr)
            .then(|| stage::plan_native_compiler(slot, last))
            .transpose()?;
        let processor = compiler.as_ref().or(last).and_then(|stage| stage.processor);
        Ok((
            Self::Cpu(Cpu::new(processor, rounding.unwrap_or(Rounding::Nearest), slot.toolchains)?),
            compiler,
        ))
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
            Self::Cpu(_) if program.interface().is_some_and(|own| own.is_external) => Some(
                "only the model can supply its globals, declared callees or scalable vectors; end the route with model"
                    .into(),
            ),
            Self::Cpu(Cpu { target, rounding, .. }) => {
                target.control_bits(program, *rounding).is_none().then(|| {
                    let is_usual = program.assumed_rounding(*rounding) == Some(Rounding::Nearest);
                    format!(
                        "the processor has no such {} mode",
                        if is_usual { "denormal" } else { "denormal or rounding" }
                    )
                })
            }
            Self::Driver(device) | Self::Radv(device) => device.obstacle(program),
        }
    }
}
