//! The campaign driver. `canonball fuzz` and a fleet's workers run the same one, and differ only in the
//! [`Sink`] that takes its results.

mod backlog;
mod corpus;
mod draws;
mod driver;
mod duplicates;
mod local;
mod obstacles;
mod plan;
mod reduction;
mod schedule;
mod search;
mod seeds;
mod shared;
mod sink;
mod turn;

pub use driver::run;
pub use local::LocalSink;
pub use plan::{Plan, Target};
pub use seeds::Seeds;
pub(crate) use sink::Sink;
