//! Keeps which probes a route failed on, which spares the search for them. That is only a hint: a tool
//! can change in ways that nothing shows, as when its shared library is rebuilt.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use canonball_ir::Program;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Batch, Obstacle, Obstacles, Pipeline, Workbench, obstacles::features};

const MOST_FILES: usize = 256;

#[derive(Serialize, Deserialize)]
struct Stored {
    /// The position of its witness among the probes.
    probe: usize,
    step: usize,
    subject: String,
    message: String,
}

pub(super) struct Cache<'a> {
    file: PathBuf,
    probes: &'a [Program],
}

impl<'a> Cache<'a> {
    pub(super) fn new(folder: &Path, pipeline: &Pipeline, probes: &'a [Program]) -> Result<Self> {
        let device = pipeline.target().map(|device| &device.description);
        let key =
            serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), &pipeline.route, device, probes))?;
        Ok(Self { file: folder.join(format!("{:032x}.json", xxh3_128(&key))), probes })
    }

    /// Sends each witness again. `None` unless all fail as they did before.
    pub(super) fn load(&self, pipeline: &Pipeline, bench: &Workbench) -> Result<Option<Obstacles>> {
        let stored =
            fs::read(&self.file).ok().and_then(|json| serde_json::from_slice::<Vec<_>>(&json).ok());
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

    /// Only the newest files stay.
    pub(super) fn store(&self, obstacles: &Obstacles) -> Result<()> {
        let folder = self.file.with_file_name("");
        fs::create_dir_all(&folder)?;
        let stored = |Obstacle { step, subject, witness, failure, .. }: &Obstacle| {
            let probe = self.probes.iter().position(|probe| probe == witness)?;
            Some(Stored {
                probe,
                step: *step,
                subject: subject.clone(),
                message: failure.message.clone(),
            })
        };
        let stored = obstacles.iter().filter_map(|obstacle| stored(obstacle)).collect_vec();
        // Another process may be reading it.
        let draft = tempfile::NamedTempFile::new_in(&folder)?;
        fs::write(&draft, serde_json::to_vec(&stored)?)?;
        draft.persist(&self.file)?;
        let files = fs::read_dir(&folder)?
            .flatten()
            .sorted_by_cached_key(|file| file.metadata().and_then(|about| about.modified()).ok());
        Ok(files.rev().skip(MOST_FILES).try_for_each(|file| fs::remove_file(file.path()))?)
    }
}
