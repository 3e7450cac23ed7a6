//! The `canonball` command: arguments, wiring and terminal output.

mod arguments;
mod assessment;
mod benchmark;
mod check;
mod comparison;
mod doctor;
mod export;
mod findings;
mod fuzz;
mod grid;
mod matrix;
mod reduce;
mod retest;
mod setup;
mod terminal;
mod up;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::Parser;

/// A campaign spends a sixth of its own time in the C library's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An error, or nothing could be judged.
const FAILED: u8 = 2;

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Up(arguments) => up::run(&arguments),
        Command::Fuzz(arguments) => fuzz::run(&arguments),
        Command::Check(arguments) => check::check(&arguments),
        Command::Eval(arguments) => check::eval(&arguments),
        Command::Reduce(arguments) => reduce::run(&arguments),
        Command::Retest(arguments) => Ok(retest::run(&arguments)),
        Command::Export(arguments) => export::run(&arguments),
        Command::Matrix(arguments) => matrix::run(&arguments),
        Command::Doctor(arguments) => doctor::run(&arguments),
        Command::Bench(arguments) => benchmark::run(&arguments),
        Command::Executor { api } => {
            canonball_workers::serve_executor(api).map(|()| ExitCode::SUCCESS)
        }
    };
    result.unwrap_or_else(|error| {
        eprintln!("canonball: {}", terminal::one_line(&error));
        ExitCode::from(FAILED)
    })
}
