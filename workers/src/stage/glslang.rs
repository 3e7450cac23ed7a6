//! glslang, from GLSL to a shader.

use anyhow::Result;
use canonball_findings::{Role, Step, flag_value};
use canonball_formats::Format;

use super::{Slot, Stage, flags_and};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    slot.expect(&[Format::Glsl])?;
    let target: &[_] = if flag_value(&step.flags, "target-env").is_some() {
        &[]
    } else {
        &["--target-env", "vulkan1.2"]
    };
    Ok(Stage::of_tool(
        &slot.toolchains.for_step(step)?,
        flags_and(step, target),
        Role::Translation,
        Format::Spirv,
        slot,
    ))
}
