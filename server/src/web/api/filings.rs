//! Reports for trackers.

use axum::{Extension, Json, extract::State};
use serde::Serialize;
use utoipa::ToSchema;

use super::triage::Events;
use crate::{
    App,
    filing::{self, Report},
    store::{
        filings::{self, Filing},
        findings,
    },
    triage,
    web::{
        Result,
        error::{Body, Id},
        guard::Caller,
    },
};

const MOST_LISTED: i64 = 200;

#[derive(Serialize, ToSchema)]
pub(crate) struct Filings {
    pub(crate) filings: Vec<Filing>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Preview {
    /// To be edited and approved.
    pub(crate) report: Report,
    /// Those that it may go to.
    pub(crate) trackers: Vec<String>,
    /// Why it cannot be approved now.
    pub(crate) obstacle: Option<String>,
    pub(crate) filing: Option<Filing>,
}

/// Up to 200: those that are on their way, then the newest.
#[utoipa::path(get, path = "/api/v1/filings", responses((status = OK, body = Filings)))]
pub(crate) async fn list_filings(State(app): State<App>) -> Result<Json<Filings>> {
    Ok(Json(Filings { filings: filings::recent(&app.pool, MOST_LISTED).await? }))
}

/// The report as it was last approved, or else a draft.
#[utoipa::path(get, path = "/api/v1/findings/{id}/filing", params(("id" = i64, Path)), responses((status = OK, body = Preview)))]
pub(crate) async fn get_filing(State(app): State<App>, id: Id) -> Result<Json<Preview>> {
    let stored = triage::load(&app.pool, id?.0).await?;
    let trackers: Vec<_> =
        app.trackers_for(&stored.finding).map(|tracker| tracker.name.clone()).collect();
    let filing = filings::get(&app.pool, stored.id).await?;
    let report = match &filing {
        Some(filing) => filing.report.clone(),
        None => Report::draft(
            trackers.first().map_or("", String::as_str),
            &stored.finding,
            &findings::evidence(&app.pool, stored.id).await?,
        )?,
    };
    let approved = filing
        .as_ref()
        .is_some_and(Filing::stands)
        .then(|| "it has been approved, and is filed only once".into());
    Ok(Json(Preview {
        report,
        trackers,
        obstacle: approved.or_else(|| app.obstacle_to_filing(&stored)),
        filing,
    }))
}

/// Approves a report, which is then filed once. For a triager.
#[utoipa::path(post, path = "/api/v1/findings/{id}/filing", params(("id" = i64, Path)), request_body = Report, responses((status = OK, body = Events)))]
pub(super) async fn approve_filing(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    id: Id,
    body: Body<Report>,
) -> Result<Json<Events>> {
    Ok(Json(Events { events: vec![filing::approve(&app, id?.0, body?.0, &caller.name).await?] }))
}
