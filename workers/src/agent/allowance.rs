//! What a server may have this worker run. A flag can load a plugin or overwrite a file, so a route
//! may have only flags that choose passes and targets, and those that the operator has listed.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use canonball_route::{Flag, Route, Step, Tool};

/// Tools, each with a flag.
#[derive(Default)]
pub(crate) struct Allowance(HashSet<(Tool, Flag)>);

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
                    flag.is_harmless(tool) || self.0.contains(&(tool.clone(), flag.clone())),
                    "{:?} is not on this worker's allow-list for {tool}; its operator can add it with --allow",
                    flag.text()
                );
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use canonball_runner::built_in_routes;

    use super::*;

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
            "llc(-mcpu) | cpu",
            "spirv-opt(-Oconfig=flags) | model",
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
