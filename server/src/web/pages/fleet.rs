//! Workers, campaigns and jobs, with the operator's controls.

use askama::Template;
use axum::{
    Form, Json,
    extract::{Query, State, rejection::QueryRejection},
    response::Redirect,
};
use canonball_protocol::{Campaign, CampaignChange, NewCampaign};
use serde::Deserialize;

use super::{Frame, Page, Submitted, render};
use crate::{
    App,
    store::workers::Worker,
    web::{
        Error, Result,
        api::{
            campaigns,
            fleet::{self, JOB_STATES, JobFilter, Jobs},
        },
        error::Id,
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
    /// Each with the number of workers that run it.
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

pub(super) async fn workers(app: State<App>, frame: Frame) -> Page {
    render(&WorkersPage { frame, workers: fleet::list_workers(app).await?.0.workers })
}

pub(super) async fn campaigns(app: State<App>, frame: Frame) -> Page {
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

pub(super) async fn jobs(
    app: State<App>,
    frame: Frame,
    filter: Result<Query<JobFilter>, QueryRejection>,
) -> Page {
    render(&JobsPage { frame, list: fleet::list_jobs(app, filter).await?.0 })
}

pub(super) async fn create_campaign(
    app: State<App>,
    form: Submitted<CampaignForm>,
) -> Result<Redirect> {
    let Form(CampaignForm { route, weight, focus }) = form?;
    let focus =
        focus.split([',', ' ']).filter(|name| !name.is_empty()).map(str::to_lowercase).collect();
    let new = NewCampaign {
        route: route.parse().map_err(Error::bad_request)?,
        weight: Some(weight),
        focus,
    };
    campaigns::create_campaign(app, Ok(Json(new))).await.map(|_| Redirect::to("/campaigns"))
}

pub(super) async fn change_campaign(
    app: State<App>,
    id: Id,
    form: Submitted<CampaignChange>,
) -> Result<Redirect> {
    campaigns::change_campaign(app, id, Ok(Json(form?.0))).await.map(|_| Redirect::to("/campaigns"))
}

pub(super) async fn retry_job(app: State<App>, id: Id) -> Result<Redirect> {
    fleet::retry_job(app, id).await.map(|_| Redirect::to("/jobs?state=parked"))
}
