//! What each contract permits a program to return.
//!
//! There are two tiers, and both read the same [`Contract`]. [`execute`] runs a column of inputs on
//! vector instructions with every free choice made, which gives one legal result each.
//! [`Permitted`] gives every legal result of one input, in software arithmetic. A [`Referee`] uses
//! the first to spare the second.
//!
//! A permitted set may err only by being too large, and an execution is never approximate.

mod arithmetic;
mod citation;
mod columns;
mod contract;
mod drift;
mod elementary;
mod formula;
mod freedom;
mod guarantee;
mod permitted;
mod real;
mod referee;
mod sets;
mod verdict;
mod violation;

use citation::{Spec, Specs};
pub use columns::{Choices, Column, Execution, Inputs, execute};
pub use contract::{Contract, Declared};
pub use drift::Drift;
pub use freedom::{Freedom, Freedoms};
pub use guarantee::Guarantee;
pub use permitted::{Outcome, Permitted, PermittedRange, Ruling, Standing};
pub use real::Real;
pub use referee::{ColumnRuling, Referee};
pub use verdict::Verdict;

#[cfg(test)]
mod tests;
