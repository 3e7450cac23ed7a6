//! Workers and jobs.

use axum::Json;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    app::App,
    domain::require,
    store::{JobRecord, Worker, job_records, jobs, workers},
    web::{Caller, HttpError, Path, Query, Result},
};

pub(crate) const JOB_STATES: [&str; 5] = ["open", "stuck", "done", "dismissed", "parked"];
const MAX_WORKERS: i64 = 5000;
const JOBS_PER_PAGE: usize = 100;

#[derive(Serialize, ToSchema)]
pub(crate) struct Workers {
    pub(crate) workers: Vec<Worker>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Jobs {
    pub(crate) jobs: Vec<JobRecord>,
    /// The `cursor` of the next page.
    pub(crate) next: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Queued {
    pub(super) jobs: u64,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Cancelled {
    job: i64,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct JobFilter {
    /// `open`, `done`, `dismissed` or `parked`, or `stuck` for the open jobs that no present worker may take.
    pub(crate) state: Option<String>,
    /// The `next` of the page before.
    #[param(value_type = Option<String>)]
    pub(crate) cursor: Option<i64>,
}

/// Up to 5,000 workers from the last week. Those that are present come first.
#[utoipa::path(get, path = "/api/v1/workers", responses((status = OK, body = Workers)))]
pub(crate) async fn list_workers(app: App) -> Result<Json<Workers>> {
    Ok(Json(Workers { workers: workers::recent(&app.pool, MAX_WORKERS).await? }))
}

/// The newest first.
#[utoipa::path(get, path = "/api/v1/jobs", params(JobFilter), responses((status = OK, body = Jobs)))]
pub(crate) async fn list_jobs(app: App, filter: Query<JobFilter>) -> Result<Json<Jobs>> {
    let Query(JobFilter { state, cursor }) = filter;
    let is_known = state.as_deref().is_none_or(|state| JOB_STATES.contains(&state));
    require(is_known, "state is one of open, stuck, done, dismissed and parked")?;
    let jobs = job_records::page(&app.pool, state, cursor, JOBS_PER_PAGE as i64).await?;
    Ok(Json(Jobs { next: jobs.get(JOBS_PER_PAGE - 1).map(|last| last.id.to_string()), jobs }))
}

/// Queues a parked job again, with a fresh count of attempts. A worker in which it has not failed gets it first. For an admin.
#[utoipa::path(post, path = "/api/v1/jobs/{id}/retry", params(("id" = i64, Path)), responses((status = OK, body = Queued)))]
pub(crate) async fn retry_job(app: App, Path(id): Path<i64>) -> Result<Json<Queued>> {
    let was_parked = jobs::retry(&app.pool, id).await?;
    was_parked
        .then_some(Json(Queued { jobs: 1 }))
        .ok_or_else(|| HttpError::not_found(format!("there is no parked job {id}")))
}

/// Dismisses a job that is open or parked. For an admin.
#[utoipa::path(post, path = "/api/v1/jobs/{id}/cancel", params(("id" = i64, Path)), responses((status = OK, body = Cancelled)))]
pub(crate) async fn cancel_job(
    app: App,
    caller: Caller,
    Path(id): Path<i64>,
) -> Result<Json<Cancelled>> {
    let was_unfinished = jobs::cancel(&app.pool, id, &caller.name).await?;
    was_unfinished
        .then_some(Json(Cancelled { job: id }))
        .ok_or_else(|| HttpError::not_found(format!("there is no open or parked job {id}")))
}
