//! Small files that spare the next start some work. Any of them may be missing.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use itertools::Itertools;
use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_128;

const MOST_FILES: usize = 512;

pub(crate) struct CacheEntry(PathBuf);

impl CacheEntry {
    pub(crate) fn new(folder: &Path, key: impl Serialize) -> Result<Self> {
        let key = serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), key))?;
        Ok(Self(folder.join(format!("{:032x}.json", xxh3_128(&key)))))
    }

    pub(crate) fn load<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&fs::read(&self.0).ok()?).ok()
    }

    /// Only the newest files stay.
    pub(crate) fn store(&self, value: impl Serialize) -> Result<()> {
        let folder = self.0.with_file_name("");
        fs::create_dir_all(&folder)?;
        // Another process may be reading it.
        let draft = tempfile::NamedTempFile::new_in(&folder)?;
        fs::write(&draft, serde_json::to_vec(&value)?)?;
        draft.persist(&self.0)?;
        let files = fs::read_dir(&folder)?
            .flatten()
            .sorted_by_cached_key(|file| file.metadata().and_then(|about| about.modified()).ok());
        Ok(files.rev().skip(MOST_FILES).try_for_each(|file| fs::remove_file(file.path()))?)
    }
}
