//! Campaigns, and what they have done.

use axum::Json;
use canonball_ir::Op;
use canonball_protocol::{Campaign, CampaignChange, Campaigns, NewCampaign};
use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    app::App,
    domain::{self, require},
    store::{Period, campaigns, statistics},
    web::{Body, HttpError, Path, Result},
};

const MAX_CAMPAIGNS: usize = 500;
const MAX_PERIODS: i64 = 10_000;

#[derive(Serialize, ToSchema)]
pub(crate) struct Statistics {
    periods: Vec<Period>,
}

fn check_weight(weight: Option<u16>) -> domain::Result<()> {
    require(weight.is_none_or(|weight| (1..=1000).contains(&weight)), "a weight is from 1 to 1000")
}

#[utoipa::path(get, path = "/api/v1/campaigns", responses((status = OK, body = Campaigns)))]
pub(crate) async fn list_campaigns(app: App) -> Result<Json<Campaigns>> {
    Ok(Json(Campaigns { campaigns: campaigns::all(&app.pool).await? }))
}

/// For an admin.
#[utoipa::path(post, path = "/api/v1/campaigns", request_body = NewCampaign, responses((status = OK, body = Campaign)))]
pub(crate) async fn create_campaign(
    app: App,
    Body(mut new): Body<NewCampaign>,
) -> Result<Json<Campaign>> {
    check_weight(new.weight)?;
    if let Some(unknown) = new.focus.iter().find(|&name| Op::all().all(|op| op.name() != name)) {
        let known = Op::all().map(Op::name).sorted().join(", ");
        return Err(HttpError::bad_request(format!(
            "there is no operation {unknown:?} to focus on; use one of {known}"
        )));
    }
    new.focus = new.focus.into_iter().sorted().dedup().collect();
    let all = campaigns::all(&app.pool).await?;
    let is_there =
        all.iter().any(|old| (&old.route, &old.focus) == (&new.route.to_string(), &new.focus));
    require(is_there || all.len() < MAX_CAMPAIGNS, "there may be at most 500 campaigns")?;
    Ok(Json(campaigns::insert(&app.pool, &new).await?))
}

/// Pauses or resumes a campaign, or changes its weight. For an admin.
#[utoipa::path(post, path = "/api/v1/campaigns/{id}", params(("id" = i64, Path)), request_body = CampaignChange, responses((status = OK, body = Campaign)))]
pub(crate) async fn change_campaign(
    app: App,
    Path(id): Path<i64>,
    Body(change): Body<CampaignChange>,
) -> Result<Json<Campaign>> {
    check_weight(change.weight)?;
    let changed = campaigns::change(&app.pool, id, &change).await?;
    changed.map(Json).ok_or_else(|| HttpError::not_found(format!("there is no campaign {id}")))
}

/// The newest 10,000 periods.
#[utoipa::path(get, path = "/api/v1/statistics", responses((status = OK, body = Statistics)))]
pub(crate) async fn list_statistics(app: App) -> Result<Json<Statistics>> {
    Ok(Json(Statistics { periods: statistics::recent(&app.pool, MAX_PERIODS).await? }))
}
