//! Writes each finding's reproducer into a folder, once.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use canonball_report::Finding;
use sqlx::PgConnection;

use crate::{app::App, delivery::write_reproducer, store::findings};

/// Catches findings that another server stored, and retries after a full disk.
const RECHECK: Duration = Duration::from_secs(30);

pub(crate) async fn write_forever(app: App) {
    let Some(parent) = &app.options.reproducers else { return };
    loop {
        if let Err(error) = write_pending(&app, parent).await {
            tracing::warn!("cannot file a reproducer: {error:#}");
        }
        let _ = tokio::time::timeout(RECHECK, app.new_finding.notified()).await;
    }
}

/// A reproducer that cannot be written does not hold up the others. Returns the first error.
async fn write_pending(app: &App, parent: &Path) -> Result<()> {
    let (mut after, mut outcome) = (0, Ok(()));
    loop {
        let mut transaction = app.pool.begin().await?;
        let Some(id) = findings::lock_unfiled(&mut transaction, after).await? else {
            return outcome;
        };
        let written = write_one(&mut transaction, id, parent.to_owned()).await;
        (after, outcome) = (id, outcome.and(written.with_context(|| format!("finding {id}"))));
        transaction.commit().await?;
    }
}

async fn write_one(db: &mut PgConnection, id: i64, parent: PathBuf) -> Result<()> {
    let evidence = findings::evidence(&mut *db, id).await?;
    let write =
        move || write_reproducer(&parent, id as usize, &Finding::derive(&evidence)?, &evidence);
    let folder = tokio::task::spawn_blocking(write).await??;
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    Ok(findings::mark_filed(db, id, &name).await?)
}
