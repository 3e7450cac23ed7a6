//! The file that keeps one route's corpus between campaigns.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use canonball_formats::llvm::{read_program, write_program};
use canonball_ir::Program;
use canonball_route::Route;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

const FORMAT_VERSION: u32 = 1;
/// Past this the oldest go.
const MOST_PROGRAMS: usize = 8192;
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

pub(super) struct CorpusFile {
    /// Without versions, so that a corpus outlives an upgrade.
    route: String,
    path: PathBuf,
    /// What it holds, the oldest first.
    pub(super) programs: Vec<Arc<Program>>,
    /// How many have joined the corpus since it was written.
    pub(super) unwritten: usize,
}

impl CorpusFile {
    pub(super) fn open(route: &Route, folder: &Path) -> Result<Self> {
        let route = route.without_versions();
        let tools = route.steps().map(|step| &step.tool).join("-");
        let path = folder
            .join(format!("{tools:.100}-{:016x}.json", xxh3_64(route.to_string().as_bytes())));
        let programs = if path.exists() { read(&path) } else { Ok(Vec::new()) };
        let programs = programs
            .with_context(|| format!("cannot use the corpus {path:?}; mend it or move it away"))?;
        Ok(Self { route: route.to_string(), path, programs, unwritten: 0 })
    }

    pub(super) const fn is_due(&self) -> bool {
        self.unwritten >= ENTRIES_PER_WRITE
    }

    /// Adds a fuzzer's `corpus`, and replaces the file in one step, so that a kill leaves the old one whole.
    pub(super) fn write(&mut self, corpus: Vec<Arc<Program>>) -> Result<()> {
        let all = self.programs.drain(..).chain(corpus);
        self.programs = all.rev().unique().take(MOST_PROGRAMS).collect();
        self.programs.reverse();
        let json = serde_json::to_vec_pretty(&Stored {
            format_version: FORMAT_VERSION,
            route: self.route.clone(),
            programs: self.programs.iter().map(|program| write_program(program)).collect(),
        })?;
        let file = &self.path;
        let replace = || {
            let mut draft = NamedTempFile::new_in(file.with_file_name(""))?;
            draft.write_all(&json)?;
            draft.as_file().sync_all()?;
            anyhow::Ok(draft.persist(file)?)
        };
        replace().with_context(|| format!("cannot write the corpus {file:?}"))?;
        self.unwritten = 0;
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
