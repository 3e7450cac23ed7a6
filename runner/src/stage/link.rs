//! `llvm-link`, which gives the functions that a program calls their bodies from a bitcode library.

use std::path;

use anyhow::{Result, anyhow, ensure};
use canonball_findings::Role;
use canonball_formats::Format;
use canonball_route::Step;

use super::{Slot, Stage};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let arguments = step.arguments();
    let (library, flags) =
        arguments.split_first().ok_or_else(|| anyhow!("link needs a library; write link(FILE)"))?;
    let library = path::absolute(library)?;
    ensure!(
        library.is_file(),
        "there is no file {library:?} to link; write link(FILE) with a bitcode library"
    );
    let own = [
        "-S",
        "--only-needed",
        "--internalize",
        "--suppress-warnings",
        "{input}",
        &library.to_string_lossy(),
        "-o",
        "{output}",
    ]
    .map(str::to_owned);
    let tool = slot.toolchains.for_step(step)?;
    Ok(slot.stage(&tool, [flags, &own].concat(), Role::Rewrite, Format::LlvmIr))
}
