//! The tables of `canonball matrix`.

use axum::{
    Json,
    extract::{
        Path, Query, State,
        rejection::{PathRejection, QueryRejection},
    },
};
use canonball_findings::{Cell, Note, Table};
use canonball_protocol::Profile;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::Queued;
use crate::{
    App,
    store::{
        cells,
        jobs::{self, Kind, NewJob, Work},
        notes, workers,
    },
    web::Result,
};

pub(crate) type Named = Result<Path<Table>, PathRejection>;

#[derive(Serialize, ToSchema)]
pub(crate) struct Cells {
    pub(crate) cells: Vec<Cell>,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct Columns {
    /// Text that the column must have, such as a tool's version.
    pub(crate) column: String,
    /// One row, in place of all.
    pub(crate) row: Option<String>,
}

/// The newest 20,000 cells.
#[utoipa::path(get, path = "/api/v1/matrix/{table}", params(("table" = String, Path), Columns), responses((status = OK, body = Cells)))]
pub(crate) async fn get_table(
    State(app): State<App>,
    table: Named,
    columns: Result<Query<Columns>, QueryRejection>,
) -> Result<Json<Cells>> {
    let Query(Columns { column, row }) = columns?;
    Ok(Json(Cells { cells: cells::of(&app.pool, table?.0, &column, row.as_deref()).await? }))
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Notes {
    pub(crate) notes: Vec<Note>,
}

/// What stages refuse or weaken, up to 500. These are no findings.
#[utoipa::path(get, path = "/api/v1/notes", responses((status = OK, body = Notes)))]
pub(crate) async fn list_notes(State(app): State<App>) -> Result<Json<Notes>> {
    Ok(Json(Notes { notes: notes::all(&app.pool).await? }))
}

/// Has one worker of each kind measure it. For an admin.
#[utoipa::path(post, path = "/api/v1/matrix/{table}", params(("table" = String, Path)), responses((status = OK, body = Queued)))]
pub(crate) async fn measure_table(State(app): State<App>, table: Named) -> Result<Json<Queued>> {
    let (Path(table), mut connection) = (table?, app.pool.acquire().await?);
    let job = |profile: Profile| NewJob {
        kind: Kind::Matrix,
        key: Uuid::new_v4().to_string(),
        task: Work::Matrix { table },
        needs: profile.releases().map(|release| release.to_string()).collect(),
        route: table.to_string(),
        origin: None,
        finding: None,
        round: None,
    };
    let all: Vec<_> = workers::kinds(&mut connection).await?.map(job).collect();
    Ok(Json(Queued { jobs: jobs::insert(&mut connection, &all).await? }))
}
