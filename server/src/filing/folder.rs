//! A folder as a tracker. A report is a reproducer's folder with an `issue.md` in it.

use std::{fs, io, path::Path};

use canonball_findings::ReproducerFile;

use super::tracker::Setback;
use crate::reproducers::write_folder;

const ISSUE: &str = "issue.md";

pub(super) fn create(
    parent: &Path,
    name: &str,
    mut files: Vec<ReproducerFile>,
    title: &str,
    body: &str,
) -> Result<String, Setback> {
    files.push(ReproducerFile {
        name: ISSUE.into(),
        contents: format!("# {title}\n\n{body}").into(),
        executable: false,
    });
    let written = write_folder(parent, name, &files);
    written
        .map(|folder| folder.display().to_string())
        .map_err(|error| Setback::Unknown(format!("{error:#}")))
}

pub(super) fn find(parent: &Path, name: &str, marker: &str) -> Result<Option<String>, Setback> {
    let search = || {
        fs::create_dir_all(parent)?;
        for entry in fs::read_dir(parent)? {
            let entry = entry?;
            let has_marker = || {
                fs::read_to_string(entry.path().join(ISSUE)).is_ok_and(|text| text.contains(marker))
            };
            if entry.file_name().to_string_lossy().starts_with(name) && has_marker() {
                return Ok(Some(entry.path().display().to_string()));
            }
        }
        io::Result::Ok(None)
    };
    search().map_err(|error| Setback::Unknown(format!("cannot read {parent:?}: {error}")))
}
