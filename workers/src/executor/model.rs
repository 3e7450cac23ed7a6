//! The `model` executor: evaluates what was read back from the last artifact. It needs no device,
//! sees poison, and makes each free choice in more than one way.

use canonball_ir::Program;
use canonball_oracle::{Choices, Contract, Inputs, execute};

use super::Results;

pub(crate) fn run(output: &Program, contract: Contract, inputs: &Inputs) -> Results {
    Results::Columns(
        Choices::STRICT.map(|choices| execute(output, contract, choices, inputs).result()).into(),
    )
}
