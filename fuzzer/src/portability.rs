//! The `portability` table's share of a search: where a device legally departs from the reference.

use std::collections::BTreeMap;

use canonball_findings::{Cell, Judgement, portability_entry};
use canonball_ir::{Literal, Program};
use canonball_oracle::{Outcome, Permitted, Standing, Verdict};
use canonball_runner::Pipeline;
use itertools::Itertools;

/// For one route: the first legal departure from the reference that each operation showed on each class of inputs.
#[derive(Default)]
pub struct Differences(BTreeMap<String, Difference>);

pub struct Difference {
    pub program: Program,
    pub input: Vec<Literal>,
    text: String,
}

impl Differences {
    pub(crate) fn observe(
        &mut self,
        pipeline: &Pipeline,
        program: &Program,
        judgement: &Judgement,
    ) {
        let is_telling = judgement.verdict == Verdict::Legal
            && !pipeline.route.is_modelled()
            && program.instruction_count() == 1;
        let Some((input, observed @ Outcome::Value(_))) =
            judgement.example.as_ref().filter(|_| is_telling)
        else {
            return;
        };
        let ruling = Permitted::of(program, pipeline.contract(), input).judge(observed);
        let freedoms = ruling.freedoms.iter().map(|freedom| freedom.to_string()).collect_vec();
        if ruling.standing == Standing::Legal
            && let Some((row, text)) =
                portability_entry(program, input, &observed.to_string(), &freedoms)
        {
            self.0.entry(row).or_insert_with(|| Difference {
                program: program.clone(),
                input: input.clone(),
                text,
            });
        }
    }

    /// Each with its row.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &Difference)> {
        self.0.iter()
    }

    /// Takes over those of `other` that are new, and gives their cells.
    pub fn merge(&mut self, other: Self, pipeline: &Pipeline) -> Vec<Cell> {
        let new = other.0.into_iter().filter(|(row, _)| !self.0.contains_key(row)).collect_vec();
        let cells = new.iter().map(|(row, difference)| difference.cell(row, pipeline)).collect();
        self.0.extend(new);
        cells
    }
}

impl Difference {
    pub fn cell(&self, row: &str, pipeline: &Pipeline) -> Cell {
        let (entry, dialect) = ((row.to_owned(), self.text.clone()), pipeline.contract().dialect());
        Cell::of_portability(entry, &self.program, dialect, &self.input, &pipeline.route)
    }
}
