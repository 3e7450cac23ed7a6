//! The tables of `canonball matrix`, as heat maps.

use askama::Template;
use axum::response::Redirect;
use canonball_findings::{Cell, Note, Table};
use itertools::Itertools;
use strum::VariantArray;

use super::{
    drawing::code::highlight,
    frame::{Frame, Page, encoded, render},
};
use crate::{
    app::App,
    store::JobRecord,
    web::{
        Path, Query, Result,
        api::tables::{Cells, Columns, get_table, list_notes, measure_table},
    },
};

#[derive(Template)]
#[template(path = "table.html")]
struct TablePage<'a> {
    frame: Frame,
    table: Table,
    /// A cell of each, which is one whose device failed its self-test if there is such a cell.
    columns: Vec<&'a Cell>,
    /// Each row has a place for every column.
    rows: Vec<(&'a str, Vec<Option<&'a Cell>>)>,
    wrong_cells: usize,
    jobs: Vec<JobRecord>,
}

#[derive(Template)]
#[template(path = "cells.html")]
struct EvidencePage {
    frame: Frame,
    table: Table,
    cells: Vec<Cell>,
}

#[derive(Template)]
#[template(path = "notes.html")]
struct NotesPage {
    frame: Frame,
    notes: Vec<Note>,
}

fn address(cell: &Cell) -> String {
    format!("/matrix/{}?{}", cell.table, encoded([("row", &*cell.row), ("column", &cell.column)]))
}

pub(super) async fn show(
    app: App,
    frame: Frame,
    Path(table): Path<Table>,
    columns: Query<Columns>,
) -> Page {
    let Cells { cells, jobs } = get_table(app, Path(table), columns).await?.0;
    if !frame.parameter("row").is_empty() {
        return render(&EvidencePage { frame, table, cells });
    }
    let by_column = cells.chunk_by(|a, b| a.column == b.column);
    let columns = by_column
        .filter_map(|own| own.iter().max_by_key(|cell| &cell.failed_self_test))
        .collect_vec();
    let by_row = cells
        .iter()
        .into_group_map_by(|cell| cell.row.as_str())
        .into_iter()
        .sorted_by_key(|&(name, _)| name);
    let placed = |own: Vec<_>| {
        let mut own = own.into_iter().peekable();
        columns
            .iter()
            .map(|&column| own.next_if(|cell: &&Cell| cell.column == column.column))
            .collect()
    };
    let rows = by_row.map(|(name, own)| (name, placed(own))).collect();
    let wrong_cells = cells.iter().filter(|cell| cell.verdict.is_fileable()).count();
    render(&TablePage { frame, table, columns, rows, wrong_cells, jobs })
}

pub(super) async fn measure(app: App, Path(table): Path<Table>) -> Result<Redirect> {
    measure_table(app, Path(table)).await.map(|_| Redirect::to(&format!("/matrix/{table}")))
}

pub(super) async fn notes(app: App, frame: Frame) -> Page {
    render(&NotesPage { frame, notes: list_notes(app).await?.0.notes })
}
