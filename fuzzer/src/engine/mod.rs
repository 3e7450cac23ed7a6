//! The fuzzing loop, on LibAFL.

mod aim;
mod batch;
mod events;
mod feedback;
mod fuzzer;
mod input;
mod mutators;
mod objective;
mod observer;
mod scheduler;
mod stage;

pub use aim::Aim;
pub use events::Commons;
pub use fuzzer::{Fuzzer, Gains};
pub(crate) use observer::Observation;
pub(crate) use stage::BatchExecutor;

#[cfg(test)]
mod tests;
