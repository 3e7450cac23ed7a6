//! The rules of the service. They call the store and the trackers, and know nothing of HTTP.

pub(crate) mod access;
pub(crate) mod campaigns;
mod comparison;
pub(crate) mod completion;
mod error;
pub(crate) mod filing;
mod grouping;
pub(crate) mod housekeeping;
pub(crate) mod ingest;
mod reduction;
pub(crate) mod reproducers;
pub(crate) mod retests;
pub(crate) mod review;
pub(crate) mod rounds;
pub(crate) mod triage;

pub(crate) use error::{Error, Result, require, require_field};
