//! What the reducer shrinks.

use canonball_ir::{Literal, Program, ValueId};
use canonball_oracle::Execution;

/// The bits that a value has on the one input of a `trace`.
pub(super) fn traced(trace: &Execution, id: ValueId) -> Literal {
    Literal::from_bits(trace.value(id).ty(), trace.value(id).row_bits(0))
}

/// A program, and an input on which it goes wrong.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub program: Program,
    pub input: Vec<Literal>,
}

impl Case {
    /// Drops the arguments that nothing uses, with their inputs.
    pub(super) fn trimmed(program: Program, input: Vec<Literal>) -> Self {
        let used = program.values().zip(input).filter(|((id, _), _)| program.is_used(*id));
        let input = used.map(|(_, value)| value).collect();
        Self { program: program.without_unused_params(), input }
    }
}
