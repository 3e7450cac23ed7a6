//! Takes back what an event did, and leaves what has been done to other fields since.

use itertools::Itertools;
use sqlx::PgPool;

use super::{Deed, MOST_AT_ONCE, Triage, load, store};
use crate::{
    store::{
        events::{self, Event},
        filings, signatures,
    },
    web::{Error, Result},
};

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

/// All or none, and the newest first. Gives the events that record it.
pub(crate) async fn undo(pool: &PgPool, ids: &[i64], actor: &str) -> Result<Vec<i64>> {
    Error::unless((1..=2 * MOST_AT_ONCE).contains(&ids.len()), "choose from 1 to 1000 events")?;
    let (mut transaction, mut recorded) = (pool.begin().await?, Vec::new());
    signatures::take_turn(&mut transaction).await?;
    events::lock_findings_of(&mut transaction, ids).await?;
    for id in ids.iter().copied().sorted().rev().dedup() {
        let refusal = |why: &str| Error::conflict(format!("event {id} cannot be undone: {why}"));
        let event = events::mark_undone(&mut transaction, id).await?;
        let Event { finding, deed, .. } =
            event.ok_or_else(|| refusal("it has been undone, or there is none"))?;
        match &deed {
            Deed::Change { before, after } => {
                let stored = load(&mut *transaction, finding).await?;
                let earlier = reverted(&stored.triage, before, after)
                    .ok_or_else(|| refusal("undo the later change first"))?;
                store(&mut transaction, &stored, &earlier).await?;
            }
            Deed::Approval { .. } if !filings::withdraw(&mut transaction, finding).await? => {
                return Err(refusal(
                    "the report has gone out, and can only be closed in its tracker",
                ));
            }
            deed if deed.can_be_undone() => {}
            _ => return Err(refusal("it was no decision")),
        }
        recorded.push(
            events::insert(
                &mut transaction,
                finding,
                Some(actor),
                &Deed::Undoing { event: id, what: deed.to_string() },
            )
            .await?,
        );
    }
    transaction.commit().await?;
    Ok(recorded)
}
