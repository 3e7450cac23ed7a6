//! The optimizer of SPIRV-Tools.

use anyhow::Result;
use canonball_findings::{Role, Step};
use canonball_formats::Format;

use super::{Command, Slot, Stage, Work};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    slot.expect(&[Format::Spirv])?;
    let tool = slot.toolchains.for_step(step)?;
    let command =
        Command::new(&tool, step.flags.clone(), slot.input_file(), slot.output_file(Format::Spirv));
    Ok(Stage::new(Some(tool.version), Role::Rewrite, Format::Spirv, Work::Commands(vec![command])))
}
