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

/// The `triage`, brought into step with the finding's report.
pub(super) async fn with_report(db: &mut PgConnection, id: i64, triage: Triage) -> Result<Triage> {
    Ok(triage.with_report(filings::location(db, id).await?))
}

impl StoredFinding {
    /// Fails if a change is `wanted`, and nothing is left of it `after` the report has had its say.
    pub(super) fn require_effect(&self, wanted: &Triage, after: &Triage) -> Result<()> {
        if *wanted == self.triage || *after != self.triage {
            return Ok(());
        }
        Err(Error::Conflict("its status and its link follow from its report".into()))
    }
}

/// Returns the ids of the events, of which there are none if nothing changed. The caller holds the
/// signature lock.
pub(crate) async fn record(
    db: &mut PgConnection,
    stored: &StoredFinding,
    after: Triage,
    actor: Option<&str>,
) -> Result<Vec<i64>> {
    let after = with_report(db, stored.id, after).await?;
    if after == stored.triage {
        return Ok(Vec::new());
    }
    let mut recorded = store(db, stored, &after, actor).await?;
    let event = Event::Change { before: stored.triage.clone().into(), after: after.into() };
    recorded.push(events::insert(db, stored.id, actor, &event).await?);
    Ok(recorded)
}

/// Stores it without an event of its own. Returns the ids of the events of its duplicates.
pub(super) async fn store(
    db: &mut PgConnection,
    stored: &StoredFinding,
    after: &Triage,
    actor: Option<&str>,
) -> Result<Vec<i64>> {
    let (id, mut recorded) = (stored.id, Vec::new());
    // Duplicates form no chain and no cycle: an original is no duplicate, and hands on its own when it becomes one.
    if let Some(original) =
        after.duplicate_of.filter(|_| after.duplicate_of != stored.triage.duplicate_of)
    {
        check_original(db, id, original).await.map_err(|error| error.in_field("duplicate_of"))?;
        for duplicate in findings::duplicates_of(db, id).await? {
            let moved = Triage { duplicate_of: Some(original), ..duplicate.triage.clone() };
            recorded.extend(Box::pin(record(db, &duplicate, moved, actor)).await?);
        }
    }
    if !after.awaits_filing() {
        filings::withdraw(db, id, false).await?;
    }
    findings::set_triage(db, id, after).await?;
    signatures::revise(db, id).await?;
    Ok(recorded)
}

async fn check_original(db: &mut PgConnection, id: i64, original: i64) -> Result<()> {
    require(original != id, &format!("finding {id} cannot be a duplicate of itself"))?;
    match load(db, original).await?.triage.duplicate_of {
        Some(further) => {
            Err(Error::Conflict(format!("finding {original} is itself a duplicate of {further}")))
        }
        None => Ok(()),
    }
}
