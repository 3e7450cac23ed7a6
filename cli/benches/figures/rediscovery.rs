//! How long campaigns from an empty corpus take to find the known bugs again.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result};
use itertools::Itertools;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::{
    cases::{Known, known},
    run::{BINARY, findings, median},
};

/// On one processor, so that it can use no more CPU time than passes.
fn pinned_campaign(route: &str, seconds: u64) -> Result<Command> {
    let mut command = Command::new("taskset");
    command.args([
        "--cpu-list",
        &crate::speed::first_processor()?,
        &BINARY,
        "fuzz",
        "--json",
        "--jobs=1",
        "--route",
        route,
    ]);
    command.arg(format!("--time={seconds}")).stderr(Stdio::null());
    Ok(command)
}

/// The seconds until each case is found.
fn search(all: &[Known], seconds: u64, options: &[&str]) -> Result<Vec<Option<f64>>> {
    let mut times = vec![None; all.len()];
    for route in all.iter().map(|known| &known.route).unique() {
        let wanted = all.iter().positions(|known| known.route == *route).collect_vec();
        let mut command = pinned_campaign(route, seconds)?;
        let (started, mut campaign) =
            (Instant::now(), command.args(options).stdout(Stdio::piped()).spawn()?);
        for line in BufReader::new(campaign.stdout.take().context("it has a pipe")?).lines() {
            let (finding, now) = (serde_json::from_str(&line?)?, started.elapsed().as_secs_f64());
            for &at in wanted.iter().filter(|&&at| now <= seconds as f64 && all[at].is(&finding)) {
                times[at].get_or_insert(now);
            }
            if wanted.iter().all(|&at| times[at].is_some()) {
                kill(Pid::from_raw(campaign.id() as i32), Signal::SIGTERM)?;
            }
        }
        campaign.wait()?;
    }
    Ok(times)
}

pub(crate) fn times(seconds: u64) -> Result<()> {
    let all = known(false)?;
    let times = search(&all, seconds, &["--seed=1"])?;
    println!("| Case | Route | Seconds |\n|---|---|---|");
    for (Known { case, route, .. }, time) in all.iter().zip(&times) {
        println!(
            "| `{}` | `{}` | {} |",
            case.name,
            route.replace('|', "\\|"),
            time.map_or("not found".into(), |time| format!("{time:.1}"))
        );
    }
    println!(
        "\nFound {} of {} within {seconds} CPU seconds a route.\n",
        times.iter().flatten().count(),
        all.len()
    );
    Ok(())
}

/// On the routes whose output is read back. The others show no rewrite, and so get no mutants.
pub(crate) fn against_blind(seconds: u64, seeds: u64) -> Result<()> {
    let mut all = known(false)?;
    all.retain(|known| known.route.ends_with("model"));
    println!(
        "| Seed | Feedback: found of {} | Median seconds | Findings in `instcombine` | Blind: found | Median seconds | Findings |\n|---|---|---|---|---|---|---|",
        all.len()
    );
    for seed in 1..=seeds {
        let option = format!("--seed={seed}");
        let figures = |options: &[&str]| {
            let times = search(&all, seconds, options)?;
            let each = times.iter().map(|time| time.unwrap_or(f64::INFINITY)).collect();
            eprintln!(
                "{options:?}: {}",
                all.iter()
                    .zip(&times)
                    .map(|(known, time)| format!(
                        "{} {:.0}",
                        known.case.name,
                        time.unwrap_or(f64::INFINITY)
                    ))
                    .join(", ")
            );
            let distinct =
                findings(pinned_campaign(crate::speed::INSTCOMBINE, seconds)?.args(options))?.len();
            anyhow::Ok(format!(
                "{} | {:.1} | {distinct}",
                times.iter().flatten().count(),
                median(each)
            ))
        };
        println!("| {seed} | {} | {} |", figures(&[&option])?, figures(&[&option, "--blind"])?);
    }
    Ok(())
}
