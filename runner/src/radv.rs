//! Has RADV compile shaders, in its warm process, and gathers what it shows of them.

use std::{cell::LazyCell, fmt::Write};

use canonball_amdgpu::{Shader, ShaderInputs};
use canonball_findings::Failure;
use canonball_formats::{Artifact, Module, Named, llvm::Style, with_uniform_inputs};
use strum::VariantArray;

use crate::{
    command::Command, device::Device, driver::Compiled, process::ToolResult, session::Session,
};

pub(crate) struct Radv {
    pub(crate) device: Device,
    /// What a reproducer runs to the same effect.
    pub(crate) command: Command,
}

impl Radv {
    /// Compiles each of the `sources` in `input` as a shader of its own, once for each kind of inputs.
    pub(crate) fn compile(
        &self,
        session: &mut Session,
        input: &Artifact,
        sources: &[Named],
    ) -> ToolResult<Artifact> {
        let (module, is_alone) = (LazyCell::new(|| input.open()), sources.len() == 1);
        let (family, mut listing) =
            (self.device.description.radv_family.as_deref().unwrap_or_default(), String::new());
        for source in sources {
            let shader = if is_alone {
                Some(input.clone())
            } else {
                module.as_ref().ok().and_then(|module| alone(module, source))
            };
            for &inputs in ShaderInputs::VARIANTS {
                // A program that cannot be read back keeps its place, and is counted when it is judged.
                let compiled = match (&shader, inputs) {
                    (None, _) => Ok(Default::default()),
                    (Some(shader), ShaderInputs::PerInvocation) => {
                        session.compile(shader.bytes())?
                    }
                    (Some(shader), ShaderInputs::Uniform) => {
                        session.compile(&with_uniform_inputs(shader.bytes()))?
                    }
                };
                let Compiled { nir, assembly } = match compiled {
                    Ok(compiled) => compiled,
                    Err(failure) => {
                        return Ok(Err(Failure { suspects: vec![source.0.clone()], ..failure }));
                    }
                };
                let nir = if is_alone { &nir } else { "" };
                write!(listing, "{}", Shader { family, inputs, nir, assembly: &assembly })?;
            }
        }
        Ok(Ok(Artifact::Amdgpu(listing)))
    }
}

fn alone(module: &Module, (name, source): &Named) -> Option<Artifact> {
    let program = module.counterpart(name, source).ok()?;
    let can_run = module.obstacle_to_entry(name).is_none();
    can_run.then(|| module.with_entry_points(&[(name.clone(), &program)], Style::STORED).0)
}
