//! Findings.

use axum::{Json, extract::RawQuery};
use canonball_findings::Evidence;
use canonball_protocol::FILTERS;
use serde::Serialize;
use utoipa::{
    IntoParams, PartialSchema, ToSchema,
    openapi::{
        Required,
        path::{Parameter, ParameterBuilder, ParameterIn},
    },
};

use super::fleet::Queued;
use crate::{
    app::App,
    domain::{filing::explained, retests, triage},
    model::FindingQuery,
    store::{
        Filing, Findings, Sample, StoredEvent, StoredFinding, events, filings, findings, samples,
        search::search,
    },
    web::{Caller, HttpError, Path, Result},
};

#[derive(Serialize, ToSchema)]
pub(crate) struct FindingDetail {
    #[serde(flatten)]
    pub(crate) stored: StoredFinding,
    /// Some of its divergences, before they were reduced.
    pub(crate) samples: Vec<Sample>,
    /// Its last 200 events.
    pub(crate) events: Vec<StoredEvent>,
    pub(crate) filing: Option<Filing>,
    /// Up to 100 duplicates. The regressions have the same limit.
    pub(crate) duplicates: Vec<i64>,
    pub(crate) regressions: Vec<i64>,
    pub(crate) suggested_merges: Vec<findings::SuggestedMerge>,
}

struct FindingParams;

impl IntoParams for FindingParams {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let paging = [
            ("limit", "From 1 to 500; 100 by default"),
            ("cursor", "The `next` of the page before"),
        ];
        let describe = |(name, help): (&str, &str)| {
            let named = ParameterBuilder::new()
                .name(name)
                .parameter_in(ParameterIn::Query)
                .required(Required::False);
            named.description(Some(help)).schema(Some(String::schema())).build()
        };
        FILTERS
            .iter()
            .map(|filter| (filter.name, filter.help))
            .chain(paging)
            .map(describe)
            .collect()
    }
}

/// The oldest first, unless `sort` says otherwise. A filter with several values matches a finding that has any of them.
#[utoipa::path(get, path = "/api/v1/findings", params(FindingParams), responses((status = OK, body = Findings)))]
pub(crate) async fn list_findings(app: App, RawQuery(query): RawQuery) -> Result<Json<Findings>> {
    let query = FindingQuery::parse(&query.unwrap_or_default()).map_err(HttpError::bad_request)?;
    Ok(Json(search(&app.pool, &query, true).await?))
}

#[utoipa::path(get, path = "/api/v1/findings/{id}", params(("id" = i64, Path)), responses((status = OK, body = FindingDetail)))]
pub(crate) async fn get_finding(app: App, Path(id): Path<i64>) -> Result<Json<FindingDetail>> {
    let pool = &app.pool;
    let (stored, (duplicates, regressions)) =
        (triage::load(pool, id).await?, findings::related(pool, id).await?);
    Ok(Json(FindingDetail {
        stored,
        samples: samples::of(pool, id).await?,
        events: events::of(pool, id).await?,
        filing: filings::get(pool, id).await?.map(|filing| explained(&app, filing)),
        duplicates,
        regressions,
        suggested_merges: findings::suggested_merges(pool, id).await?,
    }))
}

/// Its reproducer's `evidence.json`, from which every export is made.
#[utoipa::path(get, path = "/api/v1/findings/{id}/evidence", params(("id" = i64, Path)), responses((status = OK, body = Object)))]
pub(crate) async fn get_evidence(app: App, Path(id): Path<i64>) -> Result<Json<Evidence>> {
    let id = triage::load(&app.pool, id).await?.id;
    Ok(Json(findings::evidence(&app.pool, id).await?))
}

/// Runs it again on every version and device that the fleet has now. For a triager.
#[utoipa::path(post, path = "/api/v1/findings/{id}/retest", params(("id" = i64, Path)), responses((status = OK, body = Queued)))]
pub(crate) async fn retest_finding(
    app: App,
    caller: Caller,
    Path(id): Path<i64>,
) -> Result<Json<Queued>> {
    Ok(Json(Queued { jobs: retests::on_request(&app.pool, id, &caller.name).await?.0 }))
}
