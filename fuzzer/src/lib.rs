//! The search for divergences, and their reduction.
//!
//! The generator, the LibAFL engine and the reducer know nothing of tools: the engine sees them through
//! [`Observation`]s, and the reducer through a predicate. [`BatchResults`] and the [`Minimizer`] join them to
//! the runner.

mod batch_results;
mod coverage;
mod engine;
mod generate;
mod minimize;
mod pattern;
mod portability;
mod reduce;
mod retype;
mod tally;
mod throughput;

pub use batch_results::{BatchResults, search_inputs};
pub use coverage::Behaviour;
pub use engine::{Accepts, Aim, Feedback, Fuzzer, MAX_CORPUS, Observation};
pub use generate::{Focus, MAX_MUTABLE_INSTRUCTIONS, SignIdiom, Strict, sample};
pub use minimize::{Archive, Divergent, Minimized, Minimizer};
pub use pattern::{Likeness, likeness};
pub use portability::{Difference, Differences};
pub use reduce::{Case, Round, reduce};
pub use tally::Tally;
pub use throughput::{Throughput, throughput};

#[cfg(test)]
mod properties;
