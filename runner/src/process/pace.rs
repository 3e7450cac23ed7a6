//! How quick each tool has been, so that a search need not wait out the whole time limit at each hang.

use std::{
    ffi::{OsStr, OsString},
    time::Duration,
};

use foldhash::HashMap;
use parking_lot::Mutex;

/// To start a tool takes about as long as so many programs do.
const PROGRAMS_PER_START: u32 = 100;
/// A run is overdue once it has taken so many times what the tool's slowest pace would give.
const MARGIN: u32 = 4;

/// For each tool, the longest that a program has taken in a run that succeeded.
#[derive(Default)]
pub(super) struct Paces(Mutex<HashMap<OsString, Duration>>);

impl Paces {
    pub(super) fn record(&self, tool: &OsStr, programs: u32, took: Duration) {
        let mut paces = self.0.lock();
        let slowest = paces.entry(tool.to_owned()).or_default();
        *slowest = (took / (programs + PROGRAMS_PER_START)).max(*slowest);
    }

    /// `None` until the tool has succeeded once.
    pub(super) fn overdue_after(&self, tool: &OsStr, programs: u32) -> Option<Duration> {
        Some(*self.0.lock().get(tool)? * (programs + PROGRAMS_PER_START) * MARGIN)
    }
}
