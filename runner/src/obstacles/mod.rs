//! What a route's tools fail on is learned, never assumed: from probes before its campaign, and from the
//! failures that are reduced during it. Only a failure that was confirmed counts, and each is tried again.

pub(crate) mod features;
mod known;

pub use known::{Obstacle, Obstacles};
