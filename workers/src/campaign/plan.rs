//! What a campaign is to do.

use std::{path::PathBuf, time::Duration};

use canonball_fuzzer::Focus;
use canonball_runner::{Build, Pipeline, Stop, Toolchains};

use super::Seeds;

/// One route of a campaign.
pub struct Target {
    pub pipeline: Pipeline,
    pub focus: Focus,
    /// Its share of the effort.
    pub weight: u16,
    /// The server's number for it, if it came from one.
    pub campaign: Option<i64>,
}

pub struct Plan {
    pub targets: Vec<Target>,
    pub toolchains: Toolchains,
    pub threads: usize,
    pub seed: u64,
    /// No batch starts after this long, and the tools are stopped soon after.
    pub time: Option<Duration>,
    pub programs: Option<u64>,
    /// Once this is requested, the work that has begun is finished and no more begins.
    pub drain: Stop,
    pub seeds: Seeds,
    /// The folder in which each route's corpus is kept between campaigns.
    pub corpus: Option<PathBuf>,
    /// Only what this build does right is reported.
    pub baseline: Option<Build>,
    /// Nothing that was sent or seen steers the search. That is what the feedback is measured against.
    pub blind: bool,
    /// Nothing is reduced or reported. That is what reduction's cost is measured against.
    pub search_only: bool,
}

impl Plan {
    /// One thread, with no limit.
    pub fn new(targets: Vec<Target>, toolchains: Toolchains, seed: u64) -> Self {
        Self {
            targets,
            toolchains,
            threads: 1,
            seed,
            time: None,
            programs: None,
            drain: Stop::default(),
            seeds: Seeds::default(),
            corpus: None,
            baseline: None,
            blind: false,
            search_only: false,
        }
    }

    pub fn announce(&self) {
        tracing::info!("Fuzzing with --jobs {} --seed {} on:", self.threads, self.seed);
        self.targets.iter().for_each(|target| tracing::info!("  {}", target.pipeline.route));
    }
}
