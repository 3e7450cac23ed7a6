//! Campaigns that each have one processor, and so can use no more CPU time than passes.

use std::{
    process::{Command, Stdio},
    thread,
};

use anyhow::Result;
use itertools::Itertools;
use nix::{
    sched::{CpuSet, sched_getaffinity},
    unistd::Pid,
};
use parking_lot::Mutex;

/// Those that this process may use.
pub(crate) fn processors() -> Result<Vec<usize>> {
    let allowed = sched_getaffinity(Pid::this())?;
    Ok((0..CpuSet::count()).filter(|&one| allowed.is_set(one) == Ok(true)).collect())
}

pub(crate) fn campaign(binary: &str, processor: usize, seconds: u64, seed: u64) -> Command {
    let mut command = Command::new("taskset");
    command.args(["--cpu-list", &processor.to_string(), binary, "fuzz", "--json", "--jobs=1"]);
    command.args([format!("--time={seconds}"), format!("--seed={seed}")]).stderr(Stdio::null());
    command
}

/// Gives each job a processor of its own, and answers in their order.
pub(crate) fn on_processors<J: Sync, T: Send>(
    jobs: &[J],
    work: impl Fn(&J, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (queue, answers) = (Mutex::new(jobs.iter().enumerate()), Mutex::new(Vec::new()));
    let serve = |processor| {
        for (at, job) in std::iter::from_fn(|| queue.lock().next()) {
            let answer = work(job, processor);
            answers.lock().push((at, answer));
        }
    };
    let processors = processors()?;
    thread::scope(|scope| processors.iter().for_each(|&one| drop(scope.spawn(move || serve(one)))));
    answers
        .into_inner()
        .into_iter()
        .sorted_by_key(|answer| answer.0)
        .map(|answer| answer.1)
        .collect()
}
