//! `canonball matrix`.

use std::{env, process::ExitCode};

use anyhow::{Context, Result, ensure};
use canonball_findings::{Cell, Table};
use canonball_inspect::{Matrix, Progress};
use canonball_protocol::{Client, MAX_ITEMS, Upload};
use canonball_runner::Toolchains;
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use uuid::Uuid;

use crate::{
    arguments::{self, USUAL_LIMITS},
    grid::Grid,
    output::json_line,
    setup,
    terminal::print_beside,
};

struct Routes<'a>(&'a ProgressBar);

impl Progress for Routes<'_> {
    fn expect(&self, routes: u64, _: usize) {
        self.0.set_length(routes);
        self.0.set_position(0);
    }

    fn advance(&self, routes: u64) {
        self.0.inc(routes);
    }
}

pub(crate) fn run(arguments: &arguments::Matrix) -> Result<ExitCode> {
    let settings = setup::settings(USUAL_LIMITS)?;
    setup::threads(arguments.jobs)?;
    let server = match &arguments.server {
        Some(url) => Some((url, Client::new(&arguments.credentials.endpoint(url)?)?)),
        None => None,
    };
    let matrix = Matrix {
        toolchains: &Toolchains::discover(&settings)?,
        folder: arguments.out.clone(),
        is_folder_kept: true,
        routes: setup::routes(&settings.config, &arguments.routes)?,
        lowerings: arguments.lowerings.clone(),
        self_tests: Default::default(),
    };
    let tables =
        if arguments.tables.is_empty() { &Table::FIELD_QUESTIONS[..] } else { &arguments.tables };
    let bar = ProgressBar::new(0).with_style(ProgressStyle::with_template(
        "{bar:30} {pos}/{len} routes for {msg} {elapsed}",
    )?);
    let mut verdicts = Vec::new();
    for (number, &table) in (1..).zip(tables) {
        bar.set_message(format!("{table}, table {number} of {}", tables.len()));
        let mut cells = matrix.measure(table, &Routes(&bar))?;
        let is_named = |cell: &Cell| {
            arguments.rows.iter().any(|row| cell.row.to_lowercase().contains(&row.to_lowercase()))
        };
        let left_out =
            cells.extract_if(.., |cell| !arguments.rows.is_empty() && !is_named(cell)).last();
        let text = match (arguments.json, arguments.markdown) {
            _ if let Some(Cell { row, .. }) = left_out.filter(|_| cells.is_empty()) => {
                bar.suspend(|| {
                    eprintln!("No row of the {table} table matches --row. One is called {row:?}.")
                });
                continue;
            }
            _ if cells.is_empty() => {
                bar.suspend(|| eprintln!("The {table} table is empty. `canonball doctor` lists the routes that can run."));
                continue;
            }
            (true, _) => cells.iter().map(|cell| json_line("cell", cell)).join("\n"),
            (_, true) => Grid::of(table, &cells).markdown(),
            _ => Grid::of(table, &cells).terminal(arguments.verbose),
        };
        print_beside(&bar, &text)?;
        if let Some((url, client)) = &server {
            send(client, &cells)
                .with_context(|| format!("cannot send the {table} table to {url}"))?;
        }
        verdicts.extend(cells.iter().map(|cell| cell.verdict));
    }
    bar.finish_and_clear();
    ensure!(!verdicts.is_empty(), "nothing could be measured");
    Ok(ExitCode::from(u8::from(verdicts.iter().any(|verdict| verdict.is_fileable()))))
}

fn send(client: &Client, cells: &[Cell]) -> Result<()> {
    let (stream, worker, processor) =
        (Uuid::new_v4(), "canonball matrix".to_owned(), env::consts::ARCH.to_owned());
    let sender = Upload { stream, worker, processor, ..Upload::default() };
    for (sequence, cells) in (1..).zip(cells.chunks(MAX_ITEMS)) {
        client.send(&Upload { sequence, cells: cells.to_vec(), ..sender.clone() })?;
    }
    Ok(())
}
