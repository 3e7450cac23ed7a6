//! The commands that say what the installed tools and devices can do.

use std::path::PathBuf;

use canonball_findings::Table;
use clap::{Args, value_parser};
use itertools::Itertools;
use strum::VariantArray;

use super::fleet;

#[derive(Args)]
pub(crate) struct Matrix {
    /// canonicalize, sign, nvvm, classify, minmax, portability or support [default: the first five]
    #[arg(value_name = "TABLE", value_parser = table)]
    pub(crate) tables: Vec<Table>,

    /// Measure this route as a column, in place of the table's default routes; may be repeated
    #[arg(long = "route", value_name = "ROUTE")]
    pub(crate) routes: Vec<String>,

    /// Also measure your own lowering of canonicalize, written as one function for each float type; may be repeated
    #[arg(long = "lowering", value_name = "FILE.ll")]
    pub(crate) lowerings: Vec<String>,

    /// Show only the rows whose names hold this text, in any letter case; may be repeated
    #[arg(long = "row", value_name = "TEXT")]
    pub(crate) rows: Vec<String>,

    /// The number of threads [default: one for each processor]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub(crate) jobs: Option<u16>,

    /// The folder in which to save the programs that reproduce the cells
    #[arg(long, value_name = "DIR", default_value = "canonball-matrix")]
    pub(crate) out: PathBuf,

    /// Send the tables to this server too, such as http://127.0.0.1:8470; that needs a worker's token
    #[arg(long, value_name = "URL")]
    pub(crate) server: Option<String>,

    #[command(flatten)]
    pub(crate) credentials: fleet::Credentials,

    /// Print the command that reproduces each cell
    #[arg(long, short)]
    pub(crate) verbose: bool,

    /// Print Markdown
    #[arg(long, conflicts_with = "json")]
    pub(crate) markdown: bool,

    /// Print JSON Lines
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Doctor {
    /// Run programs with known answers on every device, and say which devices can be trusted
    #[arg(long)]
    pub(crate) self_test: bool,

    /// Print JSON Lines
    #[arg(long)]
    pub(crate) json: bool,
}

fn table(text: &str) -> Result<Table, String> {
    text.parse().map_err(|_| format!("the tables are {}", Table::VARIANTS.iter().join(", ")))
}
