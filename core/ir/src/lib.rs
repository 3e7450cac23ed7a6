//! Typed SSA programs with their floating-point environment.
//!
//! This crate says what a program *is*. What it may return is the oracle's business, and how it is
//! spelled is the formats'. Floats are always stored as bits.

mod builder;
mod environment;
mod expression;
mod flags;
mod float;
pub mod integer;
mod literal;
mod normalize;
mod op;
mod origin;
mod parse;
mod program;
mod row;
mod types;
mod typing;
mod validate;

pub use builder::Builder;
pub use environment::{Controls, DenormalMode, Denormals, Dialect, Environment, InstructionSet};
pub use flags::{Flags, Rounding};
pub use float::{Classes, Float, PerFormat};
pub use literal::{Lane, Literal};
pub use op::{
    FormulaOp, IntOp, IntPredicate, MathOp, Op, Relations, Resize, ShuffleMask, SignOp, ToIntOp,
};
pub use origin::{Area, FunctionText, Holder, Interface, Place};
pub use parse::LiteralError;
pub use program::{BlockId, Def, Inst, Program, Promise, Terminator, Value, ValueId};
pub use row::{Identities, Monotonicity, Row, Typing, Undefined};
pub use types::{MAX_LANES, Scalar, Type};
pub use validate::{Invalid, MAX_BLOCKS, MAX_VALUES};
