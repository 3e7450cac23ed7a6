//! Campaigns, with the operator's controls. Each form sends only what it changes.

use askama::Template;
use axum::response::Redirect;
use canonball_protocol::{CampaignChange, CampaignStatus, NewCampaign};
use canonball_route::Route;
use serde::Deserialize;

use super::frame::{Frame, Page, render};
use crate::{
    app::App,
    domain::{self, Error, campaigns},
    web::{Form, Path, Result, api::campaigns::list_campaigns},
};

const ADDRESS: &str = "/campaigns";

#[derive(Template)]
#[template(path = "campaigns.html")]
struct CampaignsPage {
    frame: Frame,
    campaigns: Vec<CampaignStatus>,
}

/// A form as it was typed.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct CampaignForm {
    route: String,
    focus: String,
    weight: String,
}

impl CampaignForm {
    fn route(&self) -> domain::Result<Route> {
        let route = self.route.parse::<Route>();
        route.map_err(|error| Error::Invalid(error.to_string()).in_field("route"))
    }

    fn focus(&self) -> Vec<String> {
        self.focus
            .split([',', ' '])
            .filter(|name| !name.is_empty())
            .map(str::to_lowercase)
            .collect()
    }

    /// What is no number is refused as out of range.
    fn weight(&self) -> Option<u16> {
        (!self.weight.is_empty()).then(|| self.weight.parse().unwrap_or(0))
    }
}

fn to_campaign(id: i64) -> Redirect {
    Redirect::to(&format!("{ADDRESS}#campaign-{id}"))
}

pub(super) async fn show(app: App, frame: Frame) -> Page {
    render(&CampaignsPage { frame, campaigns: list_campaigns(app).await?.0.campaigns })
}

pub(super) async fn create(app: App, Form(form): Form<CampaignForm>) -> Result<Redirect> {
    let (route, weight, focus) = (form.route()?, form.weight(), form.focus());
    let new = NewCampaign { route, weight, focus, declared_stages: Vec::new() };
    Ok(to_campaign(campaigns::create(&app.pool, new).await?.campaign.id))
}

pub(super) async fn edit(
    app: App,
    id: Path<i64>,
    Form(form): Form<CampaignForm>,
) -> Result<Redirect> {
    let (route, focus) = (Some(form.route()?), Some(form.focus()));
    change(app, id, Form(CampaignChange { route, focus, ..Default::default() })).await
}

/// For the weight, and for pausing.
pub(super) async fn change(
    app: App,
    Path(id): Path<i64>,
    Form(change): Form<CampaignChange>,
) -> Result<Redirect> {
    campaigns::change(&app.pool, id, change).await?;
    Ok(to_campaign(id))
}

pub(super) async fn delete(app: App, Path(id): Path<i64>) -> Result<Redirect> {
    campaigns::delete(&app.pool, id).await?;
    Ok(Redirect::to(ADDRESS))
}
