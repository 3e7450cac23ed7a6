//! A folder as a tracker. A report is a reproducer's folder with an `issue.md` in it.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use canonball_report::ReproducerFile;
use itertools::Itertools;

use super::{
    error::TrackerError,
    marker::{self, FiledReport},
    reproducers::write_folder,
};

const ISSUE: &str = "issue.md";

pub(super) fn create(
    parent: &Path,
    name: &str,
    mut files: Vec<ReproducerFile>,
    title: &str,
    body: &str,
) -> Result<String, TrackerError> {
    let contents = format!("# {title}\n\n{body}").into();
    files.push(ReproducerFile { name: ISSUE.into(), contents, executable: false });
    let folder = write_folder(parent, name, &files);
    // The folder is written whole or not at all.
    let unwritten = |error| TrackerError::Deferred { why: format!("{error:#}"), wait: None };
    Ok(folder.map_err(unwritten)?.display().to_string())
}

pub(super) fn reports(parent: &Path) -> Result<Vec<FiledReport>, TrackerError> {
    let marked = |folder: PathBuf| {
        let marker = marker::find(&fs::read_to_string(folder.join(ISSUE)).ok()?)?;
        Some((marker, folder.display().to_string()))
    };
    let list = || {
        fs::create_dir_all(parent)?;
        let finished = fs::read_dir(parent)?
            .filter_ok(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        finished.filter_map_ok(|entry| marked(entry.path())).collect::<io::Result<_>>()
    };
    list().map_err(|error| TrackerError::Unknown(format!("cannot read {parent:?}: {error}")))
}
