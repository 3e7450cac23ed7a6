//! How little of a user's own text a fault needs.

use anyhow::Result;
use canonball_findings::Fault;
use canonball_formats::{Wording, llvm::Form};
use canonball_fuzzer::Case;
use canonball_ir::Program;
use canonball_oracle::Inputs;
use canonball_runner::{Batch, Pipeline};

use super::{
    Checker,
    file::{File, Function},
};

impl Checker<'_> {
    /// The `plain` route, given the function's own text. The inner error says why it cannot be.
    pub(super) fn verbatim(
        &self,
        file: File,
        function: &Function,
        plain: &Pipeline,
    ) -> Result<Result<Pipeline, String>> {
        let (name, program) = (function.name, &function.lifted.program);
        let has_entry_point = match plain.entry_for(file.module, name, program) {
            Ok(has_entry_point) => has_entry_point,
            Err(reason) => return Ok(Err(reason)),
        };
        let batch = Batch::excerpted(plain, file.module, [(name, program)], has_entry_point);
        let (source, mut names) = batch.write(&[0]);
        self.worded(plain, &Wording::Verbatim { source, function: names.remove(0) }, program)
            .map(Ok)
    }

    /// A route on which the `case` shows the `fault`, and on which it can be reduced: the `plain` one, or that
    /// with the fewest of the function's `attributes`.
    pub(super) fn reducible(
        &self,
        file: File,
        (fault, case): (&Fault, &Case),
        mut attributes: Vec<String>,
        plain: &Pipeline,
    ) -> Result<Option<Pipeline>> {
        let showing = |attributes: &[String]| {
            let wording = match attributes {
                [] => Wording::Plain,
                _ => Wording::Attributes { attributes: attributes.into() },
            };
            let pipeline = self.worded(plain, &wording, &case.program)?;
            let (_, judgement) =
                file.bench.judge_one(&pipeline, &case.program, &Inputs::single(&case.input))?;
            anyhow::Ok(
                judgement
                    .diagnoses
                    .iter()
                    .any(|seen| seen.fault().is_one_with(fault))
                    .then_some(pipeline),
            )
        };
        if !plain.can_carry(&case.program) {
            return Ok(None);
        }
        let mut least = showing(&[])?;
        if least.is_none() && !attributes.is_empty() && plain.style.form == Form::Function {
            least = showing(&attributes)?;
            for at in (0..attributes.len()).rev() {
                let fewer = [&attributes[..at], &attributes[at + 1..]].concat();
                if least.is_some()
                    && let Some(pipeline) = showing(&fewer)?
                {
                    (attributes, least) = (fewer, Some(pipeline));
                }
            }
        }
        Ok(least)
    }

    fn worded(&self, plain: &Pipeline, wording: &Wording, program: &Program) -> Result<Pipeline> {
        Pipeline::unchecked(
            &plain.route,
            &plain.start.clone().worded(wording, program),
            &self.toolchains,
        )
    }
}
