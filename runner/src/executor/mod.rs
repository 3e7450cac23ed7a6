//! Executors: what gives result bits at the end of a route.

mod beside_card;
mod child;
mod cpu;
mod harnesses;
mod image;
mod native;
mod platform;

pub use beside_card::ModelCheck;
pub(crate) use child::Child;
pub use child::serve_executor;
pub(crate) use harnesses::Harnesses;
pub(crate) use image::Image;
pub(crate) use platform::{Platform, Runnable};
