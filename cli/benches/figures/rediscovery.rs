//! How many of the known bugs campaigns from an empty corpus find again.

use std::{
    fs,
    io::{BufRead, BufReader},
    ops::RangeInclusive,
    path::Path,
    process::Stdio,
    time::Instant,
};

use anyhow::{Context, Result};
use canonball_findings::{Evidence, Signature, artifact_name};
use itertools::Itertools;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;

use crate::{
    cases::{Known, known},
    pinned::{campaign, on_processors},
    run::{BINARY, canonball, findings, lines},
};

struct Bug {
    /// A test case and a folder of `bugs/` can be of one bug.
    names: Vec<String>,
    route: String,
    signatures: Vec<String>,
    /// Its first likely cause, which leaves out much of what varies between its signatures.
    likely_cause: String,
}

impl Bug {
    /// A third are left out of all tuning. The names decide, so that a new bug moves no other.
    fn is_held_out(&self) -> bool {
        self.names.iter().all(|name| name.bytes().map(usize::from).sum::<usize>() % 3 == 0)
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// `None` if it does not show here.
fn exported(folder: &Path) -> Result<Option<Bug>> {
    let evidence: Evidence = serde_json::from_slice(&fs::read(folder.join("evidence.json"))?)?;
    let retests = lines(canonball(&["retest"]).arg(folder))?;
    let is_failing = |retest: &Value| {
        retest["status"] == "failing" && retest["route"] == evidence.divergence.route.to_string()
    };
    let Some(case) = evidence.check().ok().filter(|_| retests.iter().any(is_failing)) else {
        return Ok(None);
    };
    let mut bug = Bug {
        names: vec![folder.file_name().unwrap_or_default().display().to_string()],
        route: case.route.to_string(),
        signatures: vec![Signature::of(&case).to_string()],
        likely_cause: case.likely_causes().remove(0),
    };
    // Today's reducer may take it further than the one that exported it did.
    if case.diagnosis.failure().is_none() {
        let source = case.given_to(0).context("its program can be written")?;
        let scratch = tempfile::tempdir()?;
        let file = scratch.path().join(artifact_name(&case.route, None, source.format()));
        fs::write(&file, source.bytes())?;
        let input = case.diagnosis.input.iter().join(",");
        let reduced =
            findings(canonball(&["reduce", "--route", &bug.route, "--input", &input]).arg(file))?;
        let same = reduced.iter().filter(|finding| finding["likely_causes"][0] == bug.likely_cause);
        bug.signatures.extend(same.map(|finding| text(&finding["signature"])));
    }
    Ok(Some(bug))
}

fn bugs() -> Result<Vec<Bug>> {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../bugs"))?;
    let folders = entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
        .sorted()
        .collect_vec();
    let mut bugs = Vec::new();
    for (folder, bug) in folders.iter().zip(on_processors(&folders, |folder, _| exported(folder))?)
    {
        match bug {
            Some(bug) => bugs.push(bug),
            None => println!(
                "`{}` does not show here.\n",
                folder.file_name().unwrap_or_default().display()
            ),
        }
    }
    for Known { case, findings, .. } in known(&["", "amd", "reach"])? {
        let signatures = findings.iter().map(|finding| text(&finding["signature"])).collect_vec();
        match bugs.iter_mut().find(|bug| bug.signatures.iter().any(|own| signatures.contains(own)))
        {
            Some(same) => same.names.push(case.name),
            None => bugs.push(Bug {
                names: vec![case.name],
                route: text(&findings[0]["route"]),
                signatures,
                likely_cause: text(&findings[0]["likely_causes"][0]),
            }),
        }
    }
    Ok(bugs)
}

/// For one bug in one campaign.
#[derive(Clone, Copy, Default)]
struct Found {
    signature: bool,
    likely_cause: bool,
}

/// The `bugs` are all of one route.
fn search(bugs: &[&Bug], processor: usize, seconds: u64, seed: u64) -> Result<Vec<Found>> {
    let (mut found, started) = (vec![Found::default(); bugs.len()], Instant::now());
    let mut running = campaign(&BINARY, processor, seconds, seed)
        .args(["--route", &bugs[0].route])
        .stdout(Stdio::piped())
        .spawn()?;
    for line in BufReader::new(running.stdout.take().context("it has a pipe")?).lines() {
        let finding: Value = serde_json::from_str(&line?)?;
        for (bug, found) in
            bugs.iter().zip(&mut found).filter(|_| started.elapsed().as_secs() < seconds)
        {
            found.signature |= bug.signatures.contains(&text(&finding["signature"]));
            found.likely_cause |=
                found.signature || finding["likely_causes"][0] == bug.likely_cause;
        }
        if found.iter().all(|one| one.signature) {
            kill(Pid::from_raw(running.id() as i32), Signal::SIGTERM)?;
        }
    }
    running.wait()?;
    let count = found.iter().filter(|one| one.signature).count();
    let (route, time) = (&bugs[0].route, started.elapsed());
    eprintln!("seed {seed}: {count} of {} in {time:.0?} on {route}", bugs.len());
    Ok(found)
}

/// The misses among the held-out bugs are not named, so that they stay unseen.
pub(crate) fn run(seconds: u64, seeds: RangeInclusive<u64>) -> Result<()> {
    let bugs = bugs()?;
    let routes = bugs.iter().into_group_map_by(|bug| &bug.route).into_values();
    let routes =
        routes.sorted_by_key(|bugs| (usize::MAX - bugs.len(), &bugs[0].route)).collect_vec();
    eprintln!("{} bugs on {} routes", bugs.len(), routes.len());
    let jobs = seeds.clone().cartesian_product(&routes).collect_vec();
    let found =
        on_processors(&jobs, |(seed, bugs), processor| search(bugs, processor, seconds, *seed))?;
    let trials = jobs.iter().flat_map(|job| job.1).zip(found.into_iter().flatten()).collect_vec();

    println!(
        "| Bugs | Number | Found with its signature | With its likely cause |\n|---|---|---|---|"
    );
    for (name, kinds) in [("Seen", &[false][..]), ("Held out", &[true]), ("All", &[false, true])] {
        let own = trials
            .iter()
            .filter(|trial| kinds.contains(&trial.0.is_held_out()))
            .map(|trial| trial.1)
            .collect_vec();
        let percent = |is: fn(&&Found) -> bool| {
            100.0 * own.iter().filter(is).count() as f64 / own.len() as f64
        };
        println!(
            "| {name} | {} | {:.0}% | {:.0}% |",
            own.len() / seeds.clone().count(),
            percent(|found| found.signature),
            percent(|found| found.likely_cause)
        );
    }
    let per_seed = trials.chunks(bugs.len());
    let counts = per_seed.map(|trials| trials.iter().filter(|trial| trial.1.signature).count());
    println!("\nFound with its signature, seed by seed: {}.", counts.format(", "));
    println!("\n| Seen bug | Seeds that miss it |\n|---|---|");
    let misses = trials.iter().filter(|(bug, found)| !bug.is_held_out() && !found.signature);
    for (name, count) in misses.map(|trial| &trial.0.names[0]).counts().into_iter().sorted() {
        println!("| `{name}` | {count} |");
    }
    Ok(())
}
