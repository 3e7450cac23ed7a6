//! All the SQL, with one file for each subject. Nothing here judges a program or knows of HTTP.
//!
//! The compiler checks each query against `.sqlx`. After changing a query or a migration, run `./x sql`.

pub(crate) mod campaigns;
pub(crate) mod cells;
pub(crate) mod corpus;
pub(crate) mod events;
pub(crate) mod filings;
pub(crate) mod findings;
pub(crate) mod health;
pub(crate) mod job_records;
pub(crate) mod jobs;
pub(crate) mod leases;
pub(crate) mod notes;
pub(crate) mod retention;
pub(crate) mod rounds;
pub(crate) mod samples;
pub(crate) mod search;
pub(crate) mod signatures;
pub(crate) mod statistics;
pub(crate) mod streams;
pub(crate) mod tokens;
pub(crate) mod trackers;
pub(crate) mod workers;

pub(crate) use events::StoredEvent;
pub(crate) use filings::{Filing, FilingState};
pub(crate) use findings::{Confirmation, StoredFinding};
pub(crate) use job_records::JobRecord;
pub(crate) use jobs::{JobKind, LockedJob, NewJob, StoredTask};
pub(crate) use leases::ClaimedJob;
pub(crate) use rounds::{DeviceResult, DeviceRun, Disagreement, Round};
pub(crate) use samples::Sample;
pub(crate) use search::Findings;
pub(crate) use statistics::{Activity, Period};
pub use tokens::TokenRecord;
pub(crate) use trackers::TrackerLease;
pub(crate) use workers::Worker;
