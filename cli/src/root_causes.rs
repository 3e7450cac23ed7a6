//! The file of `export --causes`.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Result, ensure};
use canonball_report::RootCause;
use canonball_runner::read_toml;
use serde::Deserialize;

#[derive(Default, Deserialize)]
pub(crate) struct RootCauses {
    /// For each that has none of its own.
    credit: Option<String>,
    #[serde(flatten)]
    by_folder: BTreeMap<String, RootCause>,
}

impl RootCauses {
    /// A file may cover more findings than the `folders` that are exported, but it must cover those.
    pub(crate) fn read<'f>(path: &Path, folders: impl Iterator<Item = &'f str>) -> Result<Self> {
        let causes: Self = read_toml(path)?;
        for folder in folders {
            ensure!(causes.by_folder.contains_key(folder), "{path:?} has no table [{folder}]");
        }
        Ok(causes)
    }

    pub(crate) fn of(&self, folder: &str) -> Option<RootCause> {
        let own = self.by_folder.get(folder)?.clone();
        Some(RootCause { credit: own.credit.or_else(|| self.credit.clone()), ..own })
    }
}
