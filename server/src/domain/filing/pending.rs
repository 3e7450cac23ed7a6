//! Reports that are on their way: what each waits for, and how to take one back.

use crate::{
    app::App,
    domain::{Error, Result, triage},
    model::Event,
    store::{Filing, events, filings, signatures},
};

/// The `filing`, with what only this server knows of its wait.
pub(crate) fn explained(app: &App, mut filing: Filing) -> Filing {
    let name = &filing.report.tracker;
    if filing.is_pending() && app.options.trackers.iter().all(|tracker| tracker.name != *name) {
        filing.held_up_by = Some(format!("the server no longer has a tracker called {name}"));
        filing.next_attempt = None;
    }
    filing
}

/// Unlike an undo, it also gives up on a report whose fate the server cannot learn. Returns the id of the event.
pub(crate) async fn withdraw(app: &App, id: i64, actor: &str) -> Result<i64> {
    let mut transaction = app.pool.begin().await?;
    signatures::lock(&mut transaction).await?;
    triage::load(&mut *transaction, id).await?;
    let Some(tracker) = filings::withdraw(&mut transaction, id, true).await? else {
        let why = "it has no report that waits; one that is being sent or is filed stays";
        return Err(Error::Conflict(why.into()));
    };
    let event =
        events::insert(&mut transaction, id, Some(actor), &Event::Withdrawal { tracker }).await?;
    transaction.commit().await?;
    Ok(event)
}
