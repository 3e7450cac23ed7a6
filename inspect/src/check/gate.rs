//! What makes `check` a gate for a patch: the build under test, its baseline, and the bugs that are known.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::Result;
use canonball_findings::Signature;
use canonball_route::Route;
use canonball_runner::{Build, Toolchains};
use itertools::Itertools;

use super::{
    Checker,
    file::{File, Function},
};
use crate::Reproducer;

#[derive(Default)]
pub struct Gate {
    pub(super) build: Option<Build>,
    pub(super) baseline: Option<Build>,
    known: Vec<(Signature, PathBuf)>,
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

impl Checker<'_> {
    /// The reproducers with the signatures of the function's reduced faults, or none if any fault lacks one.
    pub(super) fn known_reproducers(
        &self,
        file: File,
        function: &Function,
        route: &Route,
    ) -> Result<Vec<String>> {
        if self.gate.known.is_empty() {
            return Ok(Vec::new());
        }
        let reproducer = |signature| self.gate.known.iter().find(|known| known.0 == signature);
        let reductions = self.reduce_on(file, std::slice::from_ref(function), route)?.into_iter();
        let paths: Option<BTreeSet<_>> = reductions
            .map(|reduction| {
                Some(reproducer(Signature::of(&*reduction.outcome.ok()?))?.1.display().to_string())
            })
            .collect();
        Ok(paths.into_iter().flatten().collect())
    }
}
