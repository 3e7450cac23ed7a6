//! From forbidden bits to the steps of the route that are to blame for them.

mod chain;
mod rules;
mod suspects;

pub use rules::NoBlame;
pub(crate) use suspects::Suspects;
