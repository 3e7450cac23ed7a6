//! The search: programs and their inputs, a LibAFL campaign over them, and the reducer.
//!
//! Nothing here knows of tools. A campaign sees them through [`Observation`]s, and the reducer through a
//! predicate.

mod campaign;
mod coverage;
mod generate;
mod inputs;
mod mutate;
mod pattern;
mod reduce;
mod retype;
mod search;
mod values;

pub use campaign::{Accepts, Aim, Campaign, Lesson, MAX_CORPUS, Observation};
pub use coverage::Behaviour;
pub use generate::{Focus, Language, SignIdiom, Strict, sample};
use generate::{Palette, generate};
pub use inputs::{inputs_for, obscurity};
pub use mutate::MAX_MUTABLE_INSTRUCTIONS;
pub use pattern::{Likeness, likeness};
pub use reduce::{Case, Round, reduce};
pub use search::Search;

#[cfg(test)]
mod properties;
