//! A worker of a fleet. One thread keeps in touch with the server, one does its jobs, and the rest
//! run the campaigns that fit this machine.

mod allowance;
mod connection;
mod inventory;
mod jobs;
mod known;
mod options;
mod required_gpu;
mod run;
mod sink;
mod spool;

pub use options::Agent;
pub use required_gpu::RequiredGpu;
