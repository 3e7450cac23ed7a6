//! Reports for trackers.

use axum::Json;
use serde::Serialize;
use utoipa::ToSchema;

use super::triage::Events;
use crate::{
    app::App,
    domain::{
        filing::{self, explained, obstacle_to_filing, suggested_tracker, trackers_for},
        triage,
    },
    model::Report,
    store::{Filing, filings, findings},
    web::{Body, Caller, Path, Result},
};

const MAX_LISTED: i64 = 200;

#[derive(Serialize, ToSchema)]
pub(crate) struct Filings {
    pub(crate) filings: Vec<Filing>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Preview {
    /// The report, for a triager to edit and approve.
    pub(crate) report: Report,
    /// The trackers that it may go to.
    pub(crate) trackers: Vec<String>,
    /// Why it cannot be approved now.
    pub(crate) obstacle: Option<String>,
    pub(crate) filing: Option<Filing>,
}

/// Up to 200 reports. Those that are not filed yet come first, and then the newest.
#[utoipa::path(get, path = "/api/v1/filings", responses((status = OK, body = Filings)))]
pub(crate) async fn list_filings(app: App) -> Result<Json<Filings>> {
    let recent = filings::recent(&app.pool, MAX_LISTED).await?;
    Ok(Json(Filings { filings: recent.into_iter().map(|one| explained(&app, one)).collect() }))
}

/// The report as it was last approved, or else a draft. A draft names no tracker if none suits the blamed tool.
#[utoipa::path(get, path = "/api/v1/findings/{id}/filing", params(("id" = i64, Path)), responses((status = OK, body = Preview)))]
pub(crate) async fn get_filing(app: App, Path(id): Path<i64>) -> Result<Json<Preview>> {
    let stored = triage::load(&app.pool, id).await?;
    let trackers: Vec<_> =
        trackers_for(&app, &stored.finding).map(|tracker| tracker.name.clone()).collect();
    let filing = filings::get(&app.pool, stored.id).await?.map(|one| explained(&app, one));
    let report = match &filing {
        Some(filing) => filing.report.0.clone(),
        None => Report::draft(
            suggested_tracker(&app, &stored.finding).map_or("", |tracker| &tracker.name),
            &stored.finding,
            &findings::evidence(&app.pool, stored.id).await?,
        )?,
    };
    let approved = filing
        .as_ref()
        .is_some_and(Filing::is_active)
        .then(|| "it has been approved, and is filed only once".into());
    Ok(Json(Preview {
        report,
        trackers,
        obstacle: approved.or_else(|| obstacle_to_filing(&app, &stored)),
        filing,
    }))
}

/// Approves a report, which is then filed once. For a triager.
#[utoipa::path(post, path = "/api/v1/findings/{id}/filing", params(("id" = i64, Path)), request_body = Report, responses((status = OK, body = Events)))]
pub(super) async fn approve_filing(
    app: App,
    caller: Caller,
    Path(id): Path<i64>,
    Body(report): Body<Report>,
) -> Result<Json<Events>> {
    Ok(Json(Events { events: vec![filing::approve(&app, id, report, &caller.name).await?] }))
}

/// Withdraws a report that is not filed, even if it may have reached its tracker. For a triager.
#[utoipa::path(post, path = "/api/v1/findings/{id}/filing/withdraw", params(("id" = i64, Path)), responses((status = OK, body = Events)))]
pub(super) async fn withdraw_filing(
    app: App,
    caller: Caller,
    Path(id): Path<i64>,
) -> Result<Json<Events>> {
    Ok(Json(Events { events: vec![filing::withdraw(&app, id, &caller.name).await?] }))
}
