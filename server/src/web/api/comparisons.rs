//! Comparison rounds.

use axum::{Json, extract::State};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    App,
    store::rounds::{self, Round, RoundDetail},
    web::{Error, Result, error::Id},
};

#[derive(Serialize, ToSchema)]
pub(crate) struct Comparisons {
    pub(crate) comparisons: Vec<Round>,
}

async fn load(app: &App, id: i64) -> Result<Json<RoundDetail>> {
    rounds::get(&app.pool, id)
        .await?
        .map(Json)
        .ok_or_else(|| Error::not_found(format!("there is no comparison {id}")))
}

/// The last 100, and the newest first.
#[utoipa::path(get, path = "/api/v1/comparisons", responses((status = OK, body = Comparisons)))]
pub(crate) async fn list_comparisons(State(app): State<App>) -> Result<Json<Comparisons>> {
    Ok(Json(Comparisons { comparisons: rounds::all(&app.pool).await? }))
}

/// With samples of where the devices disagree: each one's bits and verdict, side by side.
#[utoipa::path(get, path = "/api/v1/comparisons/{id}", params(("id" = i64, Path)), responses((status = OK, body = RoundDetail)))]
pub(crate) async fn get_comparison(State(app): State<App>, id: Id) -> Result<Json<RoundDetail>> {
    load(&app, id?.0).await
}

/// Starts a round on every kind of device that is present. For an admin.
#[utoipa::path(post, path = "/api/v1/comparisons", responses((status = OK, body = RoundDetail)))]
pub(crate) async fn start_comparison(State(app): State<App>) -> Result<Json<RoundDetail>> {
    let mut transaction = app.pool.begin().await?;
    let id = crate::rounds::start(&mut transaction).await?;
    transaction.commit().await?;
    load(&app, id).await
}
