//! Canonball as its users run it, with real compilers, drivers and Postgres. A missing tool fails a test.

mod access;
mod bad_input;
mod browser;
#[path = "../../benches/figures/burial.rs"]
mod burial;
mod cases;
mod config;
mod cuda;
mod dashboard;
mod drivers;
mod faults;
mod faulty_tools;
mod filing;
mod fleet;
mod fuzz;
mod gpu;
mod help;
mod licences;
mod manual;
mod matrix;
mod query;
mod readers;
mod reproducers;
mod search;
mod server;
mod service;
mod stored;
mod support;
mod surface;
mod tracker;
mod triage;
mod up;
mod users_files;
mod validators;
