//! Campaigns, with the operator's controls. Each form sends only what it changes.

use askama::Template;
use axum::response::{IntoResponse, Redirect, Response};
use canonball_protocol::{Campaign, CampaignChange, CampaignStatus, NewCampaign};
use canonball_route::Route;
use serde::Deserialize;

use super::frame::{Frame, Page, render};
use crate::{
    app::App,
    domain::{self, Error, campaigns},
    web::{Form, HttpError, Path, Result, api::campaigns::list_campaigns},
};

const ADDRESS: &str = "/campaigns";

#[derive(Template)]
#[template(path = "campaigns.html")]
struct CampaignsPage {
    frame: Frame,
    campaigns: Vec<CampaignStatus>,
    refused: Option<Refused>,
}

/// A form as it was typed.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct CampaignForm {
    route: String,
    focus: String,
    weight: String,
}

struct Refused {
    /// `None` for a new one.
    campaign: Option<i64>,
    form: CampaignForm,
    message: String,
}

impl CampaignForm {
    fn route(&self) -> domain::Result<Route> {
        self.route.parse::<Route>().map_err(|error| Error::Invalid(error.to_string()))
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

impl CampaignsPage {
    /// What the form for that campaign, or for a new one, shows. It has a message if it was just refused.
    fn form_for(&self, campaign: Option<&Campaign>) -> (CampaignForm, Option<&str>) {
        let stored = |Campaign { route, focus, .. }: &Campaign| CampaignForm {
            route: route.clone(),
            focus: focus.join(","),
            weight: String::new(),
        };
        match self.refused.as_ref().filter(|refused| refused.campaign == campaign.map(|one| one.id))
        {
            Some(Refused { form, message, .. }) => (form.clone(), Some(message)),
            None => (campaign.map(stored).unwrap_or_default(), None),
        }
    }
}

fn to_campaign(id: i64) -> Redirect {
    Redirect::to(&format!("{ADDRESS}#campaign-{id}"))
}

async fn page(app: App, frame: Frame, refused: Option<Refused>) -> Page {
    render(&CampaignsPage { frame, campaigns: list_campaigns(app).await?.0.campaigns, refused })
}

pub(super) async fn show(app: App, frame: Frame) -> Page {
    page(app, frame, None).await
}

/// The list again, with the `form` as it was typed if that has a mistake.
async fn answer(
    app: App,
    frame: Frame,
    (campaign, form): (Option<i64>, CampaignForm),
    outcome: domain::Result<CampaignStatus>,
) -> Result<Response> {
    match outcome {
        Ok(status) => Ok(to_campaign(status.campaign.id).into_response()),
        Err(mistake @ (Error::Invalid(_) | Error::Conflict(_))) => {
            let HttpError { status, message } = mistake.into();
            let frame = Frame { path: ADDRESS.into(), ..frame };
            Ok((status, page(app, frame, Some(Refused { campaign, form, message })).await?)
                .into_response())
        }
        Err(error) => Err(error.into()),
    }
}

pub(super) async fn create(
    app: App,
    frame: Frame,
    Form(form): Form<CampaignForm>,
) -> Result<Response> {
    let create = async {
        let (route, weight, focus) = (form.route()?, form.weight(), form.focus());
        campaigns::create(
            &app.pool,
            NewCampaign { route, weight, focus, declared_stages: Vec::new() },
        )
        .await
    };
    let outcome = create.await;
    answer(app, frame, (None, form), outcome).await
}

pub(super) async fn edit(
    app: App,
    frame: Frame,
    Path(id): Path<i64>,
    Form(form): Form<CampaignForm>,
) -> Result<Response> {
    let edit = async {
        let (route, focus) = (Some(form.route()?), Some(form.focus()));
        campaigns::change(&app.pool, id, CampaignChange { route, focus, ..Default::default() })
            .await
    };
    let outcome = edit.await;
    answer(app, frame, (Some(id), form), outcome).await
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
