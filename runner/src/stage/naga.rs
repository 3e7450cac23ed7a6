//! naga, from a shader to WGSL and back.

use anyhow::Result;
use canonball_findings::Role;
use canonball_formats::Format;
use canonball_route::Step;

use super::{Slot, Stage, Work, slot::flags_and};
use crate::command::Command;

const WGSL: &str = "module.wgsl";

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let tool = slot.toolchains.for_step(step)?;
    // Without -g the functions would come back without their names.
    let commands = vec![
        Command::new(
            &tool,
            flags_and(step, &["{input}", "{output}"]),
            slot.input_file(),
            WGSL.into(),
        ),
        Command::new(
            &tool,
            flags_and(step, &["-g", "{input}", "{output}"]),
            WGSL.into(),
            slot.output_file(Format::Spirv),
        ),
    ];
    Ok(Stage::new(Some(tool.version), Role::Translation, Format::Spirv, Work::Commands(commands)))
}
