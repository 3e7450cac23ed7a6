//! What the request handlers and the background tasks of one process share.

mod metrics;
mod options;
mod state;

pub use options::Options;
pub(crate) use state::App;
