//! Reports for issue trackers. The server drafts one, a person approves it, and it is delivered once.

mod approval;
mod pending;
mod reporter;

pub(crate) use approval::{approve, obstacle_to_filing, suggested_tracker, trackers_for};
pub(crate) use pending::{explained, withdraw};
pub(crate) use reporter::deliver_forever;
