//! Delivers approved reports to their tracker, each exactly once.
//!
//! No tracker has an idempotency key, and a database that was restored from a backup has forgotten
//! what it filed. So a report carries a marker, and is sent only after the tracker's issues have been
//! read and none has that marker. While it is being sent it is unsettled, and cannot be undone.

use std::time::Duration;

use canonball_report::reproducer;
use chrono::TimeDelta;
use sqlx::PgConnection;
use tokio::task::spawn_blocking;

use super::approval::approve_automatically;
use crate::{
    app::App,
    delivery::{Tracker, TrackerError, folder_name, marker},
    domain::{Result, review::review, triage},
    model::{Event, Report, one_line},
    store::{Filing, FilingState, TrackerLease, events, filings, signatures, trackers},
};

/// GitHub asks for a second between writes.
const INTERVAL: Duration = Duration::from_secs(1);
const MAX_DOUBLINGS: i32 = 6;
/// How far back issues are read at most. A busy project has too many to read them all.
const LONGEST_LOOK_BACK: TimeDelta = TimeDelta::days(30);

/// After this time, a request whose outcome is unknown has had any effect that it will have.
fn settling_time(tracker: &Tracker) -> Duration {
    4 * tracker.timeout
}

fn backoff(tracker: &Tracker, lease: &TrackerLease) -> Duration {
    2 * tracker.timeout * (1 << lease.failures.min(MAX_DOUBLINGS))
}

pub(crate) async fn deliver_forever(app: App, tracker: Tracker) {
    let mut is_failing = false;
    loop {
        let done = try_delivery(&app, &tracker).await;
        if let Some(error) = done.as_ref().err().filter(|_| !is_failing) {
            tracing::warn!("filing to {} fails: {error}", tracker.name);
        }
        is_failing = done.is_err();
        tokio::time::sleep(INTERVAL).await;
    }
}

async fn try_delivery(app: &App, tracker: &Tracker) -> Result<()> {
    let approved = match tracker.automatic_per_day {
        0 => Ok(()),
        _ => approve_automatically(app, tracker).await,
    };
    if let Some(lease) = trackers::claim(&app.pool, &tracker.name, settling_time(tracker)).await? {
        IssueReporter { app, tracker, lease }.deliver_next().await?;
    }
    approved
}

struct IssueReporter<'a> {
    app: &'a App,
    tracker: &'a Tracker,
    lease: TrackerLease,
}

/// The state of a filing after an attempt, and how long to wait before the next attempt.
struct FilingOutcome {
    state: FilingState,
    pause: Duration,
    problem: Option<String>,
    location: Option<String>,
}

impl FilingOutcome {
    const NOT_FILED: Self =
        Self { state: FilingState::Waiting, pause: Duration::ZERO, problem: None, location: None };

    fn filed(location: &str) -> Self {
        Self {
            state: FilingState::Filed,
            pause: INTERVAL,
            problem: None,
            location: Some(one_line(location)),
        }
    }

    fn failed(state: FilingState, pause: Duration, why: &str) -> Self {
        Self { state, pause, problem: Some(one_line(why)), location: None }
    }
}

impl IssueReporter<'_> {
    async fn deliver_next(&self) -> Result<()> {
        let Self { app, tracker, lease } = self;
        let filing = filings::next(&app.pool, &tracker.name).await?;
        let outcome = match (self.read_tracker(filing.as_ref()).await?, &filing) {
            (Err(error), _) => {
                let (why, wait) = match error {
                    TrackerError::Deferred { why, wait } => (why, wait),
                    TrackerError::Refused(why) | TrackerError::Unknown(why) => (why, None),
                };
                let state = filing.as_ref().map_or(FilingState::Waiting, |filing| filing.state);
                FilingOutcome::failed(state, wait.unwrap_or(backoff(tracker, lease)), &why)
            }
            (Ok(()), None) => FilingOutcome::NOT_FILED,
            (Ok(()), Some(filing)) => {
                match trackers::location(&app.pool, &tracker.name, filing.marker).await? {
                    Some(location) => FilingOutcome::filed(&location),
                    None if filing.state == FilingState::Unsettled => FilingOutcome::NOT_FILED,
                    None => self.send(filing.finding).await?,
                }
            }
        };
        self.record(filing.as_ref(), outcome).await
    }

    /// Records the reports that have reached the tracker since it was last read.
    async fn read_tracker(&self, filing: Option<&Filing>) -> Result<Result<(), TrackerError>> {
        let Self { app, tracker, lease } = self;
        let unread = lease.read_until.unwrap_or_default().max(lease.started - LONGEST_LOOK_BACK);
        let in_doubt = filing.filter(|filing| filing.state == FilingState::Unsettled);
        let since =
            in_doubt.and_then(|filing| filing.attempted).map_or(unread, |sent| sent.min(unread));
        let tracker = Tracker::clone(tracker);
        Ok(match spawn_blocking(move || tracker.reports(since)).await? {
            Ok(reports) => Ok(trackers::remember(&app.pool, lease, reports).await?),
            Err(error) => Err(error),
        })
    }

    async fn send(&self, id: i64) -> Result<FilingOutcome> {
        let Self { app, tracker, lease } = self;
        let mut transaction = app.pool.begin().await?;
        signatures::lock(&mut transaction).await?;
        // Reading the tracker may have taken long, and the rules may have changed since the approval.
        if !trackers::hold(&mut transaction, lease, settling_time(tracker), lease.failures, None)
            .await?
        {
            return Ok(FilingOutcome::NOT_FILED);
        }
        let reviewed = review(&mut transaction, id).await?;
        let filing = filings::start_sending(&mut transaction, id, &tracker.name).await?;
        transaction.commit().await?;
        let (Some((finding, evidence)), Some(Filing { report, marker, .. })) = (reviewed, filing)
        else {
            return Ok(FilingOutcome::NOT_FILED);
        };

        let report = Report { body: marker::mark(marker, &report.body), ..report.0 };
        let (name, files) = (folder_name(id, &finding), reproducer(&finding, &evidence)?);
        let destination = Tracker::clone(tracker);
        Ok(match spawn_blocking(move || destination.create(&report, &name, files)).await? {
            Ok(location) => FilingOutcome::filed(&location),
            Err(TrackerError::Refused(why)) => {
                FilingOutcome::failed(FilingState::Refused, INTERVAL, &why)
            }
            Err(TrackerError::Deferred { why, wait }) => FilingOutcome::failed(
                FilingState::Waiting,
                wait.unwrap_or(backoff(tracker, lease)),
                &why,
            ),
            Err(TrackerError::Unknown(why)) => {
                let pause = backoff(tracker, lease).max(settling_time(tracker));
                FilingOutcome::failed(FilingState::Unsettled, pause, &why)
            }
        })
    }

    async fn record(&self, filing: Option<&Filing>, outcome: FilingOutcome) -> Result<()> {
        let (Self { app, tracker, lease }, FilingOutcome { state, pause, problem, location }) =
            (self, outcome);
        match (&problem, filing) {
            (Some(problem), Some(Filing { finding, .. })) => {
                tracing::warn!("finding {finding} has not reached {}: {problem}", tracker.name)
            }
            (Some(problem), None) => tracing::warn!("{} cannot be read: {problem}", tracker.name),
            (None, _) => {}
        }
        let failures = match (&problem, filing) {
            (Some(_), _) => lease.failures + 1,
            (None, Some(_)) if location.is_none() => lease.failures,
            (None, _) => 0,
        };
        let mut transaction = app.pool.begin().await?;
        signatures::lock(&mut transaction).await?;
        let (problem, address) = (problem.as_deref(), location.as_deref());
        let hindrance = problem.filter(|_| state != FilingState::Refused);
        if trackers::hold(&mut transaction, lease, pause, failures, hindrance).await?
            && let Some(filing) = filing
            && filings::set_state(&mut transaction, filing, state, problem, address).await?
        {
            // A tracker that stays down is recorded once, and not at each attempt.
            let news = problem.filter(|_| filing.problem.is_none() || hindrance.is_none());
            update_finding(&mut transaction, filing, address, news).await?;
        }
        Ok(transaction.commit().await?)
    }
}

/// Updates the finding's triage and history after an attempt to file its report.
async fn update_finding(
    db: &mut PgConnection,
    filing: &Filing,
    location: Option<&str>,
    problem: Option<&str>,
) -> Result<()> {
    let (id, tracker) = (filing.finding, filing.report.tracker.clone());
    let event = match (location, problem) {
        (Some(location), _) => Some(Event::Delivery { tracker, location: location.into() }),
        (None, why) => why.map(|why| Event::FailedDelivery { tracker, why: why.into() }),
    };
    if let Some(event) = event {
        events::insert(db, id, None, &event).await?;
    }
    let stored = triage::load(&mut *db, id).await?;
    if location.is_some() {
        // Recording brings the status and the link into step with the report.
        triage::record(db, &stored, stored.triage.clone(), None).await?;
    } else if !stored.triage.awaits_filing() {
        // It was closed, or filed by hand, while it was on its way.
        filings::withdraw(db, id, false).await?;
    }
    Ok(())
}
