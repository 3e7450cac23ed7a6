//! The compilers that turn C, OpenCL C, GLSL and WGSL into what a route reads. None of them optimizes.

use std::path::Path;

use anyhow::{Context, Result};
use canonball_formats::Format;
use canonball_route::{Binary, Route, Tool};

use crate::{Executable, Toolchains};

/// With `-O0` every function would be `optnone`.
const CLANG: [&str; 7] = [
    "-S",
    "-emit-llvm",
    "-O1",
    "-Xclang",
    "-disable-llvm-passes",
    "-gline-tables-only",
    "-fno-discard-value-names",
];

#[derive(Default)]
pub struct FrontEndOptions {
    pub flags: Vec<String>,
    /// Those that will be given its output.
    pub routes: Vec<Route>,
}

impl FrontEndOptions {
    /// The newest, but no LLVM reads what a later clang writes.
    pub(crate) fn build_of(&self, binary: &Binary, toolchains: &Toolchains) -> Result<Executable> {
        let steps = self.routes.iter().flat_map(|route| &route.stages);
        let readers =
            steps.filter(|step| matches!(step.tool, Tool::Opt | Tool::Llc | Tool::LlvmSpirv));
        let oldest = readers.filter_map(|step| Some(toolchains.for_step(step).ok()?.major())).min();
        let newest = toolchains.newest(binary)?;
        let Some(oldest) = oldest.filter(|_| *binary == Binary::Clang) else { return Ok(newest) };
        (toolchains.all(binary).into_iter().find(|clang| clang.major() <= oldest)).with_context(
            || {
                format!(
                    "LLVM {oldest} cannot read what clang {} writes; install clang-{oldest}",
                    newest.version
                )
            },
        )
    }
}

pub(crate) struct FrontEnd {
    pub(crate) binary: Binary,
    pub(crate) flags: Vec<String>,
    pub(crate) output: Format,
}

impl FrontEnd {
    /// For a file with this `extension`, whose own headers are in its `folder`.
    pub(crate) fn of(extension: &str, folder: &Path, users_flags: &[String]) -> Option<Self> {
        let (binary, flags, output): (_, Vec<&str>, _) = match extension {
            "c" => (Binary::Clang, CLANG.into(), Format::LlvmIr),
            "cl" => (
                Binary::Clang,
                [&CLANG[..], &["--target=spir64", "-cl-std=CL1.2"]].concat(),
                Format::LlvmIr,
            ),
            "comp" => (
                Binary::Glslang,
                vec!["--target-env", "vulkan1.2", "-g", "--keep-uncalled"],
                Format::Spirv,
            ),
            "wgsl" => (Binary::Naga, vec!["-g"], Format::Spirv),
            _ => return None,
        };
        let places = match binary {
            Binary::Naga => vec!["{input}".into(), "{output}".into()],
            _ => vec![format!("-I{}", folder.display())],
        };
        let flags =
            flags.into_iter().map(str::to_owned).chain(users_flags.iter().cloned()).chain(places);
        Some(Self { binary, flags: flags.collect(), output })
    }
}
