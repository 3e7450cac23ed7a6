//! How `query` and `export` find the token of a running `canonball up` of the same user.
//!
//! `up` keeps it in a file that is named after its address, and locked for as long as it listens there.
//! So the token is never sent to whatever listens at that address later.

use std::{
    fs::{self, File, OpenOptions, TryLockError},
    io::{self, Read, Write},
    net::SocketAddr,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::setup::data_folder;

/// Until it is dropped.
pub(crate) struct Offer {
    path: PathBuf,
    _locked: File,
}

fn path(address: SocketAddr) -> Result<PathBuf> {
    Ok(data_folder(None)?.join("running").join(address.to_string()))
}

/// An empty file that only this user can read.
pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path)
}

pub(crate) fn offer(address: SocketAddr, token: &str) -> Result<Offer> {
    let path = path(address)?;
    let write = || {
        fs::create_dir_all(path.with_file_name(""))?;
        let mut file = create_private(&path)?;
        file.write_all(token.as_bytes())?;
        file.lock().map(|()| file)
    };
    Ok(Offer { _locked: write().with_context(|| format!("cannot write {path:?}"))?, path })
}

impl Drop for Offer {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The address itself in place of `localhost`, which has others too, and the token for it.
pub(crate) fn find(url: &str) -> Option<(String, String)> {
    let address =
        url.strip_prefix("http://")?.trim_end_matches('/').replace("localhost", "127.0.0.1");
    let (mut file, mut token) =
        (File::open(path(address.parse().ok()?).ok()?).ok()?, String::new());
    file.read_to_string(&mut token).ok()?;
    matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))
        .then(|| (format!("http://{address}"), token))
}
