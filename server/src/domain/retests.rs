//! Queues jobs that run a finding again: on another worker, on the versions that its first worker
//! lacked, and on each version that appears later.

use canonball_findings::Status;
use canonball_protocol::Sighting;
use canonball_report::Finding;
use canonball_route::{Release, Route, Subject};
use sqlx::{PgConnection, PgPool};
use uuid::Uuid;

use super::{Result, grouping::open_regression, triage};
use crate::{
    model::{Event, TriageStatus},
    store::{
        Confirmation, JobKind, NewJob, StoredFinding, StoredTask, events, findings, jobs,
        signatures, workers,
    },
};

fn job(kind: JobKind, id: i64, route: Route, release: Option<Release>) -> NewJob {
    let need = |step| {
        Release::of_step(step)
            .map_or_else(|| Subject::of_step(step).to_string(), |release| release.to_string())
    };
    let place = release.as_ref().map_or_else(|| "another worker".into(), Release::to_string);
    NewJob {
        kind,
        key: format!("{id} on {place}"),
        needs: route.steps().filter(|step| !step.tool.is_built_in()).map(need).collect(),
        route: route.to_string(),
        origin: None,
        finding: Some(id),
        round: None,
        task: StoredTask::Retest { route, release },
    }
}

/// `None` if the finding does not blame the tool of this release. The other steps may run any version.
fn job_on(kind: JobKind, id: i64, finding: &Finding, release: &Release) -> Option<NewJob> {
    let blamed = finding.blamed_steps().find(|&step| {
        let step = finding.route.step(step);
        step.tool == release.subject.tool && step.version.is_some()
    })?;
    let route = finding.route.without_versions().pinned(blamed, release);
    Some(job(kind, id, route, Some(release.clone())))
}

fn has_tried(finding: &Finding, release: &Release) -> bool {
    let histories = finding.history.iter().filter(|history| history.subject == release.subject);
    histories
        .flat_map(|history| &history.attempts)
        .any(|attempt| attempt.version == release.version)
}

/// A job for each of the `releases` that the finding has not been tried on.
fn dating_jobs(id: i64, finding: &Finding, releases: &[Release]) -> Vec<NewJob> {
    let untried = releases.iter().filter(|release| !has_tried(finding, release));
    untried.filter_map(|release| job_on(JobKind::Date, id, finding, release)).collect()
}

pub(crate) async fn for_new_finding(
    db: &mut PgConnection,
    id: i64,
    finding: &Finding,
    finder: &str,
) -> sqlx::Result<()> {
    let mut all = dating_jobs(id, finding, &workers::available_releases(db).await?);
    let confirm = NewJob {
        origin: Some(finder.to_owned()),
        ..job(JobKind::Confirm, id, finding.route.clone(), None)
    };
    if workers::has_another(db, finder, &confirm.needs).await? {
        all.push(confirm);
    }
    jobs::insert(db, &all).await.map(drop)
}

/// Retests on every available version, even those already tried. Returns the number of jobs, and
/// the id of the event.
pub(crate) async fn on_request(pool: &PgPool, id: i64, actor: &str) -> Result<(u64, i64)> {
    let mut transaction = pool.begin().await?;
    signatures::lock(&mut transaction).await?;
    let StoredFinding { finding, .. } = triage::load(&mut *transaction, id).await?;
    let available = workers::available_releases(&mut transaction).await?;
    let with_unique_key = |job: NewJob| NewJob { key: Uuid::new_v4().to_string(), ..job };
    let all = available.iter().filter_map(|release| job_on(JobKind::Retest, id, &finding, release));
    let all: Vec<_> = all.map(with_unique_key).collect();
    let jobs = jobs::insert(&mut transaction, &all).await?;
    let event = events::insert(&mut transaction, id, Some(actor), &Event::Retest { jobs }).await?;
    transaction.commit().await?;
    Ok((jobs, event))
}

fn is_worth_trying(stored: &StoredFinding, release: &Release) -> bool {
    let StoredFinding { finding, triage, .. } = stored;
    !matches!(triage.status, TriageStatus::Duplicate | TriageStatus::Invalid)
        && !triage.is_muted_on(release)
        && !has_tried(finding, release)
}

pub(crate) async fn for_new_releases(pool: &PgPool) -> sqlx::Result<()> {
    loop {
        let mut transaction = pool.begin().await?;
        let Some(release) = workers::take_new_release(&mut transaction).await? else {
            return Ok(());
        };
        let mut after = 0;
        while let page =
            findings::blamed_on(&mut transaction, release.subject.tool.name(), after).await?
            && let Some(last) = page.last()
        {
            let untried = page.iter().filter(|stored| is_worth_trying(stored, &release));
            let all: Vec<_> = untried
                .filter_map(|stored| job_on(JobKind::Retest, stored.id, &stored.finding, &release))
                .collect();
            jobs::insert(&mut transaction, &all).await?;
            after = last.id;
        }
        transaction.commit().await?;
    }
}

/// Stores the result of a retest. Without a `release`, it ran on the finding's own versions. The runs
/// that give a new finding its version history are no news, and make no event.
pub(crate) async fn record(
    db: &mut PgConnection,
    id: i64,
    release: Option<Release>,
    status: Status,
    worker: &str,
    is_news: bool,
) -> Result<()> {
    let Some(release) = release else {
        status.check_shape()?;
        let confirmation = Confirmation { worker: worker.to_owned(), status };
        return Ok(findings::confirm(db, id, &confirmation).await?);
    };
    signatures::lock(db).await?;
    let (mut evidence, fails) =
        (findings::evidence(&mut *db, id).await?, status == Status::Failing);
    evidence.follow_up.record(&release, status.clone(), &evidence.divergence.route);
    let finding = Finding::derive(&evidence)?;
    if is_news {
        let event = Event::RetestResult { release: release.clone(), result: status };
        events::insert(db, id, None, &event).await?;
        events::prune_retest_results(db, id).await?;
    }
    findings::replace(db, id, &finding, &evidence).await?;
    if let Some((owner, known)) = signatures::owner(db, &finding.signature).await?
        && fails
        && owner == id
        && let Sighting::Recurrence(release) = known.sighting_on(&[release])
        && let Some(fix) = known.fixed_in
    {
        // The regression's version history starts at the fix.
        evidence.follow_up.start_at(&fix);
        let finding = Finding::derive(&evidence)?;
        let regression = open_regression(db, id, release, &finding, &evidence).await?;
        let mut later = workers::available_releases(db).await?;
        later.retain(|release| release.is_at_least(&fix));
        jobs::insert(db, &dating_jobs(regression, &finding, &later)).await?;
    }
    Ok(())
}
