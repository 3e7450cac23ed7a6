//! Files each finding's reproducer into a folder, once.

use std::{
    fs::{self, OpenOptions},
    io::Write,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use canonball_findings::{Evidence, Finding, reproducer};

use crate::{App, store::findings};

/// Catches findings that another server stored, and retries after a full disk.
const RECHECK: Duration = Duration::from_secs(30);

pub(crate) async fn file_forever(app: App) {
    let Some(parent) = &app.options.reproducers else { return };
    loop {
        if let Err(error) = file_pending(&app, parent).await {
            tracing::warn!("cannot file a reproducer: {error:#}");
        }
        let _ = tokio::time::timeout(RECHECK, app.new_finding.notified()).await;
    }
}

async fn file_pending(app: &App, parent: &Path) -> Result<()> {
    loop {
        let mut transaction = app.pool.begin().await?;
        let Some((id, finding, evidence)) = findings::lock_unfiled(&mut transaction).await? else {
            return Ok(());
        };
        let parent = parent.to_owned();
        let write = move || write_reproducer(&parent, id as usize, &finding, &evidence);
        let folder = tokio::task::spawn_blocking(write).await??;
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        findings::mark_filed(&mut transaction, id, &name).await?;
        transaction.commit().await?;
    }
}

/// Makes the folder `parent/0007-miscompile`, whole or not at all, and returns it. A folder that is
/// in the way is never touched: if it holds this reproducer the work is done, else the name varies.
pub fn write_reproducer(
    parent: &Path,
    number: usize,
    finding: &Finding,
    evidence: &Evidence,
) -> Result<PathBuf> {
    let files = reproducer(finding, evidence)?;
    let name = format!("{number:04}-{}", finding.verdict);
    let (mut folder, mut copy) = (parent.join(&name), 1);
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
        for file in &files {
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
