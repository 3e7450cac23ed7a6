//! Findings.

use axum::{
    Extension, Json,
    extract::{RawQuery, State},
};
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

use super::Queued;
use crate::{
    App,
    catalogue::{Answer, Counts, Query},
    retests,
    store::{
        events::{self, Event},
        filings::{self, Filing},
        findings::{self, StoredFinding},
        samples::{self, Sample},
    },
    triage,
    web::{Error, Result, error::Id, guard::Caller},
};

#[derive(Serialize, ToSchema)]
pub(crate) struct Findings {
    pub(crate) findings: Vec<StoredFinding>,
    /// The `cursor` of the next page.
    pub(crate) next: Option<String>,
    /// On all pages.
    pub(crate) total: usize,
    /// For each filter and each of its values, the total with that value chosen.
    #[schema(value_type = BTreeMap<String, BTreeMap<String, usize>>)]
    pub(crate) counts: Counts,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct FindingDetail {
    #[serde(flatten)]
    pub(crate) stored: StoredFinding,
    /// Some of its divergences, before they were reduced.
    pub(crate) samples: Vec<Sample>,
    /// The last 200.
    pub(crate) events: Vec<Event>,
    pub(crate) filing: Option<Filing>,
    /// Up to 100 of each.
    pub(crate) duplicates: Vec<i64>,
    pub(crate) regressions: Vec<i64>,
}

struct Filters;

impl IntoParams for Filters {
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

impl Findings {
    pub(crate) async fn of(app: &App, query: &str) -> Result<Self> {
        let query = Query::parse(query).map_err(Error::bad_request)?;
        let Answer { ids, next, total, counts } = app.catalogue().await?.answer(&query);
        Ok(Self {
            findings: findings::many(&app.pool, &ids).await?,
            next: next.map(|cursor| cursor.to_string()),
            total,
            counts,
        })
    }
}

/// The oldest first, unless `sort` says otherwise. A filter with several values takes a finding that has any.
#[utoipa::path(get, path = "/api/v1/findings", params(Filters), responses((status = OK, body = Findings)))]
pub(crate) async fn list_findings(
    State(app): State<App>,
    RawQuery(query): RawQuery,
) -> Result<Json<Findings>> {
    Findings::of(&app, &query.unwrap_or_default()).await.map(Json)
}

#[utoipa::path(get, path = "/api/v1/findings/{id}", params(("id" = i64, Path)), responses((status = OK, body = FindingDetail)))]
pub(crate) async fn get_finding(State(app): State<App>, id: Id) -> Result<Json<FindingDetail>> {
    let (pool, id) = (&app.pool, id?.0);
    let (stored, (duplicates, regressions)) =
        (triage::load(pool, id).await?, findings::related(pool, id).await?);
    Ok(Json(FindingDetail {
        stored,
        samples: samples::of(pool, id).await?,
        events: events::of(pool, id).await?,
        filing: filings::get(pool, id).await?,
        duplicates,
        regressions,
    }))
}

/// Its reproducer's `evidence.json`, from which every export is made.
#[utoipa::path(get, path = "/api/v1/findings/{id}/evidence", params(("id" = i64, Path)), responses((status = OK, body = Object)))]
pub(crate) async fn get_evidence(State(app): State<App>, id: Id) -> Result<Json<Evidence>> {
    let id = triage::load(&app.pool, id?.0).await?.id;
    Ok(Json(findings::evidence(&app.pool, id).await?))
}

/// Runs it again on every version and device that the fleet has now. For a triager.
#[utoipa::path(post, path = "/api/v1/findings/{id}/retest", params(("id" = i64, Path)), responses((status = OK, body = Queued)))]
pub(crate) async fn retest_finding(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    id: Id,
) -> Result<Json<Queued>> {
    Ok(Json(Queued { jobs: retests::on_request(&app.pool, id?.0, &caller.name).await? }))
}
