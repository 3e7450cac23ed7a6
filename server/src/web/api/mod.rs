//! The public API, version 1.

pub(super) mod campaigns;
pub(super) mod comparisons;
pub(super) mod filings;
pub(super) mod findings;
pub(super) mod fleet;
pub(super) mod overview;
mod routes;
pub(super) mod tables;
mod triage;

pub(super) use routes::routes;
