//! One route's corpus, as the threads share it and as it is stored.

use std::{
    collections::VecDeque,
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use canonball_formats::llvm::{read_program, write_program};
use canonball_fuzzer::{MAX_CORPUS, Observation};
use canonball_ir::Program;
use canonball_route::Route;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

const FORMAT_VERSION: u32 = 1;
/// Writing the file costs as much as a batch, so it waits for this many new entries, or for the end.
const ENTRIES_PER_WRITE: usize = 1024;

/// Features are not kept: they are of one build, and running the programs again gives them.
#[derive(Serialize, Deserialize)]
struct Stored {
    format_version: u32,
    route: String,
    /// In LLVM's syntax, the oldest first.
    programs: Vec<String>,
}

#[derive(Default)]
pub(super) struct Corpus {
    /// Without versions, so that a corpus outlives an upgrade.
    route: String,
    file: Option<PathBuf>,
    /// What the file held at the start.
    stored: Vec<Arc<Program>>,
    /// The newest, each with the thread that found it.
    entries: VecDeque<(usize, Observation)>,
    added: usize,
    written: usize,
}

impl Corpus {
    pub(super) fn open(route: &Route, folder: Option<&Path>) -> Result<Self> {
        let route = route.without_versions();
        let file = folder.map(|folder| {
            let tools = route.steps().map(|step| &step.tool).join("-");
            folder.join(format!("{tools:.100}-{:016x}.json", xxh3_64(route.to_string().as_bytes())))
        });
        let stored = match &file {
            Some(file) if file.exists() => read(file).with_context(|| {
                format!("cannot use the corpus {file:?}; mend it or move it away")
            })?,
            _ => Vec::new(),
        };
        Ok(Self { route: route.to_string(), file, stored, ..Self::default() })
    }

    pub(super) fn stored(&self) -> &[Arc<Program>] {
        &self.stored
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    /// What other threads have added since `cursor`, which moves past it.
    pub(super) fn news(&self, thread: usize, cursor: &mut usize) -> Vec<Observation> {
        let unseen = self.added - std::mem::replace(cursor, self.added);
        let recent = self.entries.iter().skip(self.entries.len().saturating_sub(unseen));
        recent.filter(|(finder, _)| *finder != thread).map(|(_, entry)| entry.clone()).collect()
    }

    pub(super) fn add(&mut self, thread: usize, admitted: Vec<Observation>) -> Result<()> {
        self.added += admitted.len();
        self.entries.extend(admitted.into_iter().map(|entry| (thread, entry)));
        self.entries.drain(..self.entries.len().saturating_sub(MAX_CORPUS));
        if self.added - self.written >= ENTRIES_PER_WRITE { self.write() } else { Ok(()) }
    }

    /// Replaces the file in one step, so that a kill leaves the old one whole.
    pub(super) fn write(&mut self) -> Result<()> {
        let Some(file) = self.file.as_ref().filter(|_| self.added > self.written) else {
            return Ok(());
        };
        let all = self.stored.iter().chain(self.entries.iter().map(|(_, entry)| &entry.program));
        let mut programs =
            all.rev().unique().take(MAX_CORPUS).map(|program| write_program(program)).collect_vec();
        programs.reverse();
        let json = serde_json::to_vec_pretty(&Stored {
            format_version: FORMAT_VERSION,
            route: self.route.clone(),
            programs,
        })?;
        let replace = || {
            let mut draft = NamedTempFile::new_in(file.with_file_name(""))?;
            draft.write_all(&json)?;
            draft.as_file().sync_all()?;
            anyhow::Ok(draft.persist(file)?)
        };
        replace().with_context(|| format!("cannot write the corpus {file:?}"))?;
        self.written = self.added;
        Ok(())
    }
}

fn read(file: &Path) -> Result<Vec<Arc<Program>>> {
    let Stored { format_version, programs, .. } = serde_json::from_slice(&fs::read(file)?)?;
    ensure!(
        format_version == FORMAT_VERSION,
        "it has format version {format_version}, and this release reads {FORMAT_VERSION}"
    );
    programs.iter().map(|text| Ok(read_program(text)?.into())).collect()
}
