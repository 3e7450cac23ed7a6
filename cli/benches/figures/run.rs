//! Running the binary and other programs, and what they cost.

use std::{
    fs,
    path::PathBuf,
    process::{Command, Stdio},
    sync::LazyLock,
};

use anyhow::{Context, Result};
use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};
use serde_json::Value;

/// Another build can be named, to compare with.
pub(crate) static BINARY: LazyLock<String> = LazyLock::new(|| {
    std::env::var("CANONBALL_TEST_BINARY")
        .unwrap_or_else(|_| env!("CARGO_BIN_EXE_canonball").into())
});

pub(crate) fn canonball(arguments: &[&str]) -> Command {
    let mut command = Command::new(&*BINARY);
    command.args(arguments).arg("--json").stderr(Stdio::null());
    command
}

/// The JSON Lines that it prints.
pub(crate) fn lines(command: &mut Command) -> Result<Vec<Value>> {
    let output = command.output()?;
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(|line| Ok(line?)).collect()
}

pub(crate) fn findings(command: &mut Command) -> Result<Vec<Value>> {
    Ok(lines(command)?.into_iter().filter(|line| line["type"] == "finding").collect())
}

pub(crate) fn figure(command: &mut Command, name: &str) -> Result<f64> {
    lines(command)?
        .last()
        .and_then(|summary| summary[name].as_f64())
        .with_context(|| format!("{command:?} gave no {name}"))
}

/// The newest whose version starts so.
pub(crate) fn tool(name: &str, version: &str) -> Result<PathBuf> {
    static DOCTOR: LazyLock<Vec<Value>> =
        LazyLock::new(|| lines(&mut canonball(&["doctor"])).unwrap_or_default());
    let installed = DOCTOR
        .iter()
        .filter(|line| line["name"] == name)
        .flat_map(|line| line["installed"].as_array())
        .flatten();
    let path = installed
        .filter(|tool| tool["version"].as_str().is_some_and(|own| own.starts_with(version)))
        .find_map(|tool| tool["path"].as_str());
    Ok(fs::canonicalize(path.with_context(|| format!("there is no {name} {version}"))?)?)
}

/// What `work` gives, and the CPU seconds of the processes that it ran.
pub(crate) fn costed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let now = || {
        getrusage(UsageWho::RUSAGE_CHILDREN)
            .map(|used| (used.user_time() + used.system_time()).num_microseconds() as f64 / 1e6)
    };
    let (before, result) = (now()?, work()?);
    Ok((result, now()? - before))
}

pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    let middle = |at: usize| values.get(at / 2).copied().unwrap_or(f64::NAN);
    (middle(values.len().saturating_sub(1)) + middle(values.len())) / 2.0
}

/// The most that a running process has had resident.
pub(crate) fn peak_megabytes(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}
