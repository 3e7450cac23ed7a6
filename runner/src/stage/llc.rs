//! LLVM's code generator, to SPIR-V, to PTX, to AMD assembly or to machine code.

use std::env::consts::ARCH;

use anyhow::{Result, bail, ensure};
use canonball_amdgpu::Generation;
use canonball_findings::Role;
use canonball_formats::{
    Format,
    llvm::{Form, guest::Processor},
};
use canonball_route::{Binary, Executor, Step, Tool, flag_value, format_for};

use super::{Slot, Stage, slot::allow_float_controls};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let tool = slot.toolchains.for_step(step)?;
    let mut flags = step.arguments();
    let triple = step.triple().map_or_else(|| default_triple(slot), str::to_owned);
    flags.extend(step.triple().is_none().then(|| format!("-mtriple={triple}")));

    let (processor, mut generation) = (Processor::of(&triple), None);
    let output = format_for(&triple);
    let role = if output == Format::Spirv {
        allow_float_controls(&mut flags);
        Role::Translation
    } else if output == Format::Ptx {
        // The default is older than half. Every release that has NVPTX knows these two.
        let capability = slot.device.and_then(|device| device.description.compute_capability);
        let target =
            if capability.is_some_and(|own| own < 80) { "-mcpu=sm_53" } else { "-mcpu=sm_80" };
        flags.extend(flag_value(&step.flags, "mcpu").is_none().then(|| target.into()));
        Role::Translation
    } else if output == Format::Amdgpu {
        // The default is a generation before half. Every release that is supported knows this one.
        flags.extend(flag_value(&flags, "mcpu").is_none().then(|| "-mcpu=gfx90a".into()));
        generation = flag_value(&flags, "mcpu").and_then(Generation::of);
        ensure!(
            generation.is_some(),
            "{step} names no processor from gfx8 to gfx12; use one such as -mcpu=gfx90a"
        );
        Role::Rewrite
    } else if triple.starts_with(ARCH) || processor.is_some_and(Processor::can_be_guest) {
        flags.push("-relocation-model=pic".into());
        Role::Rewrite
    } else {
        bail!(
            "{step} makes code that nothing here can run or read; \
             use an {ARCH}, aarch64, arm, riscv64, amdgcn, nvptx64 or spirv64 triple"
        )
    };
    // Without floating-point registers there would be little to test, and no library to link.
    if processor == Some(Processor::RiscV64) {
        flags.insert(0, "-mattr=+m,+a,+f,+d,+c".into());
        flags
            .extend(flag_value(&flags, "target-abi").is_none().then(|| "-target-abi=lp64d".into()));
    }
    flags.extend(matches!(output, Format::Spirv | Format::Object).then(|| "-filetype=obj".into()));

    let mut stage = slot.stage(&tool, flags, role, output);
    stage.commands_mut()[0].invocation.without_spir_conventions =
        output != Format::Spirv && slot.after_spirv;
    let form = (output == Format::Spirv).then_some(Form::Kernel { names_contraction_off: true });
    Ok(Stage { form, processor, generation, ..stage })
}

/// The source's own target where the route can end in it, and otherwise the executor's.
fn default_triple(slot: &Slot) -> String {
    let (own, executor) = (slot.triple.filter(|_| !slot.after_spirv), slot.route.executor());
    match (own, own.and_then(Processor::of)) {
        (_, Some(processor)) if processor.can_be_guest() => processor.triple(),
        (Some(triple), None) if executor != Executor::Cpu => triple.to_owned(),
        _ => (executor.api().and_then(|api| api.row().triple))
            .map_or_else(|| format!("{ARCH}-unknown-linux-gnu"), str::to_owned),
    }
}

/// The compiler that the `cpu` executor puts after a route that ends in IR. That is the newest `llc`, unless
/// the `last` stage is newer still and has one of its own.
pub(crate) fn plan_native_compiler(slot: &Slot, last: Option<&Stage>) -> Result<Stage> {
    let release = last.and_then(Stage::llvm_release).unwrap_or(0);
    let fitting = slot.toolchains.all(&Binary::Llc).into_iter().find(|llc| llc.major() >= release);
    plan(&Step { version: fitting.map(|llc| llc.version), ..Step::new(Tool::Llc, &["-O0"]) }, slot)
}
