//! The types that the store, the domain and the pages share. Nothing here does I/O.

mod event;
mod facet;
mod query;
mod report;
mod role;
mod search_keys;
mod text;
mod triage;

pub(crate) use event::Event;
pub(crate) use facet::{Facet, FacetCounts};
pub(crate) use query::{Cursor, FindingQuery, Order};
pub(crate) use report::Report;
pub use role::Role;
pub(crate) use search_keys::{SearchKeys, regresses_within};
pub(crate) use text::{is_web_address, one_line};
pub(crate) use triage::{Triage, TriageStatus};
