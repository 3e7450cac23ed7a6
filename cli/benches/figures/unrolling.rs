//! What `check` takes over a loop or a buffer, against the same work written out.

use std::fs;

use anyhow::{Result, ensure};
use itertools::Itertools;

use crate::run::{canonball, costed, lines, median};

/// The start of a function, and its statement for the index `i`.
const FUNCTIONS: [(&str, &str, &str); 2] = [
    ("A recurrence", "float f(float x, float s) {", "s = s / 2 + x;"),
    (
        "A local array",
        "float f(float x, float s) { float a[257]; a[0] = x;",
        "a[i + 1] = a[i] / 2 + s; s = s - a[i / 2];",
    ),
];

/// The median of three runs, in CPU seconds.
fn seconds(source: &str) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("f.c"), source)?;
    let check = |_| {
        let mut check = canonball(&[
            "check",
            "f.c",
            "--jobs=1",
            "--route=opt(-passes=sroa,instcombine) | model",
        ]);
        let (lines, seconds) = costed(|| lines(check.current_dir(&folder)))?;
        ensure!(
            lines.last().is_some_and(|summary| summary["judged"] == 1),
            "it was not judged: {lines:?}"
        );
        Ok(seconds)
    };
    Ok(median((0..3).map(check).try_collect()?))
}

pub(crate) fn run() -> Result<()> {
    println!(
        "| Function | Trips | As a loop: CPU s | Written out | Ratio |\n|---|---|---|---|---|"
    );
    for ((name, start, step), trips) in FUNCTIONS.into_iter().cartesian_product([4, 16, 64, 256]) {
        let looped = seconds(&format!(
            "{start} for (int i = 0; i < {trips}; i++) {{ {step} }} return s; }}"
        ))?;
        let steps = (0..trips).map(|i| format!("{{ enum {{ i = {i} }}; {step} }}")).join("\n");
        let written = seconds(&format!("{start}\n{steps}\nreturn s; }}"))?;
        println!("| {name} | {trips} | {looped:.2} | {written:.2} | {:.2} |", looped / written);
    }
    Ok(())
}
