//! The search: programs and their inputs, a LibAFL campaign over them, and the reducer.
//!
//! Nothing here knows of tools. A campaign sees them through [`Target`], and the reducer through a
//! predicate.

mod campaign;
mod compose;
mod coverage;
mod flags;
mod idiom;
mod inputs;
mod mutate;
mod palette;
mod reduce;
mod search;
mod values;

pub use campaign::{Campaign, Observation, Target};
pub use compose::{generate, sample};
pub use coverage::rewrite_coverage;
pub use idiom::{SignIdiom, Strict};
pub use inputs::{inputs_for, obscurity};
pub use palette::{Language, Palette};
pub use reduce::{Case, Round, ingredients, reduce};
pub use search::Search;

#[cfg(test)]
mod properties;
