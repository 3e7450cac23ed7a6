//! The files of a reproducer. They need nothing of Canonball to be read or run.

mod assembly;
mod explorer;
mod files;
mod host;
mod lit;
mod markdown;
mod materials;
mod native;
mod script;
mod shell;
mod spirv;

pub use files::{Export, reproducer};
pub use markdown::{code_span, commands};
pub use materials::ReproducerFile;
