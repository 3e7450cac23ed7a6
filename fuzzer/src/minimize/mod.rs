//! From a divergence to a confirmed case: reduce its program, confirm it alone, narrow its route, and try it
//! on each version.

mod archive;
mod follow_up;
mod minimizer;
mod narrow;
mod predicate;
mod sequence;
mod unblamed;

pub use archive::Archive;
pub use minimizer::Minimizer;
pub use sequence::Minimized;
