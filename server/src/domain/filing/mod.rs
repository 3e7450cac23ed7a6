//! Reports for issue trackers. The server drafts one, a person approves it, and it is delivered once.

mod approval;
mod reporter;

pub(crate) use approval::{approve, obstacle_to_filing, trackers_for};
pub(crate) use reporter::deliver_forever;
