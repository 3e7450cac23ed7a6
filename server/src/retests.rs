//! Has findings run again: on another worker, on the versions that their finder lacked, and on each
//! version that appears later.

use canonball_findings::{Finding, Release, Route, Status};
use canonball_protocol::Sighting;
use sqlx::{PgConnection, PgPool};
use uuid::Uuid;

use crate::{
    grouping::open_regression,
    store::{
        events,
        findings::{self, Confirmation, StoredFinding},
        jobs::{self, Kind, NewJob, Work},
        releases, signatures, workers,
    },
    triage::{self, Deed, TriageStatus},
    web::Result,
};

fn job(kind: Kind, id: i64, route: Route, release: Option<Release>) -> NewJob {
    let is_own = |tool: &str| ["lower", "emit", "model", "cpu"].contains(&tool);
    let need =
        |step| Release::of_step(step).map_or_else(|| step.subject(), |release| release.to_string());
    NewJob {
        kind,
        key: format!(
            "{id} on {}",
            release.as_ref().map_or_else(|| "another worker".into(), Release::to_string)
        ),
        needs: route.steps().filter(|step| !is_own(&step.tool)).map(need).collect(),
        route: route.to_string(),
        origin: None,
        finding: Some(id),
        round: None,
        task: Work::Retest { route, release },
    }
}

/// `None` if the release is of nothing that is blamed. The other steps may be any version.
fn job_on(kind: Kind, id: i64, finding: &Finding, release: &Release) -> Option<NewJob> {
    let blamed = finding.blamed_steps().find(|&step| {
        let step = finding.route.step(step);
        step.tool == release.tool() && step.version.is_some()
    })?;
    let mut route = finding.route.without_versions();
    release.pin(route.step_mut(blamed));
    Some(job(kind, id, route, Some(release.clone())))
}

fn has_tried(finding: &Finding, release: &Release) -> bool {
    let histories = finding.history.iter().filter(|history| history.subject == release.subject);
    histories
        .flat_map(|history| &history.attempts)
        .any(|attempt| attempt.version == release.version)
}

pub(crate) async fn for_new_finding(
    connection: &mut PgConnection,
    id: i64,
    finding: &Finding,
    finder: &str,
) -> sqlx::Result<()> {
    let at_hand = workers::releases_at_hand(connection).await?;
    let untried = at_hand.iter().filter(|release| !has_tried(finding, release));
    let mut all: Vec<_> =
        untried.filter_map(|release| job_on(Kind::Date, id, finding, release)).collect();
    let confirm = NewJob {
        origin: Some(finder.to_owned()),
        ..job(Kind::Confirm, id, finding.route.clone(), None)
    };
    if workers::has_another(connection, finder, &confirm.needs).await? {
        all.push(confirm);
    }
    jobs::insert(connection, &all).await.map(drop)
}

/// On every version at hand, whatever is known. Gives the number of jobs.
pub(crate) async fn on_request(pool: &PgPool, id: i64, actor: &str) -> Result<u64> {
    let mut transaction = pool.begin().await?;
    let StoredFinding { finding, .. } = triage::load(&mut *transaction, id).await?;
    let at_hand = workers::releases_at_hand(&mut transaction).await?;
    let afresh = |job: NewJob| NewJob { key: Uuid::new_v4().to_string(), ..job };
    let all: Vec<_> = at_hand
        .iter()
        .filter_map(|release| job_on(Kind::Retest, id, &finding, release))
        .map(afresh)
        .collect();
    let jobs = jobs::insert(&mut transaction, &all).await?;
    events::insert(&mut transaction, id, Some(actor), &Deed::Retest { jobs }).await?;
    transaction.commit().await?;
    Ok(jobs)
}

fn is_worth_trying(
    StoredFinding { finding, triage, .. }: &StoredFinding,
    release: &Release,
) -> bool {
    !matches!(triage.status, TriageStatus::Duplicate | TriageStatus::Invalid)
        && !triage.is_muted_on(release)
        && !has_tried(finding, release)
}

pub(crate) async fn for_new_releases(pool: &PgPool) -> sqlx::Result<()> {
    loop {
        let mut transaction = pool.begin().await?;
        let Some(release) = releases::take_new(&mut transaction).await? else { return Ok(()) };
        let mut after = 0;
        while let page = findings::blamed_on(&mut transaction, release.tool(), after).await?
            && let Some(last) = page.last()
        {
            let untried = page.iter().filter(|stored| is_worth_trying(stored, &release));
            let all: Vec<_> = untried
                .filter_map(|stored| job_on(Kind::Retest, stored.id, &stored.finding, &release))
                .collect();
            jobs::insert(&mut transaction, &all).await?;
            after = last.id;
        }
        transaction.commit().await?;
    }
}

/// Without a `release`, it was run on the finding's own.
pub(crate) async fn record(
    connection: &mut PgConnection,
    id: i64,
    release: Option<Release>,
    status: Status,
    worker: &str,
) -> Result<()> {
    let Some(release) = release else {
        status.check_shape()?;
        return Ok(findings::confirm(
            connection,
            id,
            &Confirmation { worker: worker.to_owned(), status },
        )
        .await?);
    };
    signatures::take_turn(connection).await?;
    let (mut evidence, fails) =
        (findings::evidence(&mut *connection, id).await?, status == Status::Failing);
    evidence.dossier.record(&release, status, &evidence.divergence.route);
    let finding = Finding::derive(&evidence)?;
    findings::replace(connection, id, &finding, &evidence).await?;
    if let Some((holder, known)) = signatures::holder(connection, &finding.signature).await?
        && fails
        && holder == id
        && let Sighting::Recurrence(release) = known.sighting_on(&[release])
        && let Some(fix) = known.fixed_in
    {
        // Its range of versions is the new one.
        evidence.dossier.start_at(&fix);
        let finding = Finding::derive(&evidence)?;
        let regression = open_regression(connection, id, release, &finding, &evidence).await?;
        let at_hand = workers::releases_at_hand(connection).await?;
        let untried = at_hand
            .iter()
            .filter(|release| release.is_at_least(&fix) && !has_tried(&finding, release));
        let all: Vec<_> = untried
            .filter_map(|release| job_on(Kind::Date, regression, &finding, release))
            .collect();
        jobs::insert(connection, &all).await?;
    }
    Ok(())
}
