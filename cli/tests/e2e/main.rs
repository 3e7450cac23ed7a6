//! Canonball as its users run it, with real compilers, drivers and Postgres. A missing tool fails a test.

mod access;
mod bad_input;
mod cases;
mod config;
mod cuda;
mod drivers;
mod faults;
mod faulty_tools;
mod fleet;
mod fuzz;
mod gpu;
mod manual;
mod matrix;
mod readers;
mod reproducers;
mod search;
mod server;
mod service;
mod support;
mod up;
mod users_files;
mod validators;
