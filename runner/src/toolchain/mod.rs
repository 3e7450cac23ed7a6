//! Finds the installed tools and devices, and their versions.

mod allotment;
mod devices;
mod installed;
mod prefix;
mod radv;
mod version;

pub(crate) use devices::select;
pub use installed::Toolchains;
pub(crate) use radv::USUAL_FAMILY;
