//! The cells of `canonball matrix`: measured answers that are worth having even where nothing is wrong.

use std::fmt;

use canonball_formats::{
    Format,
    llvm::{Style, write_program},
    numbered, write_module,
};
use canonball_ir::{Dialect, Literal, Program};
use canonball_oracle::Verdict;
use canonball_route::Route;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(Serialize, Deserialize, ToSchema, strum::Display, strum::EnumString, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Table {
    Canonicalize,
    Sign,
    Nvvm,
    Classify,
    Minmax,
    Portability,
    Support,
}

impl Table {
    /// The other two are gathered from campaigns.
    pub const FIELD_QUESTIONS: [Self; 5] =
        [Self::Canonicalize, Self::Sign, Self::Nvvm, Self::Classify, Self::Minmax];

    /// What measures that row again, for a cell whose own files are not kept. Without a route, it
    /// measures the table's own.
    pub fn command(self, route: Option<&str>, row: &str) -> String {
        let quoted = |word| shlex::try_quote(word).unwrap_or_default();
        let route = route.map(|route| format!(" --route {}", quoted(route))).unwrap_or_default();
        format!("canonball matrix {self}{route} --row={} --verbose", quoted(row))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// The device or the target does not have the type or the mode, so nothing was run.
    NotOffered,
    #[serde(untagged)]
    Judged(Verdict),
}

impl Answer {
    pub fn is_fileable(self) -> bool {
        matches!(self, Self::Judged(verdict) if verdict.is_fileable())
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotOffered => f.pad("not offered"),
            Self::Judged(verdict) => verdict.fmt(f),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Cell {
    pub table: Table,
    pub row: String,
    /// A route with its versions and its device, and whatever else the column varies.
    pub column: String,
    #[schema(value_type = String)]
    pub verdict: Answer,
    /// What was seen.
    pub text: String,
    /// What shows it again, in the folder where the table was made.
    pub command: String,
    /// One that shows it, in LLVM's syntax.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// What its device got wrong in the self-test. Such a cell says nothing of the compilers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_self_test: Option<String>,
}

impl Cell {
    pub const MAX_PROGRAM_BYTES: usize = 16 * 1024;

    /// The `portability` table's cell for the legal result of a `program` on one `input`.
    pub fn of_portability(
        (row, text): (String, String),
        program: &Program,
        dialect: Dialect,
        input: &[Literal],
        route: &Route,
    ) -> Self {
        Self {
            table: Table::Portability,
            row,
            column: route.to_string(),
            verdict: Answer::Judged(Verdict::Legal),
            text,
            command: Self::command_with(program, dialect, input, route),
            program: Some(write_program(program)),
            failed_self_test: None,
        }
    }

    /// For a cell that came of a search, which another search may not repeat. It holds its own program.
    fn command_with(
        program: &Program,
        dialect: Dialect,
        input: &[Literal],
        route: &Route,
    ) -> String {
        let module = write_module(&numbered([program]), dialect, Style::STORED);
        let extension =
            if module.format() == Format::Spirv { "spvasm" } else { module.format().extension() };
        let (listing, file) = (module.listing().unwrap_or_default(), format!("cell.{extension}"));
        let lines = listing.lines().map(str::trim).filter(|line| !line.is_empty());
        let (route, input) = (route.to_string(), input.iter().join(","));
        let [lines, options] = [lines.collect(), vec!["--route", &route, "--input", &input]]
            .map(|words| shlex::try_join(words).unwrap_or_default());
        format!("printf '%s\\n' {lines} >{file} && canonball check {file} {options}")
    }
}
