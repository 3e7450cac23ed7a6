//! Loads a finding, and stores a change to its triage.

use sqlx::{PgConnection, PgExecutor};

use crate::{
    domain::{Error, Result, require},
    model::{Event, Triage},
    store::{StoredFinding, events, filings, findings, signatures},
};

pub(crate) async fn load(database: impl PgExecutor<'_>, id: i64) -> Result<StoredFinding> {
    findings::get(database, id)
        .await?
        .ok_or_else(|| Error::NotFound(format!("there is no finding {id}")))
}

/// Returns the id of the event, if anything changed. The caller holds the signature lock.
pub(crate) async fn record(
    db: &mut PgConnection,
    stored: &StoredFinding,
    after: Triage,
    actor: Option<&str>,
) -> Result<Option<i64>> {
    if after == stored.triage {
        return Ok(None);
    }
    store(db, stored, &after).await?;
    let event = Event::Change { before: stored.triage.clone().into(), after: after.into() };
    Ok(Some(events::insert(db, stored.id, actor, &event).await?))
}

/// Stores it without an event.
pub(super) async fn store(
    db: &mut PgConnection,
    stored: &StoredFinding,
    after: &Triage,
) -> Result<()> {
    let id = stored.id;
    // An original cannot itself be a duplicate, so duplicates never form a cycle.
    if let Some(original) =
        after.duplicate_of.filter(|_| after.duplicate_of != stored.triage.duplicate_of)
    {
        require(original != id, "a finding cannot be a duplicate of itself")?;
        if let Some(further) = load(&mut *db, original).await?.triage.duplicate_of {
            return Err(Error::Conflict(format!(
                "finding {original} is itself a duplicate of {further}"
            )));
        }
    }
    if !after.awaits_filing() {
        filings::withdraw(db, id).await?;
    }
    findings::set_triage(db, id, after).await?;
    Ok(signatures::revise(db, id).await?)
}
