//! A table of `canonball matrix`, for a terminal or for a tracker. Routes are long, so columns are numbered.

use std::cmp::max;

use canonball_findings::{Answer, Cell, Table};
use canonball_oracle::Verdict;
use canonball_report::code_span;
use console::{Style, style};
use itertools::Itertools;

use crate::output::printable;

pub(crate) struct Grid<'a> {
    table: Table,
    columns: Vec<&'a str>,
    /// Each with a place for every column.
    rows: Vec<(&'a str, Vec<Option<&'a Cell>>)>,
}

impl<'a> Grid<'a> {
    pub(crate) fn of(table: Table, cells: &'a [Cell]) -> Self {
        let columns = cells.iter().map(|cell| cell.column.as_str()).unique().collect_vec();
        let by_row = cells.iter().into_group_map_by(|cell| cell.row.as_str());
        let at = |row: &str, column: &str| {
            by_row[row].iter().copied().find(|cell| cell.column == column)
        };
        let row = |name| (name, columns.iter().map(|column| at(name, column)).collect());
        let rows = cells.iter().map(|cell| cell.row.as_str()).unique().map(row).collect();
        Self { table, columns, rows }
    }

    /// What follows the name of a column whose device cannot be trusted.
    fn warning(&self, column: &str) -> &'static str {
        let mut cells = self.rows.iter().flat_map(|(_, cells)| cells).flatten();
        let has_failed = cells.any(|cell| cell.column == column && cell.failed_self_test.is_some());
        if has_failed { " (NOT TRUSTED: it fails `canonball doctor --self-test`)" } else { "" }
    }

    /// A line of verdicts for each row, and below it what its cells say.
    pub(crate) fn terminal(&self, with_commands: bool) -> String {
        let title = self.table.to_string();
        let first = self.rows.iter().map(|(name, _)| name.chars().count()).fold(title.len(), max);
        let width = |column: usize| {
            let cells = self.rows.iter().flat_map(|(_, cells)| cells[column]);
            cells.map(|cell| cell.verdict.to_string().len()).fold(4, max)
        };
        let widths = (0..self.columns.len()).map(width).collect_vec();
        let mut lines = (1..)
            .zip(&self.columns)
            .map(|(number, column)| {
                format!("[{number}] {}{}", printable(column), self.warning(column))
            })
            .collect_vec();
        let numbers = (1..)
            .zip(&widths)
            .map(|(number, width)| format!("{:width$}", format!("[{number}]")))
            .join("  ");
        lines.push(style(format!("\n{title:first$}  {}", numbers.trim_end())).bold().to_string());
        let verdict = |(cell, width): (&Option<&Cell>, &usize)| match cell {
            Some(Cell { verdict, .. }) => {
                colour(*verdict).apply_to(format!("{:width$}", verdict.to_string())).to_string()
            }
            None => " ".repeat(*width),
        };
        for (name, cells) in &self.rows {
            let verdicts = cells.iter().zip(&widths).map(verdict).join("  ");
            lines.push(format!("{:first$}  {}", printable(name), verdicts.trim_end()));
            for detail in details(cells, with_commands) {
                lines.push(format!("    {}", style(printable(&detail)).dim()));
            }
        }
        lines.join("\n") + "\n"
    }

    /// Whatever came from a tool is in a code span, so it stays text.
    pub(crate) fn markdown(&self) -> String {
        let Self { table, columns, rows } = self;
        let code = |text: &str| code_span(printable(text));
        let in_table = |text: &str| code(text).replace('|', "\\|");
        let key = (1..)
            .zip(columns)
            .map(|(number, column)| format!("{number}. {}{}", code(column), self.warning(column)))
            .join("\n");
        let (numbers, rule) = ((1..=columns.len()).join(" | "), "---|".repeat(columns.len()));
        let cell = |cell: &Option<&Cell>| match cell {
            Some(cell) => format!("**{}** {}", cell.verdict, in_table(&cell.text)),
            None => String::new(),
        };
        let (mut body, mut commands) = (Vec::new(), Vec::new());
        for (name, cells) in rows {
            body.push(format!("| {} | {} |", in_table(name), cells.iter().map(cell).join(" | ")));
            for (number, cell) in numbered(cells) {
                commands.push(format!("- {}, {number}: {}", code(name), code(&cell.command)));
            }
        }
        format!(
            "### {table}\n\n{key}\n\n| | {numbers} |\n|---|{rule}\n{}\n\n<details><summary>The command for each cell</summary>\n\n{}\n\n</details>\n",
            body.join("\n"),
            commands.join("\n")
        )
    }
}

/// The cells of a row, each with the number of its column.
fn numbered<'a>(row: &[Option<&'a Cell>]) -> impl Iterator<Item = (usize, &'a Cell)> {
    (1..).zip(row).filter_map(|(number, cell)| Some((number, (*cell)?)))
}

/// What the cells of a row say, each saying once.
fn details(row: &[Option<&Cell>], with_commands: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for text in row.iter().flatten().map(|cell| &cell.text).unique() {
        let saying_it = numbered(row).filter(|(_, cell)| cell.text == *text);
        lines.push(format!("[{}] {text}", saying_it.map(|(number, _)| number).join(",")));
    }
    if with_commands {
        lines.extend(numbered(row).map(|(number, cell)| format!("[{number}] {}", cell.command)));
    }
    lines
}

fn colour(answer: Answer) -> Style {
    match answer {
        Answer::Judged(Verdict::Agree | Verdict::Unchanged) => Style::new().green(),
        Answer::Judged(Verdict::Legal) => Style::new().cyan(),
        Answer::Judged(Verdict::Disputed | Verdict::Unjudged) => Style::new().yellow(),
        Answer::NotOffered | Answer::Judged(Verdict::Unsupported) => Style::new().dim(),
        Answer::Judged(_) => Style::new().red().bold(),
    }
}
