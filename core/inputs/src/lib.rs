//! The values that programs are tried on: special ones, awkward ones, and those at which a program's
//! comparisons turn.

mod poison;
mod sampling;
mod search;
pub mod values;

pub use poison::with_poison;
pub use sampling::{inputs_for, obscurity, within_limits};
pub use search::Search;
