//! Programs as tools see them: LLVM IR, SPIR-V and PTX, written and read, and OpenCL C, written.
//!
//! Each language that is read has a folder, which implements `Language`, and a row in `artifact.rs`.
//!
//! A reader never guesses. A function that uses anything outside the subset is [`Unreadable`], with
//! the construct named, and the other functions of its module are unaffected.

mod artifact;
mod calling;
mod cells;
mod cursor;
mod document;
mod emit;
mod expand;
mod imports;
mod language;
mod library;
mod lift;
pub mod llvm;
mod module;
mod names;
pub mod opencl_c;
mod ptx;
mod spirv;
mod unreadable;
mod wording;
mod write;

pub use artifact::{Artifact, Format};
pub use cells::Cells;
pub use document::{Document, MAX_FILE_BYTES, Position};
pub use emit::emit;
pub use expand::canonicalize_by_class;
pub use imports::Imports;
pub use language::Functions;
pub use library::is_in_c;
pub use lift::{Lifted, SourceItem};
pub use module::Module;
use names::KERNEL_NAME;
pub use names::{Named, caller_name, entry_point, function_name, numbered};
pub use ptx::{kernel_for_callable, kernel_in};
pub use spirv::{with_uniform_inputs, without_source_language};
pub use unreadable::Unreadable;
pub use wording::Wording;
pub use write::{expresses, fast_math_names, spelling, write_module};
