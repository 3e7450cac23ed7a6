//! Undoes events. Later changes to other fields are kept.

use itertools::Itertools;
use sqlx::PgPool;

use super::record::{load, store};
use crate::{
    domain::{Error, Result, require},
    model::{Event, Triage},
    store::{events, filings, signatures},
};

const MAX_EVENTS: usize = 1000;

/// `None` if a field that the change set has been set again.
fn reverted(now: &Triage, before: &Triage, after: &Triage) -> Option<Triage> {
    fn field<T: PartialEq>([now, before, after]: [T; 3]) -> Option<T> {
        if before == after { Some(now) } else { (now == after).then_some(before) }
    }
    let all = [now, before, after];
    let (status, duplicate_of, fixed_in) = field(all.map(Triage::decision))?;
    Some(Triage {
        status,
        duplicate_of,
        fixed_in,
        assignee: field(all.map(|triage| triage.assignee.clone()))?,
        upstream: field(all.map(|triage| triage.upstream.clone()))?,
        muted: field(all.map(|triage| triage.muted.clone()))?,
    })
}

/// Undoes all the events or none, newest first. Returns the ids of the events that record this.
pub(crate) async fn undo(pool: &PgPool, ids: &[i64], actor: &str) -> Result<Vec<i64>> {
    require((1..=MAX_EVENTS).contains(&ids.len()), "choose from 1 to 1000 events")?;
    let (mut transaction, mut recorded) = (pool.begin().await?, Vec::new());
    signatures::lock(&mut transaction).await?;
    events::lock_findings_of(&mut transaction, ids).await?;
    for id in ids.iter().copied().sorted().rev().dedup() {
        let refusal = |why: &str| Error::Conflict(format!("event {id} cannot be undone: {why}"));
        let event = events::mark_undone(&mut transaction, id).await?;
        let (event, finding) =
            event.ok_or_else(|| refusal("it has been undone already, or does not exist"))?;
        match &event {
            Event::Change { before, after } => {
                let stored = load(&mut *transaction, finding).await?;
                let earlier = reverted(&stored.triage, before, after)
                    .ok_or_else(|| refusal("undo the later change first"))?;
                store(&mut transaction, &stored, &earlier).await?;
            }
            Event::Approval { .. } if !filings::withdraw(&mut transaction, finding).await? => {
                return Err(refusal(
                    "the report has gone out, and can only be closed in its tracker",
                ));
            }
            event if event.can_be_undone() => {}
            _ => return Err(refusal("it records no decision")),
        }
        let undoing = Event::Undoing { event: id, what: event.to_string() };
        recorded.push(events::insert(&mut transaction, finding, Some(actor), &undoing).await?);
    }
    transaction.commit().await?;
    Ok(recorded)
}
