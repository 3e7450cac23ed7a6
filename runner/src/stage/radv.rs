//! Mesa's Vulkan driver for AMD's GPUs, which compiles for a named family with no card.

use anyhow::{Context, Result, ensure};
use canonball_amdgpu::Generation;
use canonball_findings::Role;
use canonball_formats::Format;
use canonball_route::Step;

use super::{Slot, Stage, Work};
use crate::{
    command::Command,
    device::Device,
    radv::Radv,
    toolchain::{Toolchains, USUAL_FAMILY},
};

/// The device that the step compiles for.
pub(crate) fn target(step: &Step, toolchains: &Toolchains) -> Result<Device> {
    let arguments = step.arguments();
    ensure!(
        arguments.len() <= 1,
        "{step} is unknown; write radv(FAMILY), such as radv({USUAL_FAMILY})"
    );
    let family = arguments.first().map_or(USUAL_FAMILY, String::as_str).to_ascii_lowercase();
    Generation::of(&family).with_context(|| {
        format!("{step} names no family from gfx8 to gfx12; use one such as polaris10, vega10, navi21 or navi31")
    })?;
    toolchains.null_device(&toolchains.for_step(step)?, &family, &step.environment())
}

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let (tool, device) = (slot.toolchains.for_step(step)?, target(step, slot.toolchains)?);
    let family = Vec::from_iter(device.description.radv_family.clone());
    let command = Command::new(&tool, family, slot.input_file(), slot.output_file(Format::Amdgpu));
    let work = Work::Radv(Box::new(Radv { device, command }));
    Ok(Stage {
        keeps_one_entry_point: true,
        ..Stage::new(Some(tool.version), Role::Rewrite, Format::Amdgpu, work)
    })
}
