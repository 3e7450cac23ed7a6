//! Executors: what gives result bits at the end of a route.

mod child;
mod cpu;
mod model;
mod native;
mod peer;

use anyhow::{Result, bail};
use canonball_formats::Format;
use canonball_ir::Program;
use canonball_oracle::Column;
pub(crate) use child::Child;
pub use child::serve_executor;
use cpu::Cpu;
pub(crate) use cpu::Library;
pub(crate) use model::run as run_model;

use crate::stage::{self, Slot, Stage};

pub(crate) const EXECUTORS: [&str; 2] = ["model", "cpu"];

pub(crate) enum Executor {
    Model,
    Cpu(Cpu),
}

/// What one program gave on its inputs.
pub(crate) enum Results {
    /// One column for each execution.
    Columns(Vec<Column>),
    /// The code trapped or hung on this row.
    Died {
        row: usize,
    },
    Unavailable(String),
}

impl Executor {
    /// The executor that ends a route, and the compiler that it needs in front of it.
    pub(crate) fn plan(slot: &Slot, last: Option<&Stage>) -> Result<(Self, Option<Stage>)> {
        let step = &slot.route.executor;
        let plan = match step.tool.as_str() {
            "model" => {
                slot.expect(&[Format::LlvmIr, Format::Spirv, Format::Ptx])?;
                (Self::Model, None)
            }
            "cpu" => {
                slot.expect(&[Format::LlvmIr, Format::Object])?;
                let compiler = (slot.input == Format::LlvmIr)
                    .then(|| stage::plan_native_compiler(slot))
                    .transpose()?;
                let processor = compiler.as_ref().or(last).and_then(|stage| stage.processor);
                (Self::Cpu(Cpu::new(processor, slot.toolchains)?), compiler)
            }
            other => bail!(
                "{other} is not a known executor; end the route with {}",
                EXECUTORS.join(" or ")
            ),
        };
        if step.version.is_some() || !step.flags.is_empty() {
            bail!("{step} takes no version and no flags; write just {}", step.tool);
        }
        Ok(plan)
    }

    pub(crate) fn can_run(&self, program: &Program) -> bool {
        match self {
            Self::Model => true,
            Self::Cpu(cpu) => cpu.target.control_bits(program).is_some(),
        }
    }
}
