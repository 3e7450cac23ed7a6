//! Everything that touches a compiler. A route is fitted to this machine's tools as a [`Pipeline`], and a
//! [`Workbench`] sends a [`Batch`] of programs down it and gives back their runs.
//!
//! Tools are the user's own binaries and always run as child processes, so any build can be tested
//! and a crash is data. Threads do the work, and nothing here is asynchronous.

mod batch;
mod builds;
mod cache;
mod command;
mod config;
mod confirm;
mod defaults;
mod device;
mod driver;
mod executor;
mod exported;
mod files;
mod flaky;
mod front_end;
pub mod mix;
mod obstacles;
mod pipeline;
mod preflight;
mod probes;
mod process;
mod radv;
mod self_test;
mod session;
mod settings;
mod stage;
mod stop;
mod toolchain;
mod trial;

pub use batch::{BEYOND_LIMITS, Batch, LeftOut, Runs, SubBatch, Workbench, Worklist};
pub use builds::Build;
pub use command::Executable;
pub use config::{Config, read_toml};
pub use confirm::Dismissal;
pub use defaults::{built_in_routes, default_routes, usual_routes};
pub use device::Device;
pub use driver::{Description, PciAddress};
pub use executor::{ModelCheck, serve_executor};
pub use exported::TestResult;
pub use files::{FileError, load, users_files};
pub use flaky::{Flaky, Suspect, plainest_program};
pub use front_end::FrontEndOptions;
pub use obstacles::{Obstacle, Obstacles};
pub use pipeline::{Pipeline, Start};
pub use probes::{FailedProbes, Survey};
pub use process::{require_room, scratch_folder};
pub use self_test::self_test;
pub use settings::{Settings, ToolLimits};
pub use stage::dialect_read_by;
pub use stop::{Interrupted, Stop};
pub use toolchain::Toolchains;
pub use trial::Trial;
