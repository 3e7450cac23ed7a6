//! How many distinct causes two ways of fuzzing find in the same CPU time.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use canonball_findings::Evidence;
use itertools::Itertools;

use crate::{
    pinned::{campaign, on_processors},
    run::{BINARY, figure},
};

const ROUTES: [&str; 2] =
    ["opt(mix) | model", "llc(mix -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a) | model"];

/// Of the reproducers in a folder. Each is judged again by this build, so that releases can be compared. One
/// that it rejects counts as a cause of its own.
fn causes_in(folder: &Path) -> Result<Vec<String>> {
    let files = fs::read_dir(folder)?.flatten().map(|entry| entry.path().join("evidence.json"));
    let cause = |file: PathBuf| {
        let evidence: Evidence = serde_json::from_slice(&fs::read(&file)?)?;
        Ok(evidence.check().map_or_else(|_| file.display().to_string(), |case| case.cause()))
    };
    files.filter(|file| file.exists()).map(cause).collect()
}

/// The causes and the CPU seconds of a first run, with nothing cached.
fn causes_of(mut campaign: Command) -> Result<(usize, f64)> {
    let (out, cache) = (tempfile::tempdir()?, tempfile::tempdir()?);
    campaign.env("XDG_CACHE_HOME", cache.path()).arg("--out").arg(out.path());
    let seconds = figure(&mut campaign, "cpu_seconds")?;
    Ok((causes_in(out.path())?.iter().unique().count(), seconds))
}

/// Prints a row. The campaign is told whether it is the rival, its processor and its seed.
fn compare(
    name: &str,
    seeds: u64,
    make: impl Fn(bool, usize, u64) -> Command + Sync,
) -> Result<()> {
    let jobs = (1..=seeds).cartesian_product([false, true]).collect_vec();
    let runs = on_processors(&jobs, |&(seed, is_rival), processor| {
        causes_of(make(is_rival, processor, seed))
            .inspect(|run| eprintln!("{name} {seed} {is_rival}: {run:?}"))
    })?;
    let [(own, own_cells), (rival, rival_cells)] = [0, 1].map(|side| {
        let runs = || runs.iter().skip(side).step_by(2);
        let seconds = runs().map(|run| run.1).sum::<f64>() / seeds as f64;
        let cells = format!("{} | {seconds:.0}", runs().map(|run| run.0).join(", "));
        (runs().map(|run| run.0).sum::<usize>() as f64, cells)
    });
    println!("| {} | {own_cells} | {rival_cells} | {:.2} |", name.replace('|', "\\|"), own / rival);
    Ok(())
}

fn print_heading(own: &str, rival: &str) {
    println!(
        "| Routes | {own}: causes | CPU s | {rival}: causes | CPU s | Ratio |\n|---|---|---|---|---|---|"
    );
}

pub(crate) fn against_blind(seconds: u64, seeds: u64) -> Result<()> {
    let known = causes_in(concat!(env!("CARGO_MANIFEST_DIR"), "/../bugs").as_ref())?;
    println!(
        "The {} bugs of `bugs/` count as {} causes.\n",
        known.len(),
        known.iter().unique().count()
    );
    print_heading("Feedback", "Blind");
    ROUTES.into_iter().try_for_each(|route| {
        compare(&format!("`{route}`"), seeds, |is_blind, processor, seed| {
            let mut command = campaign(&BINARY, processor, seconds, seed);
            command.args(["--route", route]).args(is_blind.then_some("--blind"));
            command
        })
    })
}

pub(crate) fn against_release(seconds: u64, seeds: u64) -> Result<()> {
    let release = env::var("CANONBALL_RELEASED_BINARY")
        .context("./x bench default-run builds the release")?;
    print_heading("This build", "Release 0.1.0");
    compare("The default ones", seeds, |is_release, processor, seed| {
        campaign(if is_release { &release } else { &BINARY }, processor, seconds, seed)
    })
}
