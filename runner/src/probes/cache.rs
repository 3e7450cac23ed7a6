//! Keeps which probes a route failed on, which spares the search for them. That is only a hint: a tool
//! can change in ways that nothing shows, as when its shared library is rebuilt.

use std::path::Path;

use anyhow::Result;
use canonball_ir::Program;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    Batch, Obstacle, Obstacles, Pipeline, Workbench, cache::CacheEntry, obstacles::features,
};

#[derive(Serialize, Deserialize)]
struct Stored {
    /// The position of its witness among the probes.
    probe: usize,
    step: usize,
    subject: String,
    message: String,
}

pub(super) struct Cache<'a> {
    entry: CacheEntry,
    probes: &'a [Program],
}

impl<'a> Cache<'a> {
    pub(super) fn new(folder: &Path, pipeline: &Pipeline, probes: &'a [Program]) -> Result<Self> {
        let device = pipeline.target().map(|device| &device.description);
        Ok(Self { entry: CacheEntry::new(folder, (&pipeline.route, device, probes))?, probes })
    }

    /// Sends each witness again. `None` unless all fail as they did before.
    pub(super) fn load(&self, pipeline: &Pipeline, bench: &Workbench) -> Result<Option<Obstacles>> {
        let stored = self.entry.load::<Vec<_>>();
        let (Some(stored), mut obstacles) = (stored, Obstacles::default()) else { return Ok(None) };
        for Stored { probe, step, subject, message } in stored {
            let Some(witness) = self.probes.get(probe) else { return Ok(None) };
            let again = bench.failure_of(&Batch::written(pipeline, [witness]), &[0], step)?;
            let Some((_, failure)) =
                again.filter(|(at, now)| *at == step && now.message == message)
            else {
                return Ok(None);
            };
            let feature = features::of(witness).into_iter().find(|one| one.to_string() == subject);
            obstacles.avoid(
                Obstacle::of(step, witness.clone(), failure).narrowed(feature).into(),
                pipeline,
            );
        }
        Ok(Some(obstacles))
    }

    pub(super) fn store(&self, obstacles: &Obstacles) -> Result<()> {
        let stored = |Obstacle { step, subject, witness, failure, .. }: &Obstacle| {
            let probe = self.probes.iter().position(|probe| probe == witness)?;
            Some(Stored {
                probe,
                step: *step,
                subject: subject.clone(),
                message: failure.message.clone(),
            })
        };
        self.entry.store(obstacles.iter().filter_map(|obstacle| stored(obstacle)).collect_vec())
    }
}
