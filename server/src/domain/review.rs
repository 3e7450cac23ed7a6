//! Judges stored findings again by this release's rules, which may be more exact than the earlier ones.

use std::time::Duration;

use canonball_findings::{Evidence, Rejection};
use canonball_report::{Finding, reproducer};
use sqlx::{PgConnection, PgPool};
use tokio::task::block_in_place;

use super::{Error, Result, grouping::reassign_signature, triage};
use crate::{
    model::{Event, Triage, TriageStatus},
    store::{events, findings, signatures},
};

const RETRY_PAUSE: Duration = Duration::from_secs(2);

/// What the stored evidence proves, or else why it proves nothing.
async fn judge(db: &mut PgConnection, id: i64) -> Result<Result<(Finding, Evidence), String>> {
    let evidence = match findings::evidence(db, id).await {
        Err(sqlx::Error::ColumnDecode { source, .. }) => {
            return Ok(Err(format!("its evidence cannot be read: {source}")));
        }
        evidence => evidence?,
    };
    let prove = || {
        let finding = Finding::derive(&evidence)?;
        reproducer(&finding, &evidence).map(|_| finding)
    };
    match block_in_place(prove) {
        // A newer server made it, and may be right.
        Err(unknown @ Rejection::UnknownVersion { .. }) => Err(unknown.into()),
        proved => Ok(proved.map(|finding| (finding, evidence)).map_err(|why| why.to_string())),
    }
}

/// Updates or closes a finding by the current rules, and returns it if it is still valid. The caller
/// holds the signature lock.
pub(crate) async fn review(db: &mut PgConnection, id: i64) -> Result<Option<(Finding, Evidence)>> {
    let stored = triage::load(&mut *db, id).await?;
    match judge(db, id).await? {
        Ok((finding, evidence)) => {
            if finding != stored.finding {
                findings::replace(db, id, &finding, &evidence).await?;
            }
            if finding.signature != stored.finding.signature {
                reassign_signature(db, id, &finding).await?;
            }
            Ok(Some((finding, evidence)))
        }
        Err(why) if TriageStatus::OPEN.contains(&stored.triage.status) => {
            tracing::warn!("finding {id} is closed as invalid: {why}");
            let text =
                format!("Canonball {} rejects this finding: {why}.", env!("CARGO_PKG_VERSION"));
            events::insert(db, id, None, &Event::Comment { text }).await?;
            let closed = Triage { status: TriageStatus::Invalid, ..stored.triage.clone() };
            triage::record(db, &stored, closed, None).await?;
            // A real bug may have its signature, or have been marked as its duplicate.
            signatures::release(db, id).await?;
            for duplicate in findings::duplicates_of(db, id).await? {
                let triage = duplicate.triage.clone();
                let reopened = Triage { status: TriageStatus::New, duplicate_of: None, ..triage };
                triage::record(db, &duplicate, reopened, None).await?;
                Box::pin(review(db, duplicate.id)).await?;
            }
            Ok(None)
        }
        Err(_) => Ok(None),
    }
}

/// Gives the findings of an older scheme this release's signatures. Each keeps its id, its triage
/// and its history.
pub(crate) async fn regroup(pool: &PgPool) -> Result<()> {
    loop {
        let mut transaction = pool.begin().await?;
        signatures::lock(&mut transaction).await?;
        let Some(id) = findings::take_outdated(&mut transaction).await? else { return Ok(()) };
        if let Some((finding, _)) = review(&mut transaction, id).await? {
            reassign_signature(&mut transaction, id, &finding).await?;
        }
        transaction.commit().await?;
    }
}

/// Reviews every finding once, and skips those that fail.
pub(crate) async fn review_all(pool: PgPool) {
    let mut after = 0;
    loop {
        let Ok(next) = findings::next_id(&pool, after).await else {
            tokio::time::sleep(RETRY_PAUSE).await;
            continue;
        };
        let Some(id) = next else { return };
        match review_if_changed(&pool, id).await {
            Err(Error::Unavailable(_)) => {
                tokio::time::sleep(RETRY_PAUSE).await;
                continue;
            }
            Err(error) => tracing::warn!("finding {id} stays as it was: {error}"),
            Ok(()) => {}
        }
        after = id;
    }
}

/// Nearly all findings are unchanged, and those do not need the signature lock.
async fn review_if_changed(pool: &PgPool, id: i64) -> Result<()> {
    let mut transaction = pool.begin().await?;
    let stored = triage::load(&mut *transaction, id).await?;
    if !judge(&mut transaction, id).await?.is_ok_and(|(finding, _)| finding == stored.finding) {
        signatures::lock(&mut transaction).await?;
        review(&mut transaction, id).await?;
    }
    Ok(transaction.commit().await?)
}
