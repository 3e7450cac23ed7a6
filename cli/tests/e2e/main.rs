//! Canonball as its users run it, with real compilers, drivers and Postgres. A missing tool fails a test.

mod bad_input;
mod cases;
mod config;
mod cuda;
mod drivers;
mod faulty_tools;
mod fuzz;
mod gpu;
mod manual;
mod matrix;
mod readers;
mod reproducers;
mod search;
mod server;
mod support;
mod up;
mod users_files;
mod validators;
