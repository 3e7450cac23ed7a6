//! The compilers that turn C, OpenCL C, GLSL and WGSL into what a route reads. None of them optimizes.

use std::path::Path;

use canonball_formats::Format;
use canonball_route::Binary;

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
