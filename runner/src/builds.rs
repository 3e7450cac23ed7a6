//! Another build of some of a route's tools or of its driver: a baseline, an earlier one, or a developer's own.

use std::path::Path;

use anyhow::{Result, ensure};
use canonball_findings::{Depth, judge};
use canonball_ir::Program;
use canonball_route::{Release, Route, has_version, is_plain_name, release_order};
use itertools::Itertools;

use crate::{Batch, Pipeline, Toolchains, Workbench};

#[derive(Clone, Debug)]
pub struct Build {
    /// As the user wrote it.
    name: String,
    /// As a step of a route would name it.
    version: String,
}

impl Build {
    /// `name` is a version, a label, or the path of a prefix or of one tool. A path gets `label`.
    pub fn named(name: &str, label: &str, toolchains: &mut Toolchains) -> Result<Self> {
        let is_path = !is_plain_name(name)
            || Path::new(name).exists() && !name.starts_with(|first: char| first.is_ascii_digit());
        if is_path {
            toolchains.add_build(label, Path::new(name))?;
        }
        Ok(Self { name: name.to_owned(), version: if is_path { label } else { name }.to_owned() })
    }

    /// The route with each tool and driver that this build has. Fails if there is none.
    pub fn applied_to(&self, route: &Route, toolchains: &Toolchains) -> Result<Route> {
        let (mut route, mut has_any) = (route.clone(), false);
        for at in 0..=route.stages.len() {
            let releases = toolchains.releases_of(&route.step(at).tool);
            if let Some(own) =
                releases.into_iter().find(|own| has_version(&own.version, &self.version))
            {
                // A driver's devices may each have another full version.
                route.set_version(
                    at,
                    Some(if route.is_driver(at) { self.version.clone() } else { own.version }),
                );
                has_any = true;
            }
        }
        ensure!(
            has_any,
            "{} has no tool or driver of {}; `canonball doctor` lists the versions here",
            self.name,
            route.without_versions()
        );
        Ok(route)
    }

    /// For each program, whether this build runs it down the batch's route and gives only what is permitted.
    pub fn is_right_on(
        &self,
        batch: &Batch,
        toolchains: &Toolchains,
        bench: &Workbench,
    ) -> Result<Vec<bool>> {
        let route = self.applied_to(&batch.pipeline.route, toolchains)?;
        let pipeline = &batch.pipeline.rerouted(&route, toolchains)?;
        let can_send = |member: usize| {
            pipeline.can_carry(batch.programs[member]) && pipeline.knows(batch.programs[member])
        };
        let is_right = bench.run(&batch.down(pipeline).only(can_send), |_, run| {
            Ok(judge(&run, Depth::Search).is_clean())
        })?;
        Ok(is_right.into_iter().map(|is_right| is_right == Some(true)).collect())
    }
}

impl Pipeline {
    /// The newest earlier build of the tool or driver at `step` on whose route the program `is_right`.
    pub fn last_good(
        &self,
        step: usize,
        program: &Program,
        toolchains: &Toolchains,
        mut is_right: impl FnMut(&Self) -> Result<bool>,
    ) -> Result<Option<String>> {
        let Some(own) = Release::of_step(self.route.step(step)) else { return Ok(None) };
        let mut earlier = toolchains.releases_of(&own.subject.tool);
        earlier.retain(|other| {
            let order = release_order(&other.version);
            other.subject == own.subject
                && !order.0.is_empty()
                && order < release_order(&own.version)
        });
        for release in
            earlier.into_iter().sorted_by_key(|release| release_order(&release.version)).rev()
        {
            if let Ok(pipeline) = self.rerouted(&self.route.pinned(step, &release), toolchains)
                && pipeline.knows(program)
                && is_right(&pipeline)?
            {
                return Ok(Some(release.version));
            }
        }
        Ok(None)
    }
}
