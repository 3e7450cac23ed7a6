//! The dashboard. A page shows what the API gives at the same path. Templates escape every value, and
//! only what `drawing::markdown` writes is marked safe.

mod campaigns;
mod comparisons;
mod drawing;
mod failure;
mod filing;
mod finding;
mod fleet;
mod frame;
mod list;
mod overview;
mod routes;
mod session;
mod tables;
mod triage;

pub(super) use failure::{error_page, show_errors};
pub(super) use routes::{routes, sign_in_routes};
