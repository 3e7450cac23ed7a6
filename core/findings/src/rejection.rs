//! Why something that came from elsewhere proves nothing.

use canonball_formats::Unreadable;
use canonball_ir::{LiteralError, Program};

use crate::{
    NoBlame,
    run::{MAX_INSTRUCTIONS, MAX_UNROLLED_INSTRUCTIONS},
};

pub(crate) const MAX_PROGRAM_BYTES: usize = 64 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum Rejection {
    #[error("format version {given} is unknown; this release reads up to {newest}")]
    UnknownVersion { given: u32, newest: u32 },
    #[error(
        "a program is at most {MAX_PROGRAM_BYTES} bytes and {MAX_INSTRUCTIONS} instructions, or {MAX_UNROLLED_INSTRUCTIONS} once its loops are unrolled"
    )]
    TooLarge,
    #[error("the program or an artifact: {0}")]
    Unreadable(#[from] Unreadable),
    #[error(transparent)]
    BadBits(#[from] LiteralError),
    #[error("{0}")]
    Malformed(&'static str),
    #[error("the contract permits the observed bits")]
    Permitted,
    #[error("no stage is to blame: {0}")]
    NoBlame(NoBlame),
}

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<(), Rejection> {
    if holds { Ok(()) } else { Err(Rejection::Malformed(otherwise)) }
}

/// For a `program` that is the `source`, or was made of it.
pub(crate) fn require_small(program: &Program, source: &Program) -> Result<(), Rejection> {
    let most = if source.text().is_some() { MAX_UNROLLED_INSTRUCTIONS } else { MAX_INSTRUCTIONS };
    if program.instruction_count() > most { Err(Rejection::TooLarge) } else { Ok(()) }
}
