//! The `model` executor: evaluates what was read back from the last artifact. It needs no device,
//! sees poison, and makes each free choice in more than one way.

use canonball_ir::Program;
use canonball_oracle::{Choices, Contract, Inputs, execute};

use super::Results;

/// Like hardware, it runs in the source's denormal mode even where a stage dropped that.
pub(crate) fn run(
    output: &Program,
    contract: Contract,
    source: &Program,
    inputs: &Inputs,
) -> Results {
    let output = output.in_mode_of(source);
    Results::Columns(
        Choices::STRICT.map(|choices| execute(&output, contract, choices, inputs).result()).into(),
    )
}
