//! Turns data into the pieces that templates lay out.

pub(super) mod bits;
pub(super) mod chain;
pub(super) mod chart;
pub(super) mod code;
pub(super) mod markdown;
