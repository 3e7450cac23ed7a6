//! The place on a route that a stage is planned for.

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
