//! Writes a reproducer as a folder or as a tar file.

use std::{
    fs::{self, OpenOptions},
    io::Write,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use canonball_findings::Evidence;
use canonball_report::{Finding, ReproducerFile, reproducer};

pub fn folder_name(number: impl std::fmt::Display, finding: &Finding) -> String {
    format!("{number:04}-{}", finding.verdict)
}

/// Makes the folder `parent/0007-miscompile`, and returns it.
pub fn write_reproducer(
    parent: &Path,
    number: usize,
    finding: &Finding,
    evidence: &Evidence,
) -> Result<PathBuf> {
    write_folder(parent, &folder_name(number, finding), &reproducer(finding, evidence)?)
}

/// Writes all the files or none. An existing folder is never changed: it is returned if it already
/// holds these files, and otherwise the new folder gets a numbered name.
pub fn write_folder(parent: &Path, name: &str, files: &[ReproducerFile]) -> Result<PathBuf> {
    let (mut folder, mut copy) = (parent.join(name), 1);
    while folder.exists() {
        if files
            .iter()
            .all(|file| fs::read(folder.join(&file.name)).is_ok_and(|old| old == file.contents))
        {
            return Ok(folder);
        }
        copy += 1;
        folder = parent.join(format!("{name}-{copy}"));
    }

    let write = || {
        fs::create_dir_all(parent)?;
        let unfinished = tempfile::Builder::new().prefix(".unfinished-").tempdir_in(parent)?;
        for file in files {
            let mode = if file.executable { 0o777 } else { 0o666 };
            let path = unfinished.path().join(&file.name);
            OpenOptions::new()
                .write(true)
                .create_new(true)
                .mode(mode)
                .open(path)?
                .write_all(&file.contents)?;
        }
        fs::rename(unfinished.path(), &folder)
    };
    write().with_context(|| format!("cannot write {folder:?}"))?;
    Ok(folder)
}

/// A tar file that holds the folder `name`.
pub(crate) fn archive(
    name: &str,
    files: &[ReproducerFile],
    written: i64,
) -> std::io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for file in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(file.contents.len() as u64);
        header.set_mode(if file.executable { 0o755 } else { 0o644 });
        header.set_mtime(written as u64);
        archive.append_data(&mut header, format!("{name}/{}", file.name), &file.contents[..])?;
    }
    archive.into_inner()
}
