//! Where a triager starts the day.

use axum::{
    Json,
    extract::{Query, State, rejection::QueryRejection},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::findings::Findings;
use crate::{
    App,
    store::{
        filings,
        findings::StoredFinding,
        statistics::{self, Activity},
        workers::{self, Worker},
    },
    web::Result,
};

const MOST_FINDINGS: usize = 6;
const MOST_WORKERS: i64 = 20;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Unit {
    #[default]
    Hour,
    Day,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct Span {
    /// The timeline has 48 hours, or 60 days.
    #[param(inline)]
    pub(crate) by: Unit,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Queue {
    /// The query that lists all of it.
    pub(crate) query: String,
    pub(crate) total: usize,
    pub(crate) first: Vec<StoredFinding>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Overview {
    /// What nobody has looked at.
    pub(crate) new: Queue,
    /// What is confirmed and has no report.
    pub(crate) to_file: Queue,
    /// What is open, and passes on the newest build.
    pub(crate) to_close: Queue,
    /// Reports that a tracker has refused or is not taking.
    pub(crate) troubled_filings: i64,
    pub(crate) timeline: Vec<Activity>,
    pub(crate) present_workers: i64,
    pub(crate) unhealthy_workers: Vec<Worker>,
}

async fn queue(app: &App, query: &str) -> Result<Queue> {
    let Findings { findings, total, .. } =
        Findings::of(app, &format!("{query}&limit={MOST_FINDINGS}")).await?;
    Ok(Queue { query: query.to_owned(), total, first: findings })
}

#[utoipa::path(get, path = "/api/v1/overview", params(Span), responses((status = OK, body = Overview)))]
pub(crate) async fn get_overview(
    State(app): State<App>,
    span: Result<Query<Span>, QueryRejection>,
) -> Result<Json<Overview>> {
    let (pool, unit) = (&app.pool, span?.by);
    let mut timeline =
        statistics::timeline(pool, &unit.to_string(), if unit == Unit::Hour { 48 } else { 60 })
            .await?;
    for first_seen in app.catalogue().await?.first_sightings() {
        if let Some(at) =
            timeline.partition_point(|period| period.since <= first_seen).checked_sub(1)
        {
            timeline[at].findings += 1;
        }
    }
    Ok(Json(Overview {
        new: queue(&app, "status=new&muted=no&sort=newest").await?,
        to_file: queue(&app, "status=confirmed&newest=fails&sort=oldest").await?,
        to_close: queue(&app, "status=open&newest=passes&sort=oldest").await?,
        troubled_filings: filings::count_troubled(pool).await?,
        timeline,
        present_workers: workers::count(pool).await?.0,
        unhealthy_workers: workers::unhealthy(pool, MOST_WORKERS).await?,
    }))
}
