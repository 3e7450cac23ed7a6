//! The dashboard. A page shows what the API gives at the same path. Templates escape every value, and
//! only what `drawing::markdown` writes is marked safe.

mod answer;
mod campaigns;
mod comparisons;
mod downloads;
mod drawing;
mod filing;
mod finding;
mod fleet;
mod frame;
mod list;
mod outcome;
mod overview;
mod queue;
mod routes;
mod session;
mod tables;
mod triage;

pub(super) use answer::{answer_a_browser, error_page};
pub(super) use routes::{routes, sign_in_routes};
