//! How much of AMD's compilers' code the model reads, and how often it agrees with the oracle.

use anyhow::{Context, Result};
use itertools::Itertools;
use serde_json::Value;

use crate::{
    run::lines,
    speed::{campaign, over_its_tools},
};

const PROCESSORS: [&str; 6] = ["gfx803", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1200"];
const FAMILIES: [&str; 4] = ["polaris10", "vega10", "navi21", "navi31"];
const PROGRAMS: u64 = 4000;

fn llc(flags: &str, processor: &str) -> String {
    format!("llc@22({flags} -mtriple=amdgcn-amd-amdhsa -mcpu={processor}) | model")
}

pub(crate) fn cost() -> Result<()> {
    println!("| Figure | Measured | Ratio |\n|---|---|---|");
    over_its_tools(&llc("-O2", "gfx90a"), 150_000)?;
    over_its_tools("radv(navi21) | model", 150_000).map(|_| println!())
}

pub(crate) fn read_back() -> Result<()> {
    let print_row = |name: &str, routes: &[String]| {
        let cells: Vec<_> = routes.iter().map(|route| shares(route)).try_collect()?;
        println!("| {name} | {} |", cells.join(" | "));
        anyhow::Ok(())
    };
    println!("| Processor | `-O0` | `-O3` | `-global-isel` |\n|---|---|---|---|");
    for processor in PROCESSORS {
        print_row(processor, &["-O0", "-O3", "-global-isel"].map(|flags| llc(flags, processor)))?;
    }
    println!("\n| Family | RADV 25 | RADV 26 |\n|---|---|---|");
    FAMILIES.into_iter().try_for_each(|family| {
        print_row(family, &[25, 26].map(|version| format!("radv@{version}({family}) | model")))
    })
}

/// Of the programs that were compiled, those that were judged. Of those, the ones that gave nothing forbidden.
fn shares(route: &str) -> Result<String> {
    let summary =
        lines(campaign(route, PROGRAMS).arg("--search-only"))?.pop().context("no summary")?;
    let count = |verdict: &str| summary["verdicts"][verdict].as_f64().unwrap_or(0.0);
    let skipped = summary["skipped"].as_object().into_iter().flat_map(|all| all.values());
    let skipped: f64 = skipped.filter_map(Value::as_f64).sum();
    let right: f64 = ["agree", "legal", "disputed", "unjudged"].map(count).iter().sum();
    let judged = right + count("miscompile");
    Ok(format!("{:.1}%, {:.1}%", 100.0 * judged / (judged + skipped), 100.0 * right / judged))
}
