//! Workers and jobs, with the operator's controls.

use askama::Template;
use axum::response::Redirect;
use serde::Deserialize;

use super::frame::{Frame, Page, local, render};
use crate::{
    app::App,
    store::Worker,
    web::{
        Caller, Form, Path, Query, Result,
        api::fleet::{self, JOB_STATES, JobFilter, Jobs},
    },
};

#[derive(Template)]
#[template(path = "workers.html")]
struct WorkersPage {
    frame: Frame,
    workers: Vec<Worker>,
}

#[derive(Template)]
#[template(path = "jobs.html")]
struct JobsPage {
    frame: Frame,
    list: Jobs,
}

/// The page that the job was shown on.
#[derive(Deserialize)]
pub(super) struct JobForm {
    back: String,
}

pub(super) async fn workers(app: App, frame: Frame) -> Page {
    render(&WorkersPage { frame, workers: fleet::list_workers(app).await?.0.workers })
}

pub(super) async fn jobs(app: App, frame: Frame, filter: Query<JobFilter>) -> Page {
    render(&JobsPage { frame, list: fleet::list_jobs(app, filter).await?.0 })
}

pub(super) async fn retry_job(
    app: App,
    id: Path<i64>,
    Form(form): Form<JobForm>,
) -> Result<Redirect> {
    fleet::retry_job(app, id).await.map(|_| Redirect::to(local(&form.back)))
}

pub(super) async fn cancel_job(
    app: App,
    caller: Caller,
    id: Path<i64>,
    Form(form): Form<JobForm>,
) -> Result<Redirect> {
    fleet::cancel_job(app, caller, id).await.map(|_| Redirect::to(local(&form.back)))
}
