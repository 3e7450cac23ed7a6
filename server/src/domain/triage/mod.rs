//! What people decide about a finding, and the history of those decisions.

mod change;
mod record;
mod refusals;
mod undo;

pub(crate) use change::{Change, apply};
pub(crate) use record::{load, record};
pub(crate) use undo::{obstacle_to_undoing, undo};
