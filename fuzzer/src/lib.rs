//! The search: programs and their inputs, a LibAFL campaign over them, and the reducer.
//!
//! Nothing here knows of tools. A campaign sees them through [`Target`], and the reducer through a
//! predicate.

mod campaign;
mod compose;
mod coverage;
mod inputs;
mod mutate;
mod palette;
mod reduce;
mod values;

pub use campaign::{Campaign, Observation, Target};
pub use compose::generate;
pub use coverage::rewrite_coverage;
pub use inputs::{inputs_for, obscurity};
pub use palette::Palette;
pub use reduce::{Case, Round, ingredients, reduce};

#[cfg(test)]
mod properties;
