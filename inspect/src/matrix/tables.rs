//! Which file measures each table.

use anyhow::Result;
use canonball_findings::{Cell, Table};

use super::{Matrix, canonicalize, classify, gathered, lab::Lab, libclc, minmax, nvvm, sign};
use crate::Progress;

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
