//! Part of a batch that went through the stages together, or one program that did not get through.

use canonball_findings::{Failure, FailureKind, StageRecord};
use canonball_formats::{Artifact, Named};

use super::Batch;
use crate::{Obstacles, executor::Runnable, stage::Stage};

pub struct SubBatch {
    /// Positions in the batch.
    pub members: Vec<usize>,
    /// Of the members, in the artifacts.
    pub(crate) names: Vec<String>,
    source: Artifact,
    /// Of those that ran.
    pub(crate) stages: Vec<StageRecord>,
    pub(super) runnable: Option<Runnable>,
    /// With the number of the step.
    pub failure: Option<(usize, Failure)>,
}

impl SubBatch {
    pub(super) fn start(batch: &Batch, members: &[usize]) -> Self {
        let (source, names) = batch.write(members);
        Self {
            members: members.to_vec(),
            names,
            source,
            stages: Vec::new(),
            runnable: None,
            failure: None,
        }
    }

    pub(super) fn sources<'p>(&self, batch: &Batch<'p>) -> Vec<Named<'p>> {
        self.names
            .iter()
            .cloned()
            .zip(self.members.iter().map(|&member| batch.programs[member]))
            .collect()
    }

    /// The source, then the output of each stage that succeeded. So each stage is given the one of its number.
    pub(crate) fn artifacts(&self) -> impl DoubleEndedIterator<Item = &Artifact> {
        [&self.source]
            .into_iter()
            .chain(self.stages.iter().filter_map(|stage| stage.output.as_ref()))
    }

    /// `output` is `None` if the stage failed.
    pub(super) fn record(&mut self, stage: &Stage, output: Option<Artifact>) {
        let commands = stage.commands().iter().map(|run| run.invocation.clone()).collect();
        self.stages.push(StageRecord { role: stage.role, commands, output, passes: Vec::new() });
    }

    /// `kept` is some of the names, in their order.
    pub(super) fn keep(&mut self, kept: Vec<String>) {
        let mut wanted = kept.iter().peekable();
        let members = self
            .members
            .iter()
            .zip(&self.names)
            .filter(|(_, name)| wanted.next_if_eq(name).is_some());
        self.members = members.map(|(&member, _)| member).collect();
        self.names = kept;
    }

    /// The members that reached the `step` that failed with something that it is known to fail on, and how
    /// it fails. An earlier stage can make what the source avoided, as by folding constants to zero.
    pub(super) fn known_to_fail(
        &self,
        step: usize,
        obstacles: &Obstacles,
    ) -> Vec<(usize, FailureKind)> {
        let given = self.artifacts().rfind(|artifact| artifact.format().is_readable());
        let Some(Ok(given)) = given.map(Artifact::open) else { return Vec::new() };
        let known = |(&member, name): (&usize, &String)| {
            Some((member, obstacles.failure_at(step, &given.program(name).ok()?)?))
        };
        self.members.iter().zip(&self.names).filter_map(known).collect()
    }
}
