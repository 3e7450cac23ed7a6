//! Policies that settle every free choice, and so turn a contract into one execution.

use crate::{
    contract::{Allowed, Flushing},
    freedom::is_fit_as_evidence,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NanChoice {
    FirstOperandQuieted,
    NegativePreferred,
    LastOperandUnchanged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FlushChoice {
    Reference,
    WhereAllowed,
    WhereRequired,
    WhereUndisputed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choices {
    pub(super) nan: NanChoice,
    flush: FlushChoice,
    /// Under nsz, the operand whose zeros change sign. A result's never does: LangRef 22 allows it,
    /// but its successor does not (llvm#180906), so it would be poor evidence.
    pub(super) flipped_operand: Option<usize>,
    /// Whether `fmuladd` rounds once.
    pub(super) fuses: bool,
    /// Whether a shader's division is a product with the reciprocal.
    pub(super) inverts_divisors: bool,
    /// The bits of undef, and of frozen poison.
    pub(super) arbitrary: u64,
    /// Whether an undefined value stays poison under a contract that has none.
    pub(super) keeps_undefined: bool,
}

impl Choices {
    pub const REFERENCE: Self = Self {
        nan: NanChoice::FirstOperandQuieted,
        flush: FlushChoice::Reference,
        flipped_operand: None,
        fuses: false,
        inverts_divisors: false,
        arbitrary: 0,
        keeps_undefined: false,
    };

    /// Executions that the strict reading allows, and that between them take each choice each way.
    pub const STRICT: [Self; 3] = [
        Self::REFERENCE,
        Self {
            nan: NanChoice::NegativePreferred,
            flush: FlushChoice::WhereRequired,
            flipped_operand: Some(0),
            fuses: true,
            arbitrary: u64::MAX,
            ..Self::REFERENCE
        },
        Self {
            nan: NanChoice::LastOperandUnchanged,
            flush: FlushChoice::WhereAllowed,
            flipped_operand: Some(1),
            fuses: false,
            arbitrary: 1,
            ..Self::REFERENCE
        },
    ];

    /// An execution that only the lenient reading is sure to allow. It is never evidence.
    pub const LENIENT: Self = Self { flush: FlushChoice::WhereUndisputed, ..Self::REFERENCE };

    /// What GPUs do with a shader. It is never evidence.
    pub const GPU: Self = Self {
        flush: FlushChoice::WhereAllowed,
        fuses: true,
        inverts_divisors: true,
        ..Self::REFERENCE
    };

    /// No execution, but it shows which results come from an undefined value, and so may be anything.
    pub const OPEN: Self = Self { keeps_undefined: true, ..Self::REFERENCE };

    /// `None` to keep subnormals, or else whether the zero keeps their sign.
    pub(super) fn flushes(self, flushing: Flushing) -> Option<bool> {
        let strict = |allowed: Allowed| allowed.is_some_and(is_fit_as_evidence);
        let keeps = match self.flush {
            FlushChoice::Reference => flushing.kept.is_some_and(|freedoms| freedoms.is_empty()),
            FlushChoice::WhereAllowed => !strict(flushing.same_sign) && !strict(flushing.positive),
            FlushChoice::WhereRequired => strict(flushing.kept),
            FlushChoice::WhereUndisputed => flushing.kept.is_some(),
        };
        (!keeps).then(|| strict(flushing.same_sign))
    }
}
