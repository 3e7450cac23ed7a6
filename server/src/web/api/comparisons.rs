//! Comparison rounds.

use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    app::App,
    domain::{self, rounds::RoundDetail},
    store::{Round, rounds},
    web::{Path, Result},
};

#[derive(Serialize, ToSchema)]
pub(crate) struct Comparisons {
    pub(crate) comparisons: Vec<Round>,
}

/// The last 100 rounds, newest first.
#[utoipa::path(get, path = "/api/v1/comparisons", responses((status = OK, body = Comparisons)))]
pub(crate) async fn list_comparisons(app: App) -> Result<Json<Comparisons>> {
    Ok(Json(Comparisons { comparisons: rounds::all(&app.pool).await? }))
}

/// A round, with samples of where the devices disagree or are wrong, and each device's bits and verdict.
#[utoipa::path(get, path = "/api/v1/comparisons/{id}", params(("id" = i64, Path)), responses((status = OK, body = RoundDetail)))]
pub(crate) async fn get_comparison(app: App, Path(id): Path<i64>) -> Result<Json<RoundDetail>> {
    Ok(Json(domain::rounds::detail(&app.pool, id).await?))
}

/// Starts a round on every kind of device that is present. For an admin.
#[utoipa::path(post, path = "/api/v1/comparisons", responses((status = OK, body = RoundDetail)))]
pub(crate) async fn start_comparison(app: App) -> Result<Json<RoundDetail>> {
    let id = domain::rounds::start(&app.pool).await?;
    get_comparison(app, Path(id)).await
}
