//! glslang, from GLSL to a shader.

use anyhow::Result;
use canonball_findings::Role;
use canonball_formats::Format;
use canonball_route::{Step, flag_value};

use super::{Slot, Stage, slot::flags_and};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let target: &[_] = if flag_value(&step.flags, "target-env").is_some() {
        &[]
    } else {
        &["--target-env", "vulkan1.2"]
    };
    Ok(slot.stage(
        &slot.toolchains.for_step(step)?,
        flags_and(step, target),
        Role::Translation,
        Format::Spirv,
    ))
}
