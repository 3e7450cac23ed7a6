//! Keeps what a survey found, under a hash of all that it depends on: the contents of the route's
//! tools and of the files that their flags name, the device, and the probes themselves.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use canonball_findings::Note;
use canonball_ir::Program;
use foldhash::HashMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{Refusal, Support, features};
use crate::{Pipeline, toolchain::content_hash};

const MOST_FILES: usize = 256;

#[derive(Serialize, Deserialize)]
struct Stored {
    /// Each with its step, and its features in words.
    refusals: Vec<(usize, Vec<String>)>,
    notes: Vec<Note>,
}

pub(super) struct Cache {
    file: PathBuf,
}

impl Cache {
    /// `None` if a tool cannot be read, and so cannot be told from another.
    pub(super) fn new(folder: &Path, pipeline: &Pipeline, probes: &[Program]) -> Option<Self> {
        let commands = pipeline.stages.iter().flat_map(|stage| stage.commands()).collect_vec();
        let named = commands.iter().flat_map(|command| &command.invocation.flags).map(Path::new);
        let files = commands
            .iter()
            .map(|command| command.path.as_path())
            .chain(named.filter(|path| path.is_absolute() && path.is_file()));
        let contents: Vec<u128> = files.map(content_hash).try_collect().ok()?;
        let invocations = commands.iter().map(|command| &command.invocation).collect_vec();
        let device = pipeline.executor.device().map(|device| &device.description);
        let key =
            (env!("CARGO_PKG_VERSION"), &pipeline.route, contents, invocations, device, probes);
        Some(Self {
            file: folder.join(format!("{:032x}.json", xxh3_128(&serde_json::to_vec(&key).ok()?))),
        })
    }

    pub(super) fn load(&self, probes: &[Program]) -> Option<(Support, Vec<Note>)> {
        let Stored { refusals, notes } =
            serde_json::from_slice(&fs::read(&self.file).ok()?).ok()?;
        let known: HashMap<_, _> = probes
            .iter()
            .flat_map(features::of)
            .map(|feature| (feature.to_string(), feature))
            .collect();
        let refusal = |(step, words): (usize, Vec<String>)| {
            Some(Refusal {
                step,
                features: words
                    .iter()
                    .map(|word| known.get(word).copied())
                    .collect::<Option<_>>()?,
            })
        };
        Some((
            Support { refusals: refusals.into_iter().map(refusal).collect::<Option<_>>()? },
            notes,
        ))
    }

    /// Only the newest files stay.
    pub(super) fn store(&self, support: &Support, notes: &[Note]) -> Result<()> {
        let folder = self.file.with_file_name("");
        fs::create_dir_all(&folder)?;
        let in_words = |refusal: &Refusal| {
            (refusal.step, refusal.features.iter().map(ToString::to_string).collect())
        };
        let stored = Stored {
            refusals: support.refusals.iter().map(in_words).collect(),
            notes: notes.to_vec(),
        };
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
