//! Canonball as its users run it, with real LLVM and real Postgres. A missing tool fails a test.

mod bad_input;
mod cases;
mod faulty_tools;
mod fuzz;
mod manual;
mod readers;
mod server;
mod support;
mod up;
mod users_files;
mod validators;
