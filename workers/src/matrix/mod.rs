//! `canonball matrix`: tables that are measured through the same programs, routes and oracle as a campaign.
//! Each table is a file, which makes specimens, has the [`Lab`] read them on some routes, and words the cells.

mod canonicalize;
mod classify;
mod gathered;
mod lab;
mod libclc;
mod minmax;
mod nvvm;
mod sign;

use std::path::PathBuf;

use anyhow::Result;
use canonball_findings::{Cell, Route, Table};
use canonball_ir::{Controls, Dialect, Environment, Float};
pub(crate) use gathered::{Differences, refusal_cells};
use lab::Lab;

use crate::{
    Pipeline, Progress, Toolchains,
    support::plainest_probe,
    trial::{Batch, Workbench},
};

pub struct Matrix<'a> {
    pub toolchains: &'a Toolchains,
    /// Where the programs go that the cells' commands name.
    pub folder: PathBuf,
    /// In place of each table's own. A table takes those that start in a language that it has.
    pub routes: Vec<Route>,
    /// Files for `lower(FILE)`.
    pub lowerings: Vec<String>,
}

impl Matrix<'_> {
    /// Counts routes as chunks of `progress`. A route whose tools or device are missing has no column.
    pub fn measure(&self, table: Table, progress: &dyn Progress) -> Result<Vec<Cell>> {
        let lab = Lab { matrix: self, table, progress };
        match table {
            Table::Canonicalize => canonicalize::measure(&lab),
            Table::Sign => sign::measure(&lab),
            Table::Nvvm => nvvm::measure(&lab),
            Table::Classify => Ok([classify::measure(&lab)?, libclc::measure(&lab)?].concat()),
            Table::Minmax => minmax::measure(&lab),
            Table::Portability => gathered::portability(&lab),
            Table::Support => gathered::support(&lab),
        }
    }
}

/// SignedZeroInfNanPreserve for float if the route takes that, and otherwise no mode.
fn strictest_modes(pipeline: &Pipeline, bench: &Workbench) -> Result<Environment> {
    let plain = Environment::plain(pipeline.contract.dialect());
    let strict =
        plain.with_controls(Float::Single, Controls { preserves_specials: true, ..Controls::NONE });
    let probe = plainest_probe(pipeline.contract.dialect()).with_environment(strict);
    let is_taken = pipeline.can_carry(&probe)
        && bench
            .build_alone(pipeline, &Batch::written(vec![&probe], pipeline), 0)?
            .failure
            .is_none();
    Ok(if is_taken { strict } else { plain })
}

/// Part of a file's name.
fn name_of_modes(dialect: Dialect, modes: Environment) -> String {
    format!(
        "{dialect:?}{}",
        if modes.controls(Float::Single).preserves_specials { "-specials" } else { "" }
    )
    .to_lowercase()
}
