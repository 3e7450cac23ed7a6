//! LLVM's optimizer.

use std::sync::LazyLock;

use anyhow::Result;
use canonball_findings::{PassRecord, Role};
use canonball_formats::{Artifact, Format};
use canonball_route::{Step, Tool};
use regex::Regex;

use super::{Slot, Stage, planned::Tracer};
use crate::{command::Command, process::Shell};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let tool = slot.toolchains.for_step(step)?;
    let flags = step.arguments().into_iter().filter(|flag| flag != "-S");
    let flags =
        flags.map(|flag| if tool.major() >= 18 { without_fixpoint_check(&flag) } else { flag });
    // Clang's manual, "Extensions for loop hint optimizations": a width counts as a hint that allows a reduction
    // to be reordered. The IR does not show this one, so its contract would still forbid that.
    let forces_a_width = step.arguments().iter().any(|flag| flag.contains("force-vector-width"));
    let in_order = forces_a_width.then_some("-hints-allow-reordering=false");
    let flags = flags.chain(in_order.into_iter().chain(["-S"]).map(str::to_owned)).collect();
    let tracer = Some(step.only_pass().map_or(Tracer::Tool(trace), Tracer::OnlyPass));
    Ok(Stage { tracer, ..slot.stage(&tool, flags, Role::Rewrite, Format::LlvmIr) })
}

/// From LLVM 18, a bare `instcombine` aborts unless one iteration reaches a fixpoint. That is a
/// check for LLVM's own tests, which no default pipeline makes.
fn without_fixpoint_check(flag: &str) -> String {
    static BARE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(^|[=,(])instcombine($|[,)])").expect("a valid pattern"));
    let mut flag = flag.to_owned();
    // Neighbours share a comma, so one sweep can miss some.
    while BARE.is_match(&flag) {
        flag = BARE.replace(&flag, "${1}instcombine<no-verify-fixpoint>${2}").into_owned();
    }
    flag
}

fn trace(command: &Command, input: &Artifact, shell: &Shell) -> Result<Vec<PassRecord>> {
    let invocation = &command.invocation;
    let mut traced = invocation.on(&invocation.input, "/dev/null");
    traced.flags.extend(["-print-changed=quiet", "-print-module-scope"].map(str::to_owned));
    let log = command.with(traced).invoke(input.bytes(), 1, shell)?.unwrap_or_default();
    let dumps = log.split("*** IR Dump After ").skip(1).filter_map(|dump| {
        let (title, module) = dump.split_once('\n')?;
        let class = title.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
        Some(PassRecord { name: name_of(class), output: Artifact::LlvmIr(module.to_owned()) })
    });
    Ok(dumps.collect())
}

/// A pass's name in `-passes` is nearly always that of its class, perhaps with hyphens.
fn name_of(class: &str) -> String {
    let name = match class {
        "CorrelatedValuePropagationPass" => "correlatedpropagation".to_owned(),
        "PostOrderFunctionAttrsPass" => return "function-attrs".to_owned(),
        _ => class.trim_end_matches("Pass").to_ascii_lowercase(),
    };
    Tool::Opt
        .passes()
        .into_iter()
        .flat_map(|passes| passes.known)
        .find(|known| known.replace('-', "") == name)
        .map_or(name, |&known| known.to_owned())
}

#[cfg(test)]
mod tests {
    use super::without_fixpoint_check;

    #[test]
    fn only_a_bare_instcombine_is_changed() {
        assert_eq!(
            without_fixpoint_check(
                "-passes=aggressive-instcombine,function(instcombine,instcombine),instcombine<x>"
            ),
            "-passes=aggressive-instcombine,function(instcombine<no-verify-fixpoint>,\
             instcombine<no-verify-fixpoint>),instcombine<x>"
        );
    }
}
