//! Probes: small programs that show, before a campaign, what a route's tools fail on or weaken.

mod cache;
mod gaps;
mod programs;
mod survey;

pub use survey::{FailedProbes, Survey};
