//! What the functions of a written module are called.

use canonball_ir::{Dialect, Program};

/// A program, and what its function is called.
pub type Named<'p> = (String, &'p Program);

/// Each program with the name of its number.
pub fn numbered<'p>(programs: impl IntoIterator<Item = &'p Program>) -> Vec<Named<'p>> {
    programs
        .into_iter()
        .enumerate()
        .map(|(index, program)| (function_name(index), program))
        .collect()
}

/// The name of the entry point that runs a written module's programs. OpenCL C forbids `main`.
pub const fn entry_point(dialect: Dialect) -> &'static str {
    if matches!(dialect, Dialect::Shader) { "main" } else { KERNEL_NAME }
}

pub(crate) const KERNEL_NAME: &str = "run";

/// The name of program `index` in every module that Canonball writes.
pub fn function_name(index: usize) -> String {
    format!("f{index}")
}

/// The name of the wrapper through which an entry point calls the user's function `index`.
pub fn caller_name(index: usize) -> String {
    format!("{CALLER}{index}")
}

pub(crate) fn is_caller(name: &str) -> bool {
    name.starts_with(CALLER)
}

const CALLER: &str = "canonball_f";
