//! What the caller decides about how tools are run.

use std::{ffi::OsString, path::PathBuf, time::Duration};

use crate::Stop;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The program and argument that lead to [`serve_executor`](crate::serve_executor).
    pub executor_command: (PathBuf, OsString),
    /// Where scratch folders are made.
    pub scratch: PathBuf,
    /// How long a tool may take on one program before it counts as hung.
    pub tool_timeout: Duration,
    pub stop: Stop,
}
