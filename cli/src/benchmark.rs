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
    let pipelines = setup::plan(arguments, &settings)?.pipelines;
    writeln!(
        io::stdout(),
        "| Route | Programs a second, batched | One at a time | Gain |\n|---|---|---|---|"
    )?;
    for pipeline in pipelines {
        let Throughput { batched, one_at_a_time } = throughput(&pipeline, &settings)?;
        let route = pipeline.route().to_string().replace('|', "\\|");
        writeln!(
            io::stdout(),
            "| `{route}` | {batched:.0} | {one_at_a_time:.1} | {:.1} |",
            batched / one_at_a_time
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
