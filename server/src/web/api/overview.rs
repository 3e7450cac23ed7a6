//! A summary of what needs attention.

use axum::Json;
use canonball_protocol::CampaignStatus;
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
    /// Confirmed findings that have no report.
    pub(crate) to_file: Queue,
    /// Open findings that pass on the newest build.
    pub(crate) to_close: Queue,
    /// Reports that a tracker has refused or is not taking.
    pub(crate) troubled_filings: i64,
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
    let mut idle_campaigns = campaigns::statuses(pool, None).await?;
    idle_campaigns.retain(|status| status.campaign.paused || status.workers == 0);
    Ok(Json(Overview {
        new: queue(&app, "status=new&muted=no&sort=severity").await?,
        to_file: queue(&app, "status=confirmed&newest=fails&sort=severity").await?,
        to_close: queue(&app, "status=open&newest=passes&sort=oldest").await?,
        troubled_filings: filings::count_with_problems(pool).await?,
        timeline: statistics::timeline(pool, &unit.to_string(), periods).await?,
        present_workers: workers::count(pool).await?.0,
        unhealthy_workers: workers::unhealthy(pool, MAX_WORKERS).await?,
        stuck_jobs: job_records::count_stuck(pool).await?,
        parked_jobs: jobs::count(pool, 0).await?.1,
        idle_campaigns,
    }))
}
