//! Decisions about findings.

use axum::Json;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    app::App,
    domain::triage::{self, Change},
    web::{Body, Caller, Result},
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
    app: App,
    caller: Caller,
    body: Body<Change>,
) -> Result<Json<Events>> {
    Ok(Json(Events { events: triage::apply(&app.pool, &body.0, &caller.name).await? }))
}

/// Undoes changes, comments and approvals. For a triager.
#[utoipa::path(post, path = "/api/v1/triage/undo", request_body = Events, responses((status = OK, body = Events)))]
pub(super) async fn undo_events(
    app: App,
    caller: Caller,
    body: Body<Events>,
) -> Result<Json<Events>> {
    Ok(Json(Events { events: triage::undo(&app.pool, &body.0.events, &caller.name).await? }))
}
