//! The optimizer of SPIRV-Tools.

use anyhow::Result;
use canonball_findings::{PassRecord, Role};
use canonball_formats::{Artifact, Format};
use canonball_route::{Flag, Step, Tool};
use itertools::Itertools;

use super::{Slot, Stage, planned::Tracer};
use crate::{command::Command, process::Shell};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let tool = slot.toolchains.for_step(step)?;
    let tracer = Some(step.only_pass().map_or(Tracer::Tool(trace), Tracer::OnlyPass));
    Ok(Stage { tracer, ..slot.stage(&tool, step.arguments(), Role::Rewrite, Format::Spirv) })
}

/// The tool prints only text between its passes, so those that changed something are run again.
fn trace(command: &Command, input: &Artifact, shell: &Shell) -> Result<Vec<PassRecord>> {
    let invocation = &command.invocation;
    let mut traced = invocation.on(&invocation.input, "/dev/null");
    traced.flags.push("--print-all".into());
    let log = command.with(traced).invoke(input.bytes(), 1, shell)?.unwrap_or_default();
    let dumps = log.split("; IR ").filter_map(|dump| dump.split_once('\n'));
    let changed = dumps
        .tuple_windows()
        .filter(|(before, after)| before.1 != after.1)
        .filter_map(|((title, _), _)| title.strip_prefix("before pass "));

    let mut records: Vec<PassRecord> = Vec::new();
    for pass in changed {
        let mut alone = command.with(invocation.clone());
        alone.invocation.flags.retain(|flag| !Flag::new(&Tool::SpirvOpt, flag).chooses_passes());
        alone.invocation.flags.push(format!("--{pass}"));
        let given = records.last().map_or(input, |record| &record.output);
        let Ok(bytes) = alone.run(given.bytes(), 1, shell)? else { break };
        let name = pass.split('=').next().unwrap_or(pass).to_owned();
        records.push(PassRecord { name, output: Artifact::Spirv(bytes) });
    }
    Ok(records)
}
