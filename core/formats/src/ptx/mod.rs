//! PTX: device functions, read as `llc` writes them and written for `ptxas`.

mod float;
mod function;
mod instruction;
mod integer;
mod kernel;
mod module;
mod spelling;
mod tokens;
mod write;

pub use kernel::{kernel_for, kernel_in};
pub(crate) use module::Module;
pub(crate) use spelling::spelling;
pub(crate) use write::{expresses, has, write_module};
