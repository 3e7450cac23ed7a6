//! PTX: device functions, read as `llc` writes them and written for `ptxas`.

mod float;
mod function;
mod instruction;
mod integer;
mod module;
mod spelling;
mod tokens;
mod write;

pub(crate) use module::Module;
pub(crate) use spelling::spelling;
pub(crate) use write::{expresses, write_module};
