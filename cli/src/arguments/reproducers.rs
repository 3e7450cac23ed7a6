//! The commands that take reproducers.

use std::path::PathBuf;

use canonball_protocol::FILTERS;
use canonball_report::Export;
use clap::Args;
use itertools::Itertools;
use strum::VariantArray;

use super::{Limits, query};

#[derive(Args)]
pub(crate) struct Retest {
    /// A reproducer's folder, or a folder that holds several
    #[arg(value_name = "REPRODUCER", required = true)]
    pub(crate) paths: Vec<PathBuf>,

    /// The build to try: a version, a label from canonball.toml, a build or install folder, or the path of one tool [default: the recorded versions, or else the newest]
    #[arg(long = "with", value_name = "VERSION-OR-PATH")]
    pub(crate) build: Option<String>,

    #[command(flatten)]
    pub(crate) limits: Limits,

    /// Print JSON Lines
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct ExportTo {
    /// A reproducer's folder, or a folder that holds several [default: the server's findings that match the filters]
    #[arg(value_name = "REPRODUCER", conflicts_with_all = FILTERS.map(|filter| filter.name))]
    pub(crate) paths: Vec<PathBuf>,

    /// markdown, lit, alive2, link, spvasm, vkrunner, folder for a whole reproducer, or brief for only a maintainer's files [default: lit for a server's findings, and otherwise folder]
    #[arg(long, value_name = "FORMAT", value_parser = export)]
    pub(crate) format: Option<Form>,

    /// The folder to write into [default: standard output]
    #[arg(long, value_name = "DIR", required_unless_present = "format")]
    pub(crate) out: Option<PathBuf>,

    /// With --format brief, a TOML file that gives each report its root cause and its upstream link
    #[arg(long, value_name = "FILE")]
    pub(crate) causes: Option<PathBuf>,

    /// Do not try the findings and their tests on each installed version
    #[arg(long)]
    pub(crate) unchecked: bool,

    #[command(flatten)]
    pub(crate) limits: Limits,

    #[command(flatten)]
    pub(crate) selection: query::Selection,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    File(Export),
    Folder,
    Brief,
}

fn export(text: &str) -> Result<Form, String> {
    match &*text.to_ascii_lowercase() {
        "folder" => Ok(Form::Folder),
        "brief" => Ok(Form::Brief),
        _ => text.parse().map(Form::File).map_err(|_| {
            format!("the formats are {}, folder, brief", Export::VARIANTS.iter().join(", "))
        }),
    }
}
