//! Drivers, each in a child process of its own. They crash, hang and change the floating-point control
//! register, so none is ever loaded into the worker. Adding an API is a file here, and its arms in `serve.rs`.

mod cuda;
mod interface;
mod opencl;
mod process;
mod serve;
mod vulkan;

#[cfg(test)]
pub(crate) use interface::Independence;
pub(crate) use interface::{Compiled, NVIDIA};
pub use interface::{Description, PciAddress};
pub(crate) use process::{Process, TIME_TO_OPEN, Variables, dynamic_loader, list_devices};
pub(crate) use serve::{Request, serve};
