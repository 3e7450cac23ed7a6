//! `canonball bench`: what batching gains on each route.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use canonball_fuzzer::{Throughput, throughput};
use canonball_workers::Target;

use crate::{arguments::SearchOptions, setup};

pub(crate) fn run(arguments: &SearchOptions) -> Result<ExitCode> {
    let settings = setup::settings(arguments.effort.limits)?;
    let targets = setup::plan(arguments, None, &settings)?.targets;
    let out = &mut io::stdout();
    writeln!(
        out,
        "| Route | Executed: batched | Alone | Gain | Fuzzed: batched | Alone | Gain |\n|---|---|---|---|---|---|---|"
    )?;
    for Target { pipeline, .. } in targets {
        let Throughput { executed, fuzzed } = throughput(&pipeline, &settings)?;
        let [executed, fuzzed] = [executed, fuzzed]
            .map(|[batched, alone]| format!("{batched:.0} | {alone:.1} | {:.1}", batched / alone));
        writeln!(
            out,
            "| `{}` | {executed} | {fuzzed} |",
            pipeline.route.to_string().replace('|', "\\|")
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
