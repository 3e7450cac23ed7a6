//! Undoes events. Later changes to other fields are kept.

use itertools::Itertools;
use sqlx::{PgConnection, PgPool};

use super::{
    record::{load, store, with_report},
    refusals::Refusals,
};
use crate::{
    domain::{Error, Result, require},
    model::{Event, TriageStatus},
    store::{FilingState, StoredEvent, events, filings, findings, signatures},
};

/// A change and a comment for each of 500 findings, and room for their duplicates.
const MAX_EVENTS: usize = 2000;

/// Why the `actor` cannot undo the `entry`, or `None` if they can. The `history` has all that came after
/// it, and `report` is the state of the finding's report.
pub(crate) fn obstacle_to_undoing(
    entry: &StoredEvent,
    history: &[StoredEvent],
    report: Option<FilingState>,
    actor: &str,
) -> Option<String> {
    let obstacle = match (&entry.event.0, report) {
        _ if entry.undone => "that has been undone already",
        (Event::Change { after, .. }, _)
            if entry.actor.is_none() && after.status == TriageStatus::Filed =>
        {
            "that change follows from its report"
        }
        (Event::Change { before, after }, _) => {
            let mut standing = history.iter().filter(|later| later.id > entry.id && !later.undone);
            let later = standing.rfind(|later| later.event.overlaps(before, after))?;
            return Some(format!("{later} since, so undo the later change first"));
        }
        (Event::Comment { .. }, _) if entry.actor.as_deref() != Some(actor) => {
            "only its author can withdraw a comment"
        }
        (Event::Approval { .. }, Some(FilingState::Filed)) => {
            "the report has gone out, and can only be closed in its tracker"
        }
        (Event::Approval { .. }, Some(FilingState::Unsettled)) => {
            "the report may have reached its tracker, so look there and then withdraw it on its page"
        }
        (event, _) if event.can_be_undone() => return None,
        _ => "that event records no decision",
    };
    Some(obstacle.into())
}

async fn undo_one(db: &mut PgConnection, entry: &StoredEvent, actor: &str) -> Result<Vec<i64>> {
    let (finding, mut recorded) = (entry.finding, Vec::new());
    let later = events::after(db, finding, entry.id).await?;
    let report = filings::get(&mut *db, finding).await?.map(|filing| filing.state);
    if let Some(obstacle) = obstacle_to_undoing(entry, &later, report, actor) {
        return Err(Error::Conflict(obstacle));
    }
    match &entry.event.0 {
        Event::Change { before, after } => {
            let stored = load(&mut *db, finding).await?;
            if entry.event.overlaps(after, &stored.triage) {
                return Err(Error::Conflict("what that event set has changed since".into()));
            }
            let wanted = stored.triage.reverted(before, after);
            let earlier = with_report(db, finding, wanted.clone()).await?;
            stored.require_effect(&wanted, &earlier)?;
            recorded =
                store(db, &stored, &earlier, Some(actor)).await.map_err(Error::of_no_field)?;
        }
        Event::Approval { .. } => drop(filings::withdraw(db, finding, false).await?),
        _ => {}
    }
    events::mark_undone(db, entry.id).await?;
    let undoing = Event::Undoing { event: entry.id, what: entry.event.describe("it") };
    recorded.push(events::insert(db, finding, Some(actor), &undoing).await?);
    Ok(recorded)
}

/// Undoes all the events or none, newest first. Returns the ids of the events that record this.
pub(crate) async fn undo(pool: &PgPool, ids: &[i64], actor: &str) -> Result<Vec<i64>> {
    require((1..=MAX_EVENTS).contains(&ids.len()), "choose 1 to 2,000 events")?;
    let mut transaction = pool.begin().await?;
    signatures::lock(&mut transaction).await?;
    let entries = events::many(&mut *transaction, ids).await?;
    if let Some(id) = ids.iter().find(|&&id| entries.iter().all(|entry| entry.id != id)) {
        return Err(Error::Conflict(format!("there is no event {id}")));
    }
    let touched = entries.iter().map(|entry| entry.finding).collect_vec();
    findings::lock_with_duplicates(&mut transaction, &touched).await?;
    let (mut recorded, mut refusals) = (Vec::new(), Refusals::default());
    for entry in entries.iter().rev() {
        let outcome = undo_one(&mut transaction, entry, actor).await;
        recorded.extend(refusals.note(entry.finding, outcome)?);
    }
    refusals.require_none(entries.iter().map(|entry| (entry.id, entry.finding)))?;
    transaction.commit().await?;
    Ok(recorded)
}
