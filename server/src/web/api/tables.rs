//! The tables of `canonball matrix`.

use std::collections::HashSet;

use axum::Json;
use canonball_findings::{Cell, Note, Table};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::fleet::Queued;
use crate::{
    app::App,
    domain::Error,
    store::{JobKind, JobRecord, NewJob, StoredTask, cells, job_records, jobs, notes, workers},
    web::{Path, Query, Result},
};

#[derive(Serialize, ToSchema)]
pub(crate) struct Cells {
    pub(crate) cells: Vec<Cell>,
    /// Those of the last request to measure the table on the fleet.
    pub(crate) jobs: Vec<JobRecord>,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct Columns {
    /// Text that the column must have, such as a tool's version. With a `row`, a column of just that name is the only one.
    pub(crate) column: String,
    /// One row, in place of all.
    pub(crate) row: Option<String>,
    /// Only the rows and the columns that have a wrong cell.
    pub(crate) wrong: bool,
}

/// The newest 20,000 cells.
#[utoipa::path(get, path = "/api/v1/matrix/{table}", params(("table" = String, Path), Columns), responses((status = OK, body = Cells)))]
pub(crate) async fn get_table(
    app: App,
    Path(table): Path<Table>,
    Query(Columns { column, row, wrong }): Query<Columns>,
) -> Result<Json<Cells>> {
    let mut cells = cells::of(&app.pool, table, &column, row.as_deref()).await?;
    if row.is_some() && cells.iter().any(|cell| cell.column == column) {
        cells.retain(|cell| cell.column == column);
    }
    if wrong {
        let wrong = cells.iter().filter(|cell| cell.verdict.is_fileable());
        let (rows, columns): (HashSet<_>, HashSet<_>) =
            wrong.map(|cell| (cell.row.clone(), cell.column.clone())).unzip();
        cells.retain(|cell| rows.contains(&cell.row) && columns.contains(&cell.column));
    }
    Ok(Json(Cells { cells, jobs: job_records::of_table(&app.pool, table).await? }))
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
    let job = |needs| NewJob {
        kind: JobKind::Matrix,
        key: Uuid::new_v4().to_string(),
        task: StoredTask::Matrix { table },
        needs,
        route: table.to_string(),
        origin: None,
        finding: None,
        round: None,
    };
    let all: Vec<_> = workers::kinds(&mut connection).await?.into_iter().map(job).collect();
    if all.is_empty() {
        return Err(Error::Conflict("no worker is present to measure it".into()).into());
    }
    Ok(Json(Queued { jobs: jobs::insert(&mut connection, &all).await? }))
}
