//! A divergence, between the search that saw it and its reduction.

use canonball_findings::{Diagnosis, Failure};
use canonball_inputs::inputs_for;
use canonball_ir::Program;
use itertools::Itertools;

use crate::{
    coverage::{Feature, change, feature},
    ingredients::NEEDS,
};

/// A program that has gone wrong, and how.
#[derive(Clone)]
pub struct Divergent {
    pub program: Program,
    pub diagnosis: Diagnosis,
}

impl Divergent {
    /// For a program that `step` fails on whatever its input.
    pub fn failing(program: Program, step: usize, failure: Failure) -> Self {
        let diagnosis =
            Diagnosis::of_failure(inputs_for(&program, 1, 0).row(0), step, failure, None);
        Self { program, diagnosis }
    }

    /// What the culprit changed, or else all the operations, and the same with their operands and modes.
    pub fn fingerprints(&self) -> [Feature; 2] {
        let culprit = &self.diagnosis.culprit;
        let operations = || {
            let names = self.program.insts().map(|(_, inst)| inst.op.name());
            [feature(names.sorted().dedup().collect_vec()); 2]
        };
        let changed = culprit.given.as_ref().zip(culprit.made_program());
        let [coarse, fine] =
            changed.map_or_else(operations, |(given, made)| change(&given.program, made));
        [coarse, feature((fine, NEEDS.map(|has| has(&self.program))))]
    }

    /// If it is reduced: all that its signature is made from.
    pub(crate) fn outline(&self) -> Feature {
        let outline = |program: &Program| {
            let instructions = program.insts().map(|(_, inst)| (inst.op.name(), inst.flags));
            let types = program.formats().collect_vec();
            (
                instructions.collect_vec(),
                NEEDS.map(|has| has(program)),
                program.environment(),
                types,
            )
        };
        feature((outline(&self.program), self.diagnosis.culprit.made_program().map(outline)))
    }
}
