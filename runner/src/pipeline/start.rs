//! What a route is given.

use canonball_formats::Wording;
use canonball_ir::{Dialect, Program};
use canonball_oracle::Contract;

#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    pub dialect: Dialect,
    pub triple: Option<String>,
    /// In place of the one that the route's tools suggest.
    pub contract: Option<Contract>,
    /// A user's SPIR-V or PTX may get through where what Canonball writes would not.
    pub is_users: bool,
    pub wording: Wording,
    /// The one that a verbatim wording holds. No other can be sent.
    pub only_program: Option<Program>,
    /// The index of the device to prefer. A route cannot tell two cards of one kind apart.
    pub device: Option<usize>,
}

impl Start {
    pub const fn of(dialect: Dialect) -> Self {
        Self {
            dialect,
            triple: None,
            contract: None,
            is_users: false,
            wording: Wording::Plain,
            only_program: None,
            device: None,
        }
    }

    /// LLVM's rules stay those of `contract`, whatever the tools. Each device has rules of its own.
    pub fn under(contract: Contract) -> Self {
        let dialect = contract.dialect();
        Self { contract: (dialect == Dialect::Llvm).then_some(contract), ..Self::of(dialect) }
    }

    /// For `program` and, unless the wording is verbatim, for whatever it is reduced to.
    pub fn worded(self, wording: &Wording, program: &Program) -> Self {
        let only_program = wording.is_verbatim().then(|| program.clone());
        Self { wording: wording.clone(), only_program, ..self }
    }
}
