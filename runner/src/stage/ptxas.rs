//! NVIDIA's assembler, from PTX to a cubin for the route's device.

use anyhow::Result;
use canonball_findings::Role;
use canonball_formats::Format;
use canonball_route::{Step, flag_value};

use super::{Slot, Stage};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let is_named = ["arch", "gpu-name"].iter().any(|name| flag_value(&step.flags, name).is_some());
    let own =
        slot.device.and_then(|device| device.description.compute_capability).filter(|_| !is_named);
    let flags =
        step.arguments().into_iter().chain(own.map(|own| format!("-arch=sm_{own}"))).collect();
    Ok(slot.stage(&slot.toolchains.for_step(step)?, flags, Role::Rewrite, Format::Cubin))
}
