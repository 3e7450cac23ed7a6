//! Takes approved reports to their tracker, each exactly once.
//!
//! No tracker has an idempotency key. So a filing is marked unsettled before it is sent, and carries a
//! marker. An unsettled one is never sent: the tracker's issues are searched for its marker, and only
//! a complete search that finds none lets it wait again.

use std::time::Duration;

use canonball_findings::reproducer;
use tokio::task::spawn_blocking;

use super::{
    Report, Tracker, approve_automatically, folder,
    tracker::{Place, Setback},
};
use crate::{
    App,
    reproducers::folder_name,
    store::{
        events,
        filings::{self, Filing, FilingState, Turn},
        findings, signatures,
    },
    triage::{self, Deed, Triage, TriageStatus, is_web_address},
    web::{Error, Result},
};

/// GitHub asks for a second between writes.
const INTERVAL: Duration = Duration::from_secs(1);
const MOST_DOUBLINGS: i32 = 6;

impl Tracker {
    /// By then a request that is in doubt has had its effect, if it has any.
    fn settling_time(&self) -> Duration {
        4 * self.timeout
    }

    fn backoff(&self, turn: &Turn) -> Duration {
        2 * self.timeout * (1 << turn.failures.min(MOST_DOUBLINGS))
    }
}

pub(crate) async fn deliver_forever(app: App, tracker: Tracker) {
    let mut is_failing = false;
    loop {
        let done = take_turn(&app, &tracker).await;
        if let Some(error) = done.as_ref().err().filter(|_| !is_failing) {
            tracing::warn!("filing to {} fails: {}", tracker.name, error.message);
        }
        is_failing = done.is_err();
        tokio::time::sleep(INTERVAL).await;
    }
}

async fn take_turn(app: &App, tracker: &Tracker) -> Result<()> {
    if tracker.automatic_per_day > 0 {
        approve_automatically(app, tracker).await?;
    }
    let Some((turn, filing)) =
        filings::claim(&app.pool, &tracker.name, tracker.settling_time()).await?
    else {
        return Ok(());
    };
    let (id, was_sent_now) = (filing.finding, filing.state == FilingState::Waiting);
    let outcome = match &tracker.place {
        Place::Folder(parent) => {
            let (parent, finding) = (parent.clone(), triage::load(&app.pool, id).await?.finding);
            let (name, files) = (
                folder_name(id, &finding),
                reproducer(&finding, &findings::evidence(&app.pool, id).await?)?,
            );
            spawn_blocking(move || match was_sent_now {
                true => folder::create(
                    &parent,
                    &name,
                    files,
                    &filing.report.title,
                    &marked_body(&filing),
                )
                .map(Some),
                false => folder::find(&parent, &name, &marker(&filing)),
            })
        }
        Place::Forge(forge) => {
            let forge = forge.clone();
            spawn_blocking(move || match was_sent_now {
                true => forge.create(&filing.report.title, &marked_body(&filing)).map(Some),
                false => forge.find(&marker(&filing), filing.attempted.unwrap_or(filing.approved)),
            })
        }
    };
    let (state, pause, note) = match outcome.await.map_err(Error::internal)? {
        Ok(Some(location)) => (FilingState::Filed, INTERVAL, Ok(Some(location))),
        Ok(None) => (FilingState::Waiting, Duration::ZERO, Ok(None)),
        Err(Setback::Refused(why)) if was_sent_now => (FilingState::Refused, INTERVAL, Err(why)),
        Err(Setback::Deferred { why, wait }) => {
            let state = if was_sent_now { FilingState::Waiting } else { FilingState::Unsettled };
            (state, wait.unwrap_or(tracker.backoff(&turn)), Err(why))
        }
        Err(Setback::Refused(why) | Setback::Unknown(why)) => {
            (FilingState::Unsettled, tracker.backoff(&turn).max(tracker.settling_time()), Err(why))
        }
    };
    record(app, tracker, &turn, id, (state, pause), note).await
}

fn marker(filing: &Filing) -> String {
    format!("<!-- canonball {} -->", filing.marker)
}

fn marked_body(filing @ Filing { report: Report { body, .. }, .. }: &Filing) -> String {
    format!("{}\n\n{body}", marker(filing))
}

/// The `note` is where the report is, if anywhere, or else what went wrong.
async fn record(
    app: &App,
    tracker: &Tracker,
    turn: &Turn,
    id: i64,
    (state, pause): (FilingState, Duration),
    note: Result<Option<String>, String>,
) -> Result<()> {
    let line = |text: &String| format!("{text:.1000}").replace(char::is_control, " ");
    let (location, problem) =
        (note.iter().flatten().map(line).next(), note.as_ref().err().map(line));
    problem.iter().for_each(|problem| {
        tracing::warn!("finding {id} has not reached {}: {problem}", tracker.name)
    });
    let mut transaction = app.pool.begin().await?;
    signatures::take_turn(&mut transaction).await?;
    let failures =
        if state == FilingState::Filed { 0 } else { turn.failures + i32::from(problem.is_some()) };
    if !filings::end_turn(&mut transaction, turn, pause, failures).await? {
        return Ok(());
    }
    filings::settle(&mut transaction, id, state, problem.as_deref(), location.as_deref()).await?;
    let stored = triage::load(&mut *transaction, id).await?;
    if let Some(location) = location {
        let upstream =
            stored.triage.upstream.clone().or(is_web_address(&location).then(|| location.clone()));
        let status =
            if stored.triage.is_undecided() { TriageStatus::Filed } else { stored.triage.status };
        events::insert(
            &mut transaction,
            id,
            None,
            &Deed::Delivery { tracker: tracker.name.clone(), location },
        )
        .await?;
        triage::record(
            &mut transaction,
            &stored,
            Triage { status, upstream, ..stored.triage.clone() },
            None,
        )
        .await?;
    } else if !stored.triage.awaits_filing() {
        // It was closed, or filed by hand, while it was on its way.
        filings::withdraw(&mut transaction, id).await?;
    }
    Ok(transaction.commit().await?)
}
