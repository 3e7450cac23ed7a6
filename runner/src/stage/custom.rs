//! A stage that `canonball.toml` declares.

use anyhow::{Result, anyhow, bail, ensure};
use canonball_findings::Role;
use canonball_formats::{Format, llvm::Form};
use canonball_route::{Step, Tool, has_version, is_plain_name};
use itertools::Itertools;
use strum::IntoEnumIterator;

use super::{Slot, Stage};
use crate::config::{CustomStage, FileKind};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let config = &slot.toolchains.settings.config;
    let Some(CustomStage { command, input: FileKind(input), output: FileKind(output) }) =
        config.stage(&step.tool)
    else {
        let known = Tool::iter().chain(config.declared_tools()).join(", ");
        bail!(
            "{} is not a known stage; use one of {known}, or declare it in canonball.toml",
            step.tool
        )
    };
    step.expect_one_of(&[*input], slot.input)?;
    let program = &command.program;
    ensure!(
        is_plain_name(command.file_name()),
        "{} runs {program:?}; give its file a name of letters, digits, dots and hyphens",
        step.tool
    );
    let mut builds = slot.toolchains.builds_of(&step.tool).into_iter();
    let tool =
        builds.find(|tool| step.version.iter().all(|version| has_version(&tool.version, version)));
    let tool = tool.ok_or_else(|| {
        anyhow!("no {program} was found for {step}; correct its command in canonball.toml")
    })?;
    let role = if input == output || output.is_final() { Role::Rewrite } else { Role::Translation };
    let mut stage =
        slot.stage(&tool, [command.flags.clone(), step.arguments()].concat(), role, *output);
    if *input == Format::LlvmIr {
        let run = &mut stage.commands_mut()[0];
        run.invocation.environment = step.environment();
        run.invocation.probed_syntax = slot.toolchains.syntax_of(run)?;
        stage.form =
            (*output == Format::Spirv).then_some(Form::Kernel { names_contraction_off: false });
    }
    Ok(stage)
}
