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
    web::{
        Path, Query, Result,
        api::tables::{Columns, get_table, list_notes, measure_table},
    },
};

#[derive(Template)]
#[template(path = "table.html")]
struct TablePage<'a> {
    frame: Frame,
    table: Table,
    columns: Vec<&'a str>,
    /// Each row has a place for every column.
    rows: Vec<(&'a str, Vec<Option<&'a Cell>>)>,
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
    let cells = get_table(app, Path(table), columns).await?.0.cells;
    if !frame.parameter("row").is_empty() {
        return render(&EvidencePage { frame, table, cells });
    }
    let columns = cells.iter().map(|cell| cell.column.as_str()).dedup().collect_vec();
    let by_row = cells
        .iter()
        .into_group_map_by(|cell| cell.row.as_str())
        .into_iter()
        .sorted_by_key(|&(name, _)| name);
    let placed = |own: Vec<_>| {
        let mut own = own.into_iter().peekable();
        columns.iter().map(|&column| own.next_if(|cell: &&Cell| cell.column == column)).collect()
    };
    let rows = by_row.map(|(name, own)| (name, placed(own))).collect();
    render(&TablePage { frame, table, columns, rows })
}

pub(super) async fn measure(app: App, table: Path<Table>) -> Result<Redirect> {
    measure_table(app, table).await.map(|_| Redirect::to("/jobs"))
}

pub(super) async fn notes(app: App, frame: Frame) -> Page {
    render(&NotesPage { frame, notes: list_notes(app).await?.0.notes })
}
