//! What a route supports is learned, never assumed: from probes before its campaign, and from the
//! failures that are reduced during it.

mod cache;
mod features;
mod gaps;
mod probes;
mod survey;

use std::collections::BTreeSet;

use canonball_ir::Program;
use features::Feature;
pub(crate) use probes::plainest as plainest_probe;
pub(crate) use survey::{FailedProbes, check_route, is_refusal, survey};

#[derive(Clone, Default)]
pub(crate) struct Support {
    refusals: Vec<Refusal>,
}

/// A step refuses every program that has all these features.
#[derive(Clone)]
struct Refusal {
    step: usize,
    features: BTreeSet<Feature>,
}

impl Support {
    pub(crate) const fn is_empty(&self) -> bool {
        self.refusals.is_empty()
    }

    pub(crate) fn accepts(&self, program: &Program) -> bool {
        !self.any_refuses(program, |_| true)
    }

    /// For a program as `step` is given it.
    pub(crate) fn is_refused_at(&self, step: usize, program: &Program) -> bool {
        self.any_refuses(program, |refusal| refusal.step == step)
    }

    /// Stops sending programs that have all of a small one that `step` fails on.
    pub(crate) fn avoid(&mut self, step: usize, program: &Program) {
        self.refusals.push(Refusal { step, features: features::of(program) });
    }

    fn any_refuses(&self, program: &Program, counts: impl Fn(&&Refusal) -> bool) -> bool {
        let features = std::cell::LazyCell::new(|| features::of(program));
        self.refusals.iter().filter(counts).any(|refusal| refusal.features.is_subset(&features))
    }
}
