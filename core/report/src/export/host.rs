//! What a script needs to run a module on a device: a host program, and how to build it.

use askama::Template;
use canonball_formats::{Artifact, Cells, Format, entry_point};
use canonball_ir::Literal;
use canonball_oracle::PermittedRange;
use canonball_route::Api;

use super::{
    file::ReproducerFile,
    materials::Materials,
    requirements::{Requirement, requirements},
    shell::shell_words,
};

#[derive(Template)]
#[template(path = "host.c", escape = "none")]
struct Host<'a> {
    api: Api,
    is_source_text: bool,
    entry_point: &'a str,
    requirements: Vec<Requirement>,
    rows: usize,
    /// The selector, and then the arguments.
    arguments: Vec<u64>,
    lane_bits: u32,
    permitted: Vec<Vec<PermittedRange>>,
}

#[derive(Template)]
#[template(path = "radv.c", escape = "none")]
struct Radv;

/// The program that has RADV compile a shader.
pub(super) fn for_radv() -> ReproducerFile {
    ReproducerFile::new("radv.c", Radv.to_string())
}

/// The command that holds either program to the `version` of a driver, unless the user has chosen one.
pub(super) fn insisting_on(version: &str) -> String {
    format!(
        "# DEVICE is part of a device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.\n\
         [ -n \"${{DEVICE+set}}${{VK_ICD_FILENAMES-}}${{VK_DRIVER_FILES-}}${{OCL_ICD_VENDORS-}}\" ] || \
         export DRIVER_VERSION={}",
        shell_words([version])
    )
}

/// `host.c`, which runs such modules as `module`, and the command that builds it.
pub(super) fn write(
    materials: &Materials,
    api: Api,
    module: &Artifact,
) -> (ReproducerFile, String) {
    let (input, result) = (&materials.case.diagnosis.input, materials.case.program.result_type());
    let selector = Cells::selector(0, result.scalar);
    let host = Host {
        api,
        is_source_text: module.format() == Format::OpenclC,
        entry_point: entry_point(api.dialect()),
        requirements: requirements(&module.listing().unwrap_or_default()),
        rows: Cells::WORKGROUP,
        arguments: [selector].into_iter().chain(input.iter().flat_map(Literal::bits)).collect(),
        lane_bits: result.scalar.width(),
        permitted: materials.permitted_ranges(),
    };
    let build = format!("\"${{CC:-cc}}\" host.c ${{LDFLAGS:-}} -l:{} -o host", api.row().library);
    (ReproducerFile::new("host.c", host.to_string()), build)
}
