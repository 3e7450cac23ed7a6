//! A route, matched with the tools and one device on this machine.

mod admission;
mod fitted;
mod plan;
mod start;

pub use fitted::Pipeline;
pub use start::Start;
