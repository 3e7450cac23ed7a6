//! Campaigns, and what they have done.

use axum::Json;
use canonball_protocol::{CampaignChange, CampaignStatus, Campaigns, NewCampaign};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    app::App,
    domain,
    store::{Period, campaigns, statistics},
    web::{Body, Path, Result},
};

const MAX_PERIODS: i64 = 10_000;

#[derive(Serialize, ToSchema)]
pub(crate) struct Statistics {
    periods: Vec<Period>,
}

#[utoipa::path(get, path = "/api/v1/campaigns", responses((status = OK, body = Campaigns)))]
pub(crate) async fn list_campaigns(app: App) -> Result<Json<Campaigns>> {
    Ok(Json(Campaigns { campaigns: campaigns::statuses(&app.pool, None).await? }))
}

/// For an admin.
#[utoipa::path(post, path = "/api/v1/campaigns", request_body = NewCampaign, responses((status = OK, body = CampaignStatus)))]
pub(crate) async fn create_campaign(
    app: App,
    Body(new): Body<NewCampaign>,
) -> Result<Json<CampaignStatus>> {
    Ok(Json(domain::campaigns::create(&app.pool, new).await?))
}

/// Pauses or resumes a campaign, or changes its weight, its route or its focus. For an admin.
#[utoipa::path(post, path = "/api/v1/campaigns/{id}", params(("id" = i64, Path)), request_body = CampaignChange, responses((status = OK, body = CampaignStatus)))]
pub(crate) async fn change_campaign(
    app: App,
    Path(id): Path<i64>,
    Body(change): Body<CampaignChange>,
) -> Result<Json<CampaignStatus>> {
    Ok(Json(domain::campaigns::change(&app.pool, id, change).await?))
}

/// Its findings and its statistics stay. For an admin.
#[utoipa::path(post, path = "/api/v1/campaigns/{id}/delete", params(("id" = i64, Path)), responses((status = OK, body = CampaignStatus)))]
pub(crate) async fn delete_campaign(app: App, Path(id): Path<i64>) -> Result<Json<CampaignStatus>> {
    Ok(Json(domain::campaigns::delete(&app.pool, id).await?))
}

/// The newest 10,000 periods.
#[utoipa::path(get, path = "/api/v1/statistics", responses((status = OK, body = Statistics)))]
pub(crate) async fn list_statistics(app: App) -> Result<Json<Statistics>> {
    Ok(Json(Statistics { periods: statistics::recent(&app.pool, MAX_PERIODS).await? }))
}
