//! Everything that touches a compiler: discovery, stages, executors, and the campaign driver.
//!
//! Tools are the user's own binaries and always run as child processes, so any build can be tested
//! and a crash is data. Threads do the work, and nothing here is asynchronous.

mod backlog;
mod batch;
mod bench;
mod campaign;
mod check;
mod defaults;
mod examiner;
mod executor;
mod minimize;
mod pipeline;
mod settings;
mod shell;
mod stage;
mod stop;
mod support;
mod toolchain;
mod trial;

pub use campaign::{CpuTime, LocalOutlet, Outlet, Plan, RemoteOutlet, Tally, run};
pub use check::{Checker, FileError, Progress, Question, parse_contract, users_files};
pub use defaults::{TOOLS, default_routes};
pub use executor::serve_executor;
pub use pipeline::Pipeline;
pub use settings::Settings;
pub use stop::Stop;
pub use toolchain::{Tool, Toolchains, remedy};
