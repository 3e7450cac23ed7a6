//! Child processes, within limits on their time, memory and output.

mod confined;
pub(crate) mod failure;
pub(crate) mod frames;
mod pace;
mod peer;
mod shell;

pub(crate) use peer::{Peer, Stdout};
pub(crate) use shell::{MOST_OUTPUT, Shell, ToolResult};
pub use shell::{require_room, scratch_folder};
