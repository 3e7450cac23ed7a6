//! The public API, version 1.

use axum::{
    Json,
    extract::{
        Path, Query, State,
        rejection::{PathRejection, QueryRejection},
    },
};
use canonball_findings::Table;
use canonball_protocol::Cells;
use serde::{Deserialize, Serialize};

use super::error::{Error, Result};
use crate::{
    App,
    store::{
        cells,
        divergences::{self, Sample},
        findings::{self, Filter, StoredFinding},
    },
};

#[derive(Serialize)]
pub(super) struct List {
    findings: Vec<StoredFinding>,
    /// The `cursor` of the next page. It is text so that its form can change.
    next: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Detail {
    #[serde(flatten)]
    pub(super) stored: StoredFinding,
    pub(super) samples: Vec<Sample>,
}

impl Detail {
    pub(super) async fn load(app: &App, id: i64) -> Result<Self> {
        let stored = findings::get(&app.pool, id).await?;
        let stored = stored.ok_or_else(|| Error::not_found(format!("there is no finding {id}")))?;
        Ok(Self { stored, samples: divergences::samples(&app.pool, id).await? })
    }
}

pub(super) async fn list(State(app): State<App>, filter: Filter) -> Result<Json<List>> {
    let (findings, next) = findings::page(&app.pool, &filter).await?;
    Ok(Json(List { findings, next: next.map(|id| id.to_string()) }))
}

pub(super) async fn finding(
    State(app): State<App>,
    id: Result<Path<i64>, PathRejection>,
) -> Result<Json<Detail>> {
    Detail::load(&app, id?.0).await.map(Json)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Columns {
    column: String,
}

pub(super) async fn matrix(
    State(app): State<App>,
    table: Result<Path<Table>, PathRejection>,
    columns: Result<Query<Columns>, QueryRejection>,
) -> Result<Json<Cells>> {
    Ok(Json(Cells { cells: cells::of(&app.pool, table?.0, &columns?.column).await? }))
}
