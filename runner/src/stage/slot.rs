//! The place on a route that a stage is planned for.

use anyhow::{Result, bail};
use canonball_findings::{Role, artifact_name};
use canonball_formats::Format;
use canonball_ir::Dialect::{self, Kernel, Llvm, Ptx, Shader};
use canonball_route::{Api, Route, Step, flag_value};

use super::{Stage, Work};
use crate::{Device, Executable, Toolchains, command::Command};

pub(crate) struct Slot<'a> {
    pub(crate) toolchains: &'a Toolchains,
    pub(crate) route: &'a Route,
    /// The one that the route ends on.
    pub(crate) device: Option<&'a Device>,
    pub(crate) index: usize,
    pub(crate) input: Format,
    /// Of the input, or of what that was made of.
    pub(crate) dialect: Dialect,
    /// Whether the programs are kernels by now.
    pub(crate) after_spirv: bool,
    /// The target that the source itself names.
    pub(crate) triple: Option<&'a str>,
}

impl Slot<'_> {
    pub(super) fn input_file(&self) -> String {
        artifact_name(self.route, self.index.checked_sub(1), self.input)
    }

    pub(super) fn output_file(&self, format: Format) -> String {
        artifact_name(self.route, Some(self.index), format)
    }

    /// A stage that is one run of one tool.
    pub(super) fn stage(
        &self,
        tool: &Executable,
        flags: Vec<String>,
        role: Role,
        output: Format,
    ) -> Stage {
        let command = Command::new(tool, flags, self.input_file(), self.output_file(output));
        Stage::new(Some(tool.version.clone()), role, output, Work::Commands(vec![command]))
    }

    /// Fails unless the step here can read what comes before it.
    pub(crate) fn expect(&self, readable: &[Format]) -> Result<()> {
        let remedy = match (self.input, readable[0]) {
            _ if readable.contains(&self.input) => return Ok(()),
            (Format::Object, _) => "end the route with cpu there",
            (Format::Amdgpu, _) => "end the route with model there",
            (Format::Cubin, _) => "end the route with cuda there",
            (Format::Glsl, _) => "put glslang before it",
            (_, Format::Glsl) => "put spirv-cross before it",
            (Format::LlvmIr, Format::Spirv) => "put emit or llvm-spirv before it",
            (Format::LlvmIr, _) => "put emit or llc(-mtriple=nvptx64) before it",
            (Format::Spirv, Format::LlvmIr) => "put llvm-spirv(-r) before it",
            (Format::Ptx, _) => "end the route with model or cuda there",
            _ => "end the route with model, vulkan or opencl there",
        };
        bail!(
            "{} reads {}, but is given {}; {remedy}",
            self.route.step(self.index),
            readable[0],
            self.input
        )
    }

    /// For SPIR-V, which has two.
    pub(crate) fn expect_dialect(&self, dialect: Dialect) -> Result<()> {
        let step = self.route.step(self.index);
        match dialect {
            _ if dialect == self.dialect => Ok(()),
            Dialect::Shader => bail!(
                "{step} reads shaders (SPIR-V for Vulkan), but is given a kernel (SPIR-V for OpenCL); only emit makes a shader of LLVM IR"
            ),
            _ => bail!(
                "{step} reads kernels (SPIR-V for OpenCL), but is given a shader (SPIR-V for Vulkan); end the route with model or vulkan there"
            ),
        }
    }
}

/// What step `index` of the route should be given. One that takes several goes by the next.
pub fn dialect_read_by(route: &Route, index: usize, toolchains: &Toolchains) -> Dialect {
    let Some(step) = route.stages.get(index) else {
        return route.executor().api().map_or(Llvm, Api::dialect);
    };
    let reads = match toolchains.settings.config.stage(&step.tool).map(|stage| stage.input.0) {
        Some(Format::Spirv | Format::Glsl) => &[Shader, Kernel],
        Some(Format::Ptx | Format::Cubin) => &[Ptx][..],
        Some(_) | None => step.reads(),
    };
    let next = dialect_read_by(route, index + 1, toolchains);
    if reads.contains(&next) { next } else { reads.first().copied().unwrap_or(Llvm) }
}

/// The step's own flags, and then `more`.
pub(super) fn flags_and(step: &Step, more: &[&str]) -> Vec<String> {
    step.arguments().into_iter().chain(more.iter().map(|&flag| flag.to_owned())).collect()
}

/// A kernel's execution modes need this extension, unless the route names extensions of its own.
pub(super) fn allow_float_controls(flags: &mut Vec<String>) {
    if flag_value(flags, "spirv-ext").is_none() {
        flags.push("--spirv-ext=+SPV_KHR_float_controls".into());
    }
}
