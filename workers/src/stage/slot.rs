//! The place on a route that a stage is planned for.

use anyhow::{Result, bail};
use canonball_findings::{Route, artifact_name};
use canonball_formats::Format;
use canonball_ir::Dialect;

use super::Command;
use crate::{Tool, Toolchains, device::Device};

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

    /// The stage's only one.
    pub(super) fn command(&self, tool: &Tool, flags: Vec<String>, output: Format) -> Command {
        Command::new(tool, flags, self.input_file(), self.output_file(output))
    }

    /// Fails unless the step here can read what comes before it.
    pub(crate) fn expect(&self, readable: &[Format]) -> Result<()> {
        let remedy = match (self.input, readable[0]) {
            _ if readable.contains(&self.input) => return Ok(()),
            (Format::Object, _) => "end the route with cpu there",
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
                "{step} reads shaders, but is given a kernel; only emit makes a shader of LLVM IR"
            ),
            _ => bail!(
                "{step} reads kernels, but is given a shader; end the route with model or vulkan there"
            ),
        }
    }
}
