//! Workers, campaigns and jobs, with the operator's controls.

use askama::Template;
use axum::response::Redirect;
use canonball_protocol::{Campaign, CampaignChange, NewCampaign};
use serde::Deserialize;

use super::frame::{Frame, Page, render};
use crate::{
    app::App,
    store::Worker,
    web::{
        Body, Form, HttpError, Path, Query, Result,
        api::{
            campaigns,
            fleet::{self, JOB_STATES, JobFilter, Jobs},
        },
    },
};

#[derive(Template)]
#[template(path = "workers.html")]
struct WorkersPage {
    frame: Frame,
    workers: Vec<Worker>,
}

#[derive(Template)]
#[template(path = "campaigns.html")]
struct CampaignsPage {
    frame: Frame,
    /// Each campaign, with the number of workers that run it.
    campaigns: Vec<(Campaign, usize)>,
}

#[derive(Template)]
#[template(path = "jobs.html")]
struct JobsPage {
    frame: Frame,
    list: Jobs,
}

#[derive(Deserialize)]
pub(super) struct CampaignForm {
    route: String,
    weight: u16,
    focus: String,
}

pub(super) async fn workers(app: App, frame: Frame) -> Page {
    render(&WorkersPage { frame, workers: fleet::list_workers(app).await?.0.workers })
}

pub(super) async fn campaigns(app: App, frame: Frame) -> Page {
    let workers = fleet::list_workers(app.clone()).await?.0.workers;
    let runners = |id| {
        workers
            .iter()
            .filter(|worker| worker.present && worker.profile.campaigns.contains(&id))
            .count()
    };
    let all = campaigns::list_campaigns(app).await?.0.campaigns.into_iter();
    render(&CampaignsPage {
        frame,
        campaigns: all.map(|campaign| (campaign.clone(), runners(campaign.id))).collect(),
    })
}

pub(super) async fn jobs(app: App, frame: Frame, filter: Query<JobFilter>) -> Page {
    render(&JobsPage { frame, list: fleet::list_jobs(app, filter).await?.0 })
}

pub(super) async fn create_campaign(app: App, form: Form<CampaignForm>) -> Result<Redirect> {
    let Form(CampaignForm { route, weight, focus }) = form;
    let focus =
        focus.split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_lowercase).collect();
    let new = NewCampaign {
        route: route.parse().map_err(HttpError::bad_request)?,
        weight: Some(weight),
        focus,
    };
    campaigns::create_campaign(app, Body(new)).await.map(|_| Redirect::to("/campaigns"))
}

pub(super) async fn change_campaign(
    app: App,
    id: Path<i64>,
    form: Form<CampaignChange>,
) -> Result<Redirect> {
    campaigns::change_campaign(app, id, Body(form.0)).await.map(|_| Redirect::to("/campaigns"))
}

pub(super) async fn retry_job(app: App, id: Path<i64>) -> Result<Redirect> {
    fleet::retry_job(app, id).await.map(|_| Redirect::to("/jobs?state=parked"))
}
