//! Results on disk, a file each, until the server has confirmed them.

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use canonball_protocol::{Completion, Upload};
use canonball_runner::require_room;
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;
/// For what the server will never take, and what cannot be read. Only an operator empties it.
const SET_ASIDE: &str = "refused";
const UNFINISHED: &str = "unfinished";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Parcel {
    Upload(Upload),
    Completion(Completion),
}

#[derive(Serialize, Deserialize)]
struct Stored<P> {
    format_version: u32,
    parcel: P,
}

pub(super) struct Spool {
    folder: PathBuf,
    /// Their sizes, by name, which is the order to send them in.
    waiting: BTreeMap<String, u64>,
    /// Those of them that the disk has not taken, and why not. They are sent from memory.
    unwritten: BTreeMap<String, Vec<u8>>,
    problem: Option<String>,
    set_aside_bytes: u64,
    limit: u64,
    /// Locked. The system releases it however the process ends.
    handle: File,
}

impl Spool {
    pub(super) fn open(folder: &Path, limit: u64) -> Result<Self> {
        let handle = fs::create_dir_all(folder.join(SET_ASIDE)).and_then(|()| File::open(folder));
        let handle =
            handle.with_context(|| format!("cannot use {folder:?}; choose another --spool"))?;
        match handle.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another worker is using {folder:?}; give each its own --spool")
            }
            locked => locked.with_context(|| format!("cannot lock {folder:?}"))?,
        }
        let mut spool = Self {
            folder: folder.to_owned(),
            waiting: parcels(folder)?,
            unwritten: BTreeMap::new(),
            problem: None,
            set_aside_bytes: 0,
            limit,
            handle,
        };
        spool.refresh();
        Ok(spool)
    }

    /// An operator may have emptied what was set aside, or the disk.
    pub(super) fn refresh(&mut self) {
        let set_aside = parcels(&self.folder.join(SET_ASIDE));
        self.set_aside_bytes = set_aside.unwrap_or_default().values().sum();
        self.write_out();
    }

    /// Why it cannot keep results, if so.
    pub(super) fn problem(&self) -> Option<String> {
        self.problem.clone()
    }

    /// Fails if a result would not outlast this process.
    pub(super) fn close(&mut self) -> Result<()> {
        self.write_out();
        let (lost, why) = (self.unwritten.len(), self.problem().unwrap_or_default());
        ensure!(lost == 0, "{lost} results could be neither delivered nor kept: {why}");
        Ok(())
    }

    pub(super) fn bytes(&self) -> u64 {
        self.waiting.values().sum::<u64>() + self.set_aside_bytes
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes() >= self.limit || !self.unwritten.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Once this returns, the parcel outlasts a loss of power, unless the spool has a problem.
    pub(super) fn put(&mut self, parcel: &Parcel) -> Result<()> {
        // Completions sort first: a server that has too many jobs takes no uploads until some are done.
        let name = match parcel {
            Parcel::Completion(Completion { lease, .. }) => {
                format!("completion-{}.json", lease.token)
            }
            Parcel::Upload(upload) => {
                format!("upload-{}-{:012}.json", upload.stream, upload.sequence)
            }
        };
        let json = serde_json::to_vec(&Stored { format_version: FORMAT_VERSION, parcel })?;
        self.waiting.insert(name.clone(), json.len() as u64);
        self.unwritten.insert(name, json);
        self.write_out();
        Ok(())
    }

    fn write_out(&mut self) {
        let written = self
            .try_to_write_out()
            .with_context(|| format!("cannot write to the spool {:?}", self.folder));
        self.problem =
            written.and(require_room(&self.folder)).err().map(|error| format!("{error:#}"));
    }

    fn try_to_write_out(&mut self) -> io::Result<()> {
        let draft = self.folder.join(UNFINISHED);
        // Its parcels may all have been sent from memory, which says nothing of the disk.
        if self.problem.is_some() {
            fs::write(&draft, UNFINISHED)?;
        }
        while let Some(entry) = self.unwritten.first_entry() {
            let mut file = File::create(&draft)?;
            file.write_all(entry.get())?;
            file.sync_all()?;
            fs::rename(&draft, self.folder.join(entry.key()))?;
            self.handle.sync_all()?;
            entry.remove();
        }
        Ok(())
    }

    /// The next to send, with its name.
    pub(super) fn first(&mut self) -> Option<(String, Parcel)> {
        loop {
            let name = self.waiting.keys().next()?.clone();
            let json = self
                .unwritten
                .get(&name)
                .cloned()
                .map_or_else(|| fs::read(self.folder.join(&name)), Ok);
            match json.map_err(Into::into).and_then(|json| read(&json)) {
                Ok(parcel) => return Some((name, parcel)),
                Err(error) => self.set_aside(&name, &error),
            }
        }
    }

    /// If the file stays, it is sent again after the next start, which does no harm.
    pub(super) fn remove(&mut self, name: &str) {
        self.waiting.remove(name);
        self.unwritten.remove(name);
        let _ = fs::remove_file(self.folder.join(name));
    }

    pub(super) fn set_aside(&mut self, name: &str, cause: &dyn std::fmt::Display) {
        let kept = self.folder.join(SET_ASIDE).join(name);
        self.set_aside_bytes += self.waiting.remove(name).unwrap_or(0);
        let _ = fs::create_dir_all(self.folder.join(SET_ASIDE)).and_then(|()| {
            match self.unwritten.remove(name) {
                Some(json) => fs::write(&kept, json),
                None => fs::rename(self.folder.join(name), &kept),
            }
        });
        tracing::warn!("{kept:?} cannot be delivered, and is kept there: {cause}");
    }
}

fn parcels(folder: &Path) -> Result<BTreeMap<String, u64>> {
    let mut sizes = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if ["upload-", "completion-"].iter().any(|start| name.starts_with(start)) {
            sizes.insert(name, entry.metadata()?.len());
        }
    }
    Ok(sizes)
}

fn read(json: &[u8]) -> Result<Parcel> {
    let Stored::<serde_json::Value> { format_version, parcel } = serde_json::from_slice(json)?;
    ensure!(
        format_version == FORMAT_VERSION,
        "it has format version {format_version}, and this release reads {FORMAT_VERSION}"
    );
    Ok(serde_json::from_value(parcel)?)
}
