//! A tool's version. To ask takes a process, so the answer is kept for as long as the file stays the same.

use std::{
    env,
    fs::File,
    io::{self, Read},
    os::unix::fs::MetadataExt,
    path::Path,
};

use xxhash_rust::xxh3::Xxh3;

use super::prefix::version_in;
use crate::{Settings, cache::CacheEntry, process::Shell};

/// `None` if it does not start. One that tells no version, as `spirv-cross` does not, is known by its contents.
pub(super) fn of(path: &Path, shell: &Shell, settings: &Settings) -> Option<String> {
    let entry = settings.cache.as_deref().and_then(|folder| entry_for(path, folder));
    if let Some(known) = entry.as_ref().and_then(CacheEntry::load) {
        return Some(known);
    }
    let banner = shell.run(path, ["--version"], 0).ok()?.unwrap_or_default();
    let Some(version) = version_in(&banner) else {
        return content_hash(path).ok().map(|hash| format!("build-{:08x}", hash as u32));
    };
    if let Some(Err(error)) = entry.map(|entry| entry.store(version)) {
        tracing::debug!("the version of {path:?} cannot be kept for next time: {error}");
    }
    Some(version.to_owned())
}

/// A script has none, since it may run another tool each time.
fn entry_for(path: &Path, folder: &Path) -> Option<CacheEntry> {
    let (mut file, mut magic) = (File::open(path).ok()?, [0; 4]);
    file.read_exact(&mut magic).ok().filter(|()| magic == *b"\x7fELF")?;
    let about = file.metadata().ok()?;
    let identity = (about.dev(), about.ino(), about.size(), about.ctime(), about.ctime_nsec());
    CacheEntry::new(folder, (path, identity, env::var_os("LD_LIBRARY_PATH"))).ok()
}

fn content_hash(path: &Path) -> io::Result<u128> {
    let mut hasher = Xxh3::new();
    io::copy(&mut File::open(path)?, &mut hasher).map(|_| hasher.digest128())
}
