//! SPIRV-Cross, from a shader to GLSL.

use anyhow::Result;
use canonball_findings::Role;
use canonball_formats::Format;
use canonball_route::Step;

use super::{Slot, Stage, slot::flags_and};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let flags = flags_and(step, &["--vulkan-semantics", "{input}", "--output", "{output}"]);
    let stage =
        slot.stage(&slot.toolchains.for_step(step)?, flags, Role::Translation, Format::Glsl);
    Ok(Stage { keeps_one_entry_point: true, ..stage })
}
