//! What makes `check` a gate for a patch: the build under test, its baseline, and the bugs that are known.

use std::path::PathBuf;

use anyhow::Result;
use canonball_findings::Signature;
use canonball_runner::{Build, Toolchains};
use itertools::Itertools;

use crate::Reproducer;

#[derive(Default)]
pub struct Gate {
    pub(super) build: Option<Build>,
    pub(super) baseline: Option<Build>,
    pub(super) known: Vec<(Signature, PathBuf)>,
}

impl Gate {
    /// The builds are named as [`Build::named`] takes them, and the `known` are reproducers.
    pub fn new(
        build: Option<&str>,
        baseline: Option<&str>,
        known: &[PathBuf],
        toolchains: &mut Toolchains,
    ) -> Result<Self> {
        let signed = |reproducer: Reproducer| (Signature::of(&reproducer.case), reproducer.path);
        Ok(Self {
            build: build.map(|name| Build::named(name, "build", toolchains)).transpose()?,
            baseline: baseline
                .map(|name| Build::named(name, "baseline", toolchains))
                .transpose()?,
            known: Reproducer::all(known)?.into_iter().map_ok(signed).try_collect()?,
        })
    }
}
