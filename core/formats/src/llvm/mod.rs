//! Textual LLVM IR.

mod builtin;
mod function;
pub mod harness;
mod instruction;
mod module;
mod spelling;
mod tokens;
mod write;

pub(crate) use module::Module;
pub use write::{Form, write_module};

use canonball_ir::Program;

use crate::{Unreadable, function_name};

/// One program as a module of its own: how programs are stored, sent and shown.
pub fn write_program(program: &Program) -> String {
    write_module([(0, program)], Form::Function)
}

/// Reads what [`write_program`] writes.
pub fn read_program(text: &str) -> Result<Program, Unreadable> {
    // The reader takes these as more defined than they are. For a tool's output that can only hide
    // a bug, but for a source it could invent one.
    const APPROXIMATED: [&str; 3] = ["noundef", "range", "undef"];
    let module = Module::index(text);
    match module.mention(&APPROXIMATED) {
        Some(word) => Err(Unreadable::new(format!("`{word}`"))),
        None => module.function(&function_name(0)),
    }
}

#[cfg(test)]
mod tests;
