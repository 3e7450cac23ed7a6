//! Routes, such as `opt@22(-O2) | llc | cpu`, parsed once into typed steps. What each tool, API and flag
//! means is said here. Whether a route's tools are installed is for the runner to say.

mod api;
mod binary;
mod fit;
mod flag;
mod release;
mod route;
mod step;
mod text;
mod tool;
mod versions;

pub use api::Api;
pub use binary::Binary;
pub use fit::{Misfit, format_for};
pub use flag::{Flag, FlagKind, Lowering, flag_value};
pub use release::{Release, Subject};
pub use route::{Route, RouteError};
pub use step::Step;
pub use text::{is_line, is_plain_name, to_line};
pub use tool::{Executor, LOOP_PASSES, Passes, Tool};
pub use versions::{Versions, has_version, release_order};
