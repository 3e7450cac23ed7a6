//! From programs to runs. A [`Workbench`] sends a [`Batch`] through the stages, in [`SubBatch`]es where a
//! tool fails or a device needs that, and [`Runs`] executes the programs of each.

mod programs;
mod runs;
mod sub_batch;
mod workbench;
mod worklist;

pub use programs::Batch;
pub use runs::{BEYOND_LIMITS, Runs};
pub use sub_batch::SubBatch;
pub use workbench::Workbench;
pub use worklist::{LeftOut, Worklist};
