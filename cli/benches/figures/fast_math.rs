//! How many generated programs with fast math are judged.

use anyhow::{Context, Result};

use crate::{run::lines, speed::campaign};

const ROUTES: [&str; 5] = [
    "opt(-passes=instcombine) | model",
    "opt(-passes=reassociate) | model",
    "llc(-O2) | cpu",
    "spirv-opt(-O) | model",
    "vulkan(device=llvmpipe)",
];
const PROGRAMS: u64 = 30_000;

pub(crate) fn run() -> Result<()> {
    println!("| Route | Programs | Judged | Had a bound |\n|---|---|---|---|");
    for route in ROUTES {
        let summary =
            lines(campaign(route, PROGRAMS).arg("--search-only"))?.pop().context("no summary")?;
        let count = |name: &str| summary[name].as_f64().context("the summary lacks a count");
        let all = count("fast_math")?;
        let [judged, bounded] = [count("fast_math_judged")?, count("fast_math_bounded")?]
            .map(|part| 100.0 * part / all);
        println!("| `{}` | {all} | {judged:.1}% | {bounded:.1}% |", route.replace('|', "\\|"));
    }
    Ok(())
}
