//! AMD's GPU assembly, read back and run: one lane of a wave, on gfx8 to gfx12.
//!
//! This is a model of hardware, so it has no permitted sets. Where AMD's documents and published
//! measurements disagree or give only a bound, there are several *readings*, and a [`Launch`] lists the
//! result of each. What the model does not understand is [`Unmodelled`], and never guessed.
//!
//! Unlike the other languages, this one is not lifted to a program. Its code has loops and registers
//! that are written in part, and each use of an estimate must see the same value.

mod alu;
mod chip;
mod code;
mod decode;
mod division;
mod encoding;
mod float;
mod instruction;
mod launch;
mod listing;
mod machine;
mod mode;
mod opcodes;
mod readings;
mod syntax;
#[cfg(test)]
mod tests;
mod transfers;

pub use chip::Generation;
pub use code::Unmodelled;
pub use launch::Launch;
pub use listing::{DecodedShader, Listing, Shader, ShaderInputs, Shown};
