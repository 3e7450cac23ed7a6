//! The forms of output that the commands share.

use std::collections::BTreeMap;

use canonball_findings::Severity;
use canonball_oracle::Verdict;
use canonball_report::in_a_sentence;
use indicatif::HumanCount;
use itertools::Itertools;
use serde::Serialize;

/// The exit status after an error, or when nothing could be judged.
pub(crate) const FAILED: u8 = 2;

/// A file's text must not steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// An error with its causes, on one line whatever they hold.
pub(crate) fn one_line(error: &anyhow::Error) -> String {
    printable(&format!("{error:#}"))
}

pub(crate) fn print_error(error: &anyhow::Error) {
    eprintln!("canonball: {}", one_line(error));
}

/// One line of `--json`.
pub(crate) fn json_line(kind: &str, fields: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Line<'a, T> {
        r#type: &'a str,
        #[serde(flatten)]
        fields: T,
    }
    serde_json::to_string(&Line { r#type: kind, fields }).expect("the output is plain data")
}

pub(crate) fn verdict_counts(counts: &BTreeMap<Verdict, u64>) -> String {
    counts.iter().map(|(verdict, &count)| format!("{} {verdict}", HumanCount(count))).join(", ")
}

/// The lines of a table whose first row is its heading.
pub(crate) fn aligned(rows: &[Vec<String>], gap: &str) -> Vec<String> {
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
    let widths = (0..rows[0].len()).map(width).collect_vec();
    let line = |row: &Vec<String>| {
        row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).join(gap)
    };
    rows.iter().map(|row| printable(line(row).trim_end())).collect()
}

/// Such as `medium; it needs a signalling NaN`.
pub(crate) fn severity(severity: Severity, preconditions: &[String]) -> String {
    match preconditions {
        [] => severity.to_string(),
        _ => format!("{severity}; it needs {}", in_a_sentence(preconditions)),
    }
}
