//! Output that leaves the server: reproducers in folders, and reports in issue trackers.

mod error;
mod folder;
mod hosted;
pub(crate) mod marker;
mod reproducers;
mod tracker;

pub(crate) use error::TrackerError;
pub(crate) use reproducers::archive;
pub use reproducers::{folder_name, write_folder, write_reproducer};
pub use tracker::{Tracker, TrackerSettings};
