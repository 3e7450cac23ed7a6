//! Programs as tools see them: LLVM IR, SPIR-V and PTX, written and read.
//!
//! A reader never guesses. A function that uses anything outside the subset is [`Unreadable`], with
//! the construct named, and the other functions of its module are unaffected.

mod artifact;
mod cells;
mod cursor;
mod document;
mod expand;
mod library;
mod lift;
pub mod llvm;
mod module;
mod ptx;
mod spirv;
mod unreadable;
mod write;

pub use artifact::{Artifact, Format};
pub use cells::Cells;
pub use document::{Document, MAX_FILE_BYTES, Position};
pub use lift::{Lifted, Step};
pub use module::Module;
pub use unreadable::Unreadable;
pub use write::{expresses, spelling, write_module};

/// The name of program `index` in every module that Canonball writes.
pub fn function_name(index: usize) -> String {
    format!("f{index}")
}
