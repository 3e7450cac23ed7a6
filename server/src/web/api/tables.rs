//! The tables of `canonball matrix`.

use axum::Json;
use canonball_findings::{Cell, Note, Table};
use canonball_protocol::Profile;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::fleet::Queued;
use crate::{
    app::App,
    store::{JobKind, NewJob, StoredTask, cells, jobs, notes, workers},
    web::{Path, Query, Result},
};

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
    app: App,
    Path(table): Path<Table>,
    Query(Columns { column, row }): Query<Columns>,
) -> Result<Json<Cells>> {
    Ok(Json(Cells { cells: cells::of(&app.pool, table, &column, row.as_deref()).await? }))
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Notes {
    pub(crate) notes: Vec<Note>,
}

/// What stages refuse or weaken, up to 500. These are not findings.
#[utoipa::path(get, path = "/api/v1/notes", responses((status = OK, body = Notes)))]
pub(crate) async fn list_notes(app: App) -> Result<Json<Notes>> {
    Ok(Json(Notes { notes: notes::all(&app.pool).await? }))
}

/// Asks one worker of each kind to measure the table. For an admin.
#[utoipa::path(post, path = "/api/v1/matrix/{table}", params(("table" = String, Path)), responses((status = OK, body = Queued)))]
pub(crate) async fn measure_table(app: App, Path(table): Path<Table>) -> Result<Json<Queued>> {
    let mut connection = app.pool.acquire().await?;
    let job = |profile: Profile| NewJob {
        kind: JobKind::Matrix,
        key: Uuid::new_v4().to_string(),
        task: StoredTask::Matrix { table },
        needs: profile.releases().map(|release| release.to_string()).collect(),
        route: table.to_string(),
        origin: None,
        finding: None,
        round: None,
    };
    let all: Vec<_> =
        workers::distinct_profiles(&mut connection).await?.into_iter().map(job).collect();
    Ok(Json(Queued { jobs: jobs::insert(&mut connection, &all).await? }))
}
