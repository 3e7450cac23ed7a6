//! The search for divergences, and their reduction.
//!
//! The generator, the LibAFL engine and the reducer know nothing of tools: the engine sees them through
//! observations, and the reducer through a predicate. The [`RouteExecutor`] and the [`Minimizer`] join them to
//! the runner.

mod coverage;
mod divergent;
mod engine;
mod executor;
mod generate;
mod ingredients;
mod minimize;
mod portability;
mod reduce;
mod retype;
mod tally;
mod throughput;

pub use coverage::ShapeCounts;
pub use divergent::Divergent;
pub use engine::{Aim, Commons, Fuzzer, Gains};
pub use executor::{BatchResults, RouteExecutor, search_inputs};
pub use generate::{Focus, MAX_MUTABLE_INSTRUCTIONS, SignIdiom, Strict, sample};
pub use ingredients::Ingredients;
pub use minimize::{Archive, Minimized, Minimizer};
pub use portability::{Difference, Differences};
pub use reduce::{Case, Round, reduce};
pub use tally::Tally;
pub use throughput::{Throughput, throughput};

#[cfg(test)]
mod properties;
