//! `canonball completions`.

use std::{io, process::ExitCode};

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::{Generator, Shell};

use crate::arguments::Arguments;

pub(crate) fn run(shell: Shell) -> Result<ExitCode> {
    let mut command =
        visible(&Arguments::command()).version(env!("CARGO_PKG_VERSION")).bin_name("canonball");
    command.build();
    shell.try_generate(&command, &mut io::stdout())?;
    Ok(ExitCode::SUCCESS)
}

/// The generators would offer hidden commands and flags too.
fn visible(command: &Command) -> Command {
    Command::new(command.get_name().to_owned())
        .about(command.get_about().cloned().unwrap_or_default())
        .args(command.get_arguments().filter(|flag| !flag.is_hide_set()))
        .subcommands(command.get_subcommands().filter(|inner| !inner.is_hide_set()).map(visible))
}
