//! Coverage without an instrumented compiler: what has been sent to a route, and what its tools did with it.

mod rewrites;
mod shapes;
mod site;

pub(crate) use rewrites::{Survival, change, fusion, is_tight};
pub(crate) use shapes::SentShapes;
pub use shapes::ShapeCounts;
pub(crate) use site::{Feature, feature};
