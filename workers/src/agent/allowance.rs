//! What a server may have this worker run. A flag can load a plugin or overwrite a file, so a route
//! may have only flags that choose passes and targets, and those that the operator has listed.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use canonball_findings::{Route, Step};

use crate::stage::{Lowering, known_passes};

/// Tools, each with a flag.
#[derive(Default)]
pub(crate) struct Allowance(HashSet<(String, String)>);

impl Allowance {
    /// Allows the flags of these steps too, each for its own tool.
    pub(crate) fn with<'s>(steps: impl IntoIterator<Item = &'s Step>) -> Self {
        let flags =
            |step: &'s Step| step.flags.iter().map(|flag| (step.tool.clone(), flag.clone()));
        Self(steps.into_iter().flat_map(flags).collect())
    }

    /// Tools need no check: a step can only name one that the worker has discovered or declared.
    pub(crate) fn check(&self, route: &Route) -> Result<()> {
        for Step { tool, flags, .. } in route.steps() {
            for flag in flags {
                ensure!(
                    is_harmless(tool, flag) || self.0.contains(&(tool.clone(), flag.clone())),
                    "{flag:?} is not on this worker's allow-list for {tool}; its operator can add it with --allow"
                );
            }
        }
        Ok(())
    }
}

fn is_harmless(tool: &str, flag: &str) -> bool {
    let is_name =
        |value: &str| value.chars().all(|c| c.is_ascii_alphanumeric() || "+-_,.".contains(c));
    let is_level = ["-O", "-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"].contains(&flag);
    let is_pass = |name| known_passes(tool).contains(&name);
    match (tool, flag.split_once('=')) {
        ("opt", Some(("-passes", passes))) => passes.split(',').all(is_pass),
        ("opt" | "llc", Some(("-mtriple" | "-mcpu" | "-mattr", value))) => is_name(value),
        ("opt" | "ptxas", None) => is_level || flag == "mix",
        ("llc", None) => is_level || ["mix", "-global-isel", "-fast-isel"].contains(&flag),
        ("spirv-opt", None) => {
            is_level || flag == "mix" || flag.strip_prefix("--").is_some_and(is_pass)
        }
        ("llvm-spirv", None) => flag == "-r",
        ("lower", None) => flag.parse::<Lowering>().is_ok(),
        ("emit", None) | ("vulkan" | "opencl" | "cuda", Some(("device", _))) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::built_in_routes;

    #[test]
    fn the_default_routes_pass_and_what_reaches_outside_does_not() {
        let check =
            |allowance: &Allowance, route: &str| allowance.check(&route.parse().unwrap()).is_ok();
        assert!(built_in_routes().all(|route| check(&Allowance::default(), &route)));
        for route in [
            "opt(-load-pass-plugin=x.so) | model",
            "opt(-passes=instcombine,view-cfg) | model",
            "opt(-O2 -o other) | model",
            "opt(@flags) | model",
            "llc(-mtriple={output}) | cpu",
            "llc(env:LD_PRELOAD=x.so) | cpu",
            "lower(private.ll) | model",
            "link(library.bc) | model",
            "vulkan(env:VK_ICD_FILENAMES=x)",
            "private(-O2) | model",
        ] {
            let own: Route = route.parse().unwrap();
            assert!(
                !check(&Allowance::default(), route) && check(&Allowance::with(own.steps()), route),
                "{route}"
            );
        }
    }
}
