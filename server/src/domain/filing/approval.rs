//! Decides whether a finding may be filed, and queues its approved report.

use canonball_report::Finding;
use canonball_route::is_line;
use itertools::Itertools;
use sqlx::PgConnection;

use crate::{
    app::App,
    delivery::{Tracker, marker},
    domain::{Error, Result, require_field, review::review, triage},
    model::{Event, Report},
    store::{StoredFinding, events, filings, findings, signatures},
};

/// The trackers that the finding may go to. A bug in a proposal is of no use to an upstream project.
pub(crate) fn trackers_for<'a>(
    app: &'a App,
    finding: &Finding,
) -> impl Iterator<Item = &'a Tracker> {
    app.options.trackers.iter().filter(|tracker| tracker.is_own || !finding.proposal)
}

/// That of the blamed project, or else one that is for no project in particular. Among several of
/// those, only the operator's own is a safe guess.
pub(crate) fn suggested_tracker<'a>(app: &'a App, finding: &Finding) -> Option<&'a Tracker> {
    let for_project =
        |project| trackers_for(app, finding).filter(move |tracker| tracker.project == project);
    let blamed = finding.project.and_then(|project| for_project(Some(project)).next());
    blamed
        .or_else(|| for_project(None).find(|tracker| tracker.is_own))
        .or_else(|| for_project(None).exactly_one().ok())
}

/// Why the finding cannot be filed now, or `None` if it can.
pub(crate) fn obstacle_to_filing(app: &App, stored: &StoredFinding) -> Option<String> {
    if !stored.triage.awaits_filing() {
        Some(format!("its status is {}", stored.triage.status))
    } else if app.options.trackers.is_empty() {
        Some("the server has no tracker; its operator can add one to canonball.toml".into())
    } else if trackers_for(app, &stored.finding).next().is_none() {
        Some("it is about a proposal, which is not for an upstream tracker".into())
    } else {
        None
    }
}

/// Returns the id of the event.
pub(crate) async fn approve(app: &App, id: i64, report: Report, approver: &str) -> Result<i64> {
    let (title, body) = (report.title.trim().to_owned(), report.body.replace("\r\n", "\n"));
    let report = Report { title, body, ..report };
    require_field(
        "title",
        !report.title.is_empty() && is_line(&report.title, Report::MAX_TITLE_BYTES),
        "a title is a line of 1 to 255 bytes",
    )?;
    require_field(
        "body",
        !report.body.trim().is_empty() && report.body.len() <= Report::MAX_BODY_BYTES,
        "a report has some text, and at most 65,000 bytes",
    )?;
    let mut transaction = app.pool.begin().await?;
    signatures::lock(&mut transaction).await?;
    let stored = triage::load(&mut *transaction, id).await?;
    if let Some(obstacle) = obstacle_to_filing(app, &stored) {
        return Err(Error::Conflict(format!("finding {id} cannot be filed: {obstacle}")));
    }
    let names: Vec<_> =
        trackers_for(app, &stored.finding).map(|tracker| tracker.name.as_str()).collect();
    require_field(
        "tracker",
        names.contains(&report.tracker.as_str()),
        &format!("this finding can go to these trackers: {}", names.join(", ")),
    )?;
    let event = queue(&mut transaction, id, &report, Some(approver)).await?;
    transaction.commit().await?;
    Ok(event)
}

async fn queue(
    db: &mut PgConnection,
    id: i64,
    report: &Report,
    approver: Option<&str>,
) -> Result<i64> {
    let (signature, predecessors) = findings::identity(db, id).await?;
    let marker = marker::of(&signature, predecessors);
    if !filings::insert(db, id, report, marker, approver).await? {
        return Err(Error::Conflict(format!(
            "finding {id} has been approved before, and is filed only once"
        )));
    }
    events::undo_approvals(db, id).await?;
    Ok(events::insert(db, id, approver, &Event::Approval { tracker: report.tracker.clone() })
        .await?)
}

pub(super) async fn approve_automatically(app: &App, tracker: &Tracker) -> Result<()> {
    let mut transaction = app.pool.begin().await?;
    signatures::lock(&mut transaction).await?;
    if let Some(id) =
        filings::next_automatic(&mut transaction, &tracker.name, tracker.automatic_per_day).await?
        && let Some((finding, evidence)) = review(&mut transaction, id).await?
        && triage::load(&mut *transaction, id).await?.triage.awaits_filing()
    {
        queue(&mut transaction, id, &Report::draft(&tracker.name, &finding, &evidence)?, None)
            .await?;
    }
    Ok(transaction.commit().await?)
}
