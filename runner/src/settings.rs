//! What the caller decides about how tools are run.

use std::{ffi::OsString, path::PathBuf, sync::Arc, time::Duration};

use crate::{Config, Stop};

#[derive(Clone, Debug)]
pub struct Settings {
    /// The program and argument that lead to [`serve_executor`](crate::serve_executor).
    pub executor_command: (PathBuf, OsString),
    /// Where scratch folders are made.
    pub scratch: PathBuf,
    /// Where what is learned about tools is kept, if anywhere.
    pub cache: Option<PathBuf>,
    pub config: Arc<Config>,
    pub limits: ToolLimits,
    pub stop: Stop,
}

#[derive(Clone, Copy, Debug)]
pub struct ToolLimits {
    /// How long a tool may take on one program before it counts as hung.
    pub time: Duration,
    /// The memory that it may use, with all that it starts.
    pub mebibytes: u32,
}
