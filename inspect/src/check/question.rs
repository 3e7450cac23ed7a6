//! What a user asks about a file.

use anyhow::{Result, ensure};
use canonball_formats::Lifted;
use canonball_ir::{Lane, Literal};
use canonball_oracle::Contract;
use canonball_route::Route;
use itertools::Itertools;

#[derive(Default)]
pub struct Question {
    /// For `check`. Without any, each file decides.
    pub routes: Vec<Route>,
    /// Only these functions, if there are any.
    pub functions: Vec<String>,
    /// Values with commas between them. Without it, inputs are searched.
    pub input: Option<String>,
    /// For `eval`.
    pub observed: Option<String>,
    pub contract: Option<Contract>,
    pub samples: u64,
    pub exhaustive: bool,
    /// Whether what is disputed fails too.
    pub strict: bool,
    pub front_end_flags: Vec<String>,
}

impl Question {
    /// Fails if a function that was asked for is none of those that were `seen`, in any file.
    pub fn require_named<'n>(&self, seen: impl Iterator<Item = &'n str> + Clone) -> Result<()> {
        let is_missing = |name: &&String| !seen.clone().contains(name.trim_start_matches('@'));
        let missing = self.functions.iter().filter(is_missing).join(" or ");
        ensure!(missing.is_empty(), "no function is called {missing}");
        Ok(())
    }

    /// The given input as arguments of the function, or why it does not fit.
    pub(super) fn input_for(
        &self,
        Lifted { program, noundef, .. }: &Lifted,
    ) -> Option<Result<Vec<Literal>>> {
        let text = self.input.as_deref()?.trim();
        let is_empty = text.is_empty() || text.eq_ignore_ascii_case("none");
        let values = Literal::split_list(text).filter(|_| !is_empty).collect_vec();
        let types = || program.params().iter().map(|param| param.ty);
        let parse = || {
            ensure!(
                values.len() == types().len(),
                "it takes ({}), and --input has {} values",
                types().join(", "),
                values.len()
            );
            let input: Vec<Literal> = values
                .iter()
                .zip(types())
                .map(|(text, ty)| Literal::parse(text, ty))
                .try_collect()?;
            let may_be_poison = |id| program.interface().is_none() && !noundef.contains(&id);
            for ((id, _), value) in program.values().zip(&input) {
                ensure!(!value.lanes.contains(&Lane::Undef), "an input cannot be undef");
                ensure!(
                    value.is_defined() || may_be_poison(id),
                    "an input cannot be poison where it has noundef, or in a function that uses memory or calls"
                );
            }
            Ok(input)
        };
        Some(parse())
    }
}
