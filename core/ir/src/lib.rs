//! Typed SSA programs with their floating-point environment.
//!
//! This crate says what a program *is*. What it may return is the oracle's business, and how it is
//! spelled is the formats'. Floats are always stored as bits.

mod builder;
mod environment;
mod expression;
mod float;
mod literal;
mod op;
mod program;
mod types;
mod validate;

pub use builder::Builder;
pub use environment::{DenormalMode, Denormals, Environment};
pub use float::{Classes, Float};
pub use literal::{Lane, Literal, LiteralError};
pub use op::{Flags, IntOp, IntPredicate, MathOp, Op, Relations, Resize, ShuffleMask, SignOp};
pub use program::{BlockId, Def, Inst, Program, Terminator, Value, ValueId};
pub use types::{MAX_LANES, Scalar, Type};
pub use validate::{Invalid, MAX_BLOCKS, MAX_VALUES};
