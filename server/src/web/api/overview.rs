//! A summary of what needs attention.

use axum::Json;
use canonball_protocol::CampaignStatus;
use canonball_route::Release;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    app::App,
    model::FindingQuery,
    store::{
        Activity, StoredFinding, Worker, campaigns, filings, job_records, jobs, search::search,
        statistics, workers,
    },
    web::{HttpError, Query, Result},
};

/// The query for the findings that wait for a decision.
pub(crate) const NEW: &str = "status=new&muted=no,partly&sort=severity";
const MAX_FINDINGS: usize = 6;
const MAX_WORKERS: i64 = 20;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Unit {
    #[default]
    Hour,
    Day,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct OverviewParams {
    /// The timeline has 48 hours, or 60 days.
    #[param(inline)]
    pub(crate) by: Unit,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Queue {
    /// The query that lists all of it.
    pub(crate) query: String,
    pub(crate) total: usize,
    pub(crate) first: Vec<StoredFinding>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Overview {
    /// Findings that nobody has looked at.
    pub(crate) new: Queue,
    /// Open findings that were right or fixed before.
    pub(crate) regressions: Queue,
    /// Confirmed findings, none of which has a delivered report.
    pub(crate) to_file: Queue,
    /// Open findings that pass on the newest build.
    pub(crate) to_close: Queue,
    /// Reports that a tracker has refused or is not taking.
    pub(crate) troubled_filings: i64,
    /// Those that some present worker runs.
    pub(crate) running_campaigns: Vec<CampaignStatus>,
    /// The tools and devices that the present workers have.
    pub(crate) releases: Vec<Release>,
    pub(crate) timeline: Vec<Activity>,
    pub(crate) present_workers: i64,
    pub(crate) unhealthy_workers: Vec<Worker>,
    /// Open jobs that no present worker may take.
    pub(crate) stuck_jobs: i64,
    pub(crate) parked_jobs: i64,
    /// Those that are paused, or that no worker runs.
    pub(crate) idle_campaigns: Vec<CampaignStatus>,
}

async fn queue(app: &App, query: &str) -> Result<Queue> {
    let limited = FindingQuery::parse(&format!("{query}&limit={MAX_FINDINGS}"))
        .map_err(HttpError::internal)?;
    let found = search(&app.pool, &limited, false).await?;
    Ok(Queue { query: query.to_owned(), total: found.total, first: found.findings })
}

#[utoipa::path(get, path = "/api/v1/overview", params(OverviewParams), responses((status = OK, body = Overview)))]
pub(crate) async fn get_overview(
    app: App,
    Query(given): Query<OverviewParams>,
) -> Result<Json<Overview>> {
    let (pool, unit) = (&app.pool, given.by);
    let periods = if unit == Unit::Hour { 48 } else { 60 };
    let (idle_campaigns, running_campaigns) = campaigns::statuses(pool, None)
        .await?
        .into_iter()
        .partition(|status| status.campaign.paused || status.workers == 0);
    let (new, regressions, to_file, to_close) = tokio::try_join!(
        queue(&app, NEW),
        queue(&app, "status=open&regression=yes&muted=no,partly&sort=severity"),
        queue(&app, "status=confirmed&sort=severity"),
        queue(&app, "status=open&newest=passes&sort=oldest"),
    )?;
    let trackers: Vec<_> = app.options.trackers.iter().map(|one| one.name.clone()).collect();
    let releases = workers::available_releases(&mut *pool.acquire().await?).await?;
    Ok(Json(Overview {
        new,
        regressions,
        to_file,
        to_close,
        troubled_filings: filings::count_with_problems(pool, &trackers).await?,
        running_campaigns,
        releases,
        timeline: statistics::timeline(pool, &unit.to_string(), periods).await?,
        present_workers: workers::count(pool).await?.0,
        unhealthy_workers: workers::unhealthy(pool, MAX_WORKERS).await?,
        stuck_jobs: job_records::count_stuck(pool).await?,
        parked_jobs: jobs::count(pool, 0).await?.1,
        idle_campaigns,
    }))
}
