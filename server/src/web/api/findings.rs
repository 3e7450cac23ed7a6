//! Findings.

use axum::{Json, extract::State};
use serde::Serialize;
use utoipa::ToSchema;

use super::Queued;
use crate::{
    App, retests,
    store::{
        findings::{self, Filter, StoredFinding},
        samples::{self, Sample},
    },
    web::{Error, Result, error::Id, filter::Parameters},
};

#[derive(Serialize, ToSchema)]
pub(super) struct Findings {
    findings: Vec<StoredFinding>,
    /// The `cursor` of the next page.
    next: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct FindingDetail {
    #[serde(flatten)]
    pub(crate) stored: StoredFinding,
    /// Some of its divergences, before they were reduced.
    pub(crate) samples: Vec<Sample>,
}

impl FindingDetail {
    pub(crate) async fn load(app: &App, id: i64) -> Result<Self> {
        let stored = findings::get(&app.pool, id).await?;
        let stored = stored.ok_or_else(|| Error::not_found(format!("there is no finding {id}")))?;
        Ok(Self { stored, samples: samples::of(&app.pool, id).await? })
    }
}

/// The oldest first.
#[utoipa::path(get, path = "/api/v1/findings", params(Parameters), responses((status = OK, body = Findings)))]
pub(super) async fn list_findings(
    State(app): State<App>,
    filter: Filter,
) -> Result<Json<Findings>> {
    let (findings, next) = findings::page(&app.pool, &filter).await?;
    Ok(Json(Findings { findings, next: next.map(|id| id.to_string()) }))
}

#[utoipa::path(get, path = "/api/v1/findings/{id}", params(("id" = i64, Path)), responses((status = OK, body = FindingDetail)))]
pub(super) async fn get_finding(State(app): State<App>, id: Id) -> Result<Json<FindingDetail>> {
    FindingDetail::load(&app, id?.0).await.map(Json)
}

/// Runs it again on every version and device that the fleet has now. For a triager.
#[utoipa::path(post, path = "/api/v1/findings/{id}/retest", params(("id" = i64, Path)), responses((status = OK, body = Queued)))]
pub(super) async fn retest_finding(State(app): State<App>, id: Id) -> Result<Json<Queued>> {
    let StoredFinding { id, finding, .. } = FindingDetail::load(&app, id?.0).await?.stored;
    Ok(Json(Queued {
        jobs: retests::on_request(&mut *app.pool.acquire().await?, id, &finding).await?,
    }))
}
