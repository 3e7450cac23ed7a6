//! `canonball bench`: what batching gains on each route.

use std::{
    env,
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use canonball_workers::{Throughput, throughput};

use crate::{arguments::Campaign, setup};

pub(crate) fn run(arguments: &Campaign) -> Result<ExitCode> {
    let settings = setup::settings(env::temp_dir(), arguments.tool_timeout)?;
    let pipelines = setup::plan(arguments, None, &settings)?.pipelines;
    let out = &mut io::stdout();
    writeln!(
        out,
        "| Route | Executed: batched | Alone | Gain | Fuzzed: batched | Alone | Gain |\n|---|---|---|---|---|---|---|"
    )?;
    for pipeline in pipelines {
        let Throughput { executed, fuzzed } = throughput(&pipeline, &settings)?;
        let [executed, fuzzed] = [executed, fuzzed]
            .map(|[batched, alone]| format!("{batched:.0} | {alone:.1} | {:.1}", batched / alone));
        writeln!(
            out,
            "| `{}` | {executed} | {fuzzed} |",
            pipeline.route().to_string().replace('|', "\\|")
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
