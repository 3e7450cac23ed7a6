//! The files of a reproducer. They need nothing of Canonball to be read or run.

mod assembly;
mod cause;
mod evaluation;
mod explorer;
mod fences;
mod file;
mod files;
mod host;
mod lit;
mod markdown;
mod materials;
mod native;
mod offender;
mod pattern;
mod portable;
mod requirements;
mod script;
mod shell;
mod sign;
mod spirv;
mod tools;
mod versions;

pub use cause::RootCause;
pub use fences::code_span;
pub use file::ReproducerFile;
pub use files::{Export, brief, commands, reproducer};
pub use markdown::MAX_REPORT_BYTES;
