//! Programs as tools see them: LLVM IR, written and read, and SPIR-V, read.
//!
//! A reader never guesses. A function that uses anything outside the subset is [`Unreadable`], with
//! the construct named, and the other functions of its module are unaffected.

mod artifact;
mod draft;
pub mod llvm;
mod spirv;

pub use artifact::{Artifact, Format, Module};
pub use draft::Unreadable;

/// The name of program `index` in every module that holds it.
pub fn function_name(index: usize) -> String {
    format!("f{index}")
}
