//! Campaigns, and what they have done.

use axum::{Json, extract::State};
use canonball_ir::Op;
use canonball_protocol::{Campaign, CampaignChange, Campaigns, NewCampaign};
use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    App,
    store::{
        campaigns,
        statistics::{self, Period},
    },
    web::{
        Error, Result,
        error::{Body, Id},
    },
};

const MAX_CAMPAIGNS: usize = 500;
const MOST_PERIODS: i64 = 10_000;

#[derive(Serialize, ToSchema)]
pub(crate) struct Statistics {
    periods: Vec<Period>,
}

fn check_weight(weight: Option<u16>) -> Result<()> {
    Error::unless(
        weight.is_none_or(|weight| (1..=1000).contains(&weight)),
        "a weight is from 1 to 1000",
    )
}

#[utoipa::path(get, path = "/api/v1/campaigns", responses((status = OK, body = Campaigns)))]
pub(crate) async fn list_campaigns(State(app): State<App>) -> Result<Json<Campaigns>> {
    Ok(Json(Campaigns { campaigns: campaigns::all(&app.pool).await? }))
}

/// For an admin.
#[utoipa::path(post, path = "/api/v1/campaigns", request_body = NewCampaign, responses((status = OK, body = Campaign)))]
pub(crate) async fn create_campaign(
    State(app): State<App>,
    body: Body<NewCampaign>,
) -> Result<Json<Campaign>> {
    let Json(mut new) = body?;
    check_weight(new.weight)?;
    if let Some(unknown) = new.focus.iter().find(|&name| Op::all().all(|op| op.name() != name)) {
        let known = Op::all().map(Op::name).sorted().join(", ");
        return Err(Error::bad_request(format!(
            "{unknown:?} is no operation to focus on; they are {known}"
        )));
    }
    new.focus = new.focus.into_iter().sorted().dedup().collect();
    let all = campaigns::all(&app.pool).await?;
    let is_there = all.iter().any(|old| (&old.route, &old.focus) == (&new.route, &new.focus));
    Error::unless(is_there || all.len() < MAX_CAMPAIGNS, "there may be at most 500 campaigns")?;
    Ok(Json(campaigns::insert(&app.pool, &new).await?))
}

/// Pauses, resumes or weights it. For an admin.
#[utoipa::path(post, path = "/api/v1/campaigns/{id}", params(("id" = i64, Path)), request_body = CampaignChange, responses((status = OK, body = Campaign)))]
pub(crate) async fn change_campaign(
    State(app): State<App>,
    id: Id,
    body: Body<CampaignChange>,
) -> Result<Json<Campaign>> {
    let (id, Json(change)) = (id?.0, body?);
    check_weight(change.weight)?;
    let changed = campaigns::change(&app.pool, id, &change).await?;
    changed.map(Json).ok_or_else(|| Error::not_found(format!("there is no campaign {id}")))
}

/// The newest 10,000 periods.
#[utoipa::path(get, path = "/api/v1/statistics", responses((status = OK, body = Statistics)))]
pub(crate) async fn list_statistics(State(app): State<App>) -> Result<Json<Statistics>> {
    Ok(Json(Statistics { periods: statistics::recent(&app.pool, MOST_PERIODS).await? }))
}
