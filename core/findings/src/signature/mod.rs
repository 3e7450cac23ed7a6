//! Which confirmed cases are one finding, and which findings probably have one cause.

mod causes;
mod change;
mod parts;
mod qualifiers;

pub use change::written_operations;
pub use parts::{SIGNATURE_VERSION, Signature};
pub use qualifiers::ExecutionMode;
