//! Decisions about findings.

use axum::{Extension, Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    App,
    triage::{self, Change},
    web::{Result, error::Body, guard::Caller},
};

/// Entries of findings' histories, by their ids.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Events {
    pub(super) events: Vec<i64>,
}

/// Changes findings, or comments on them. For a triager.
#[utoipa::path(post, path = "/api/v1/triage", request_body = Change, responses((status = OK, body = Events)))]
pub(super) async fn change_findings(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    body: Body<Change>,
) -> Result<Json<Events>> {
    Ok(Json(Events { events: triage::apply(&app.pool, &body?.0, &caller.name).await? }))
}

/// Takes back changes, comments and approvals. For a triager.
#[utoipa::path(post, path = "/api/v1/triage/undo", request_body = Events, responses((status = OK, body = Events)))]
pub(super) async fn undo_events(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    body: Body<Events>,
) -> Result<Json<Events>> {
    Ok(Json(Events { events: triage::undo(&app.pool, &body?.events, &caller.name).await? }))
}
