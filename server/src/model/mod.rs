//! The types that the store, the domain and the pages share. Nothing here does I/O.

mod event;
mod facet;
mod paging;
mod query;
mod report;
mod role;
mod search_keys;
mod text;
mod traits;
mod triage;

pub(crate) use event::Event;
pub(crate) use facet::{Facet, FacetCounts};
pub(crate) use paging::{Cursor, Matches};
pub(crate) use query::{FindingQuery, Order};
pub(crate) use report::Report;
pub use role::Role;
pub(crate) use search_keys::{RegressionRange, SearchKeys};
pub(crate) use text::{is_web_address, one_line};
pub(crate) use traits::Traits;
pub(crate) use triage::{Triage, TriageStatus};
