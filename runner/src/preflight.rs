//! Before a route is used, one plain program must get through it and be judged.

use anyhow::{Result, bail};
use canonball_findings::{Failure, FailureKind};
use canonball_inputs::inputs_for;
use canonball_ir::Dialect;
use canonball_route::Route;

use crate::{Pipeline, Settings, Start, Toolchains, Workbench, dialect_read_by, plainest_program};

/// A tool that dies now and then must not cost its route.
const ATTEMPTS: usize = 16;
const ROWS: usize = 16;

impl Pipeline {
    /// One for each device that the route can end on, or else just one; never none. Each has had its
    /// tools found, its steps fitted, and one plain program sent through. An error is one line, with
    /// the remedy.
    pub fn all(route: &Route, toolchains: &Toolchains) -> Vec<Result<Self>> {
        Self::all_from(route, &Start::of(dialect_read_by(route, 0, toolchains)), toolchains)
    }

    pub fn all_from(route: &Route, start: &Start, toolchains: &Toolchains) -> Vec<Result<Self>> {
        let check = |pipeline: Result<Self>| {
            let pipeline = pipeline?;
            if !start.is_users || start.dialect == Dialect::Llvm || !route.is_modelled() {
                pipeline.try_out(&toolchains.settings)?;
            }
            Ok(pipeline)
        };
        Self::on_each_device(route, start, toolchains).map(check).collect()
    }

    fn try_out(&self, settings: &Settings) -> Result<()> {
        let (route, program) = (&self.route, plainest_program(self.contract()));
        let inputs = inputs_for(&program, ROWS, 0);
        let (bench, mut attempts) = (Workbench::new(settings)?, 1..ATTEMPTS);
        let (sub_batch, judgement) = loop {
            let (sub_batch, judgement) = bench.judge_one(self, &program, &inputs)?;
            let has_died = sub_batch.failure.as_ref().is_some_and(|(step, failure)| {
                failure.kind == FailureKind::Crash && *step < route.stages.len()
            });
            if !has_died || attempts.next().is_none() {
                break (sub_batch, judgement);
            }
        };
        if let Some((step, Failure { message, .. })) = sub_batch.failure {
            let remedy = "check its flags, and that no newer LLVM comes before it";
            bail!("{} fails on a single fadd with {message:?}; {remedy}", route.step(step));
        }
        // Otherwise whatever is wrong with the executor would be blamed on the compiler.
        if judgement.evaluations == 0 && !judgement.diagnoses.is_empty() {
            bail!(
                "{} dies on a single fadd; check the target, and the emulator if there is one",
                route.last_step()
            );
        }
        if let Some(reason) = judgement.skipped.filter(|_| judgement.evaluations == 0) {
            bail!("{route} gives nothing to judge for a single fadd ({reason}); check its flags");
        }
        Ok(())
    }
}
