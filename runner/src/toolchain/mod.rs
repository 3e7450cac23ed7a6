//! Finds the installed tools and devices, and their versions.

mod devices;
mod installed;
mod prefix;

pub(crate) use devices::select;
pub use installed::Toolchains;
