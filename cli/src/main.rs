//! The `canonball` command: arguments, wiring and terminal output.

mod arguments;
mod benchmark;
mod campaign;
mod check;
mod completions;
mod doctor;
mod export;
mod export_check;
mod findings;
mod fuzz;
mod grid;
mod local_token;
mod matrix;
mod output;
mod query;
mod reduce;
mod retest;
mod root_causes;
mod server;
mod setup;
mod terminal;
mod token;
mod up;
mod usage;
mod worker;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::{CommandFactory, FromArgMatches};

/// A campaign spends a sixth of its own time in the C library's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    command().and_then(run).unwrap_or_else(|error| {
        output::print_error(&error);
        ExitCode::from(output::FAILED)
    })
}

fn command() -> anyhow::Result<Command> {
    let mut definition = Arguments::command();
    if std::env::args_os().nth(1).is_some_and(|name| name == "server" || name == "worker") {
        definition = arguments::configured(definition, &setup::config()?)?;
    }
    Ok(Arguments::from_arg_matches(&definition.get_matches())?.command)
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Up(arguments) => up::run(&arguments),
        Command::Server(arguments) => server::run(&arguments),
        Command::Worker(arguments) => worker::run(&arguments),
        Command::Token(arguments) => token::run(&arguments),
        Command::Campaign(arguments) => campaign::run(&arguments),
        Command::Fuzz(arguments) => fuzz::run(&arguments),
        Command::Check(arguments) => check::check(&arguments),
        Command::Eval(arguments) => check::eval(&arguments),
        Command::Reduce(arguments) => reduce::run(&arguments),
        Command::Retest(arguments) => Ok(retest::run(&arguments)),
        Command::Query(arguments) => query::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Matrix(arguments) => matrix::run(&arguments),
        Command::Doctor(arguments) => doctor::run(&arguments),
        Command::Completions { shell } => completions::run(shell),
        Command::Bench(arguments) => benchmark::run(&arguments),
        Command::Executor { api } => {
            canonball_runner::serve_executor(api).map(|()| ExitCode::SUCCESS)
        }
    }
}
