//! The optimizer of SPIRV-Tools.

use anyhow::Result;
use canonball_findings::{Role, Step};
use canonball_formats::Format;

use super::{Slot, Stage};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    slot.expect(&[Format::Spirv])?;
    let tool = slot.toolchains.for_step(step)?;
    Ok(Stage::of_tool(&tool, step.flags.clone(), Role::Rewrite, Format::Spirv, slot))
}
