//! What the results of a round's devices come to.

use std::collections::{BTreeSet, HashSet};

use canonball_findings::{Cell, Divergence, Ruled, Specimen, portability_entry};
use canonball_ir::{Dialect, Literal, Program};
use canonball_oracle::{Outcome, Verdict};
use canonball_report::{PermittedBits, Shown};
use itertools::Itertools;

use crate::store::{DeviceResult, DeviceRun, Disagreement, Round};

/// Each sample shows a different mix of verdicts and freedoms. A device's first forbidden result is always one.
const SAMPLES_PER_PROGRAM: usize = 3;

#[derive(Default)]
pub(super) struct Comparison {
    /// Its devices and its figures.
    pub(super) round: Round,
    /// Those with a forbidden result first.
    pub(super) samples: Vec<Disagreement>,
    pub(super) cells: Vec<Cell>,
    pub(super) forbidden: Vec<Forbidden>,
}

/// One device's first forbidden result for a program.
pub(super) struct Forbidden {
    pub(super) device: String,
    pub(super) program: usize,
    pub(super) instructions: usize,
    pub(super) divergence: Divergence,
}

/// The number of the program that a sample shows.
pub(super) const fn program_of(sample: &Disagreement) -> usize {
    sample.id / Specimen::MAX_INPUTS
}

impl Comparison {
    pub(super) fn of(id: i64, specimens: &[Specimen], runs: &[DeviceRun]) -> Self {
        let devices = runs.iter().map(|run| run.device.clone()).collect();
        let mut comparison =
            Self { round: Round { id, devices, ..Round::default() }, ..Self::default() };
        for (number, specimen) in specimens.iter().enumerate() {
            comparison.add(number, specimen, runs);
        }
        let is_right = |result: &DeviceResult| !result.ruled.verdict.is_fileable();
        comparison.samples.sort_by_key(|sample| sample.results.iter().all(is_right));
        comparison
    }

    fn add(&mut self, number: usize, specimen: &Specimen, runs: &[DeviceRun]) {
        let Ok((program, inputs)) = specimen.read() else { return };
        let (mut kinds, mut wrong_devices) = (BTreeSet::new(), HashSet::new());
        for (row, input) in inputs.iter().enumerate() {
            let results: Vec<(&DeviceRun, &Ruled)> = runs
                .iter()
                .filter_map(|run| Some((run, run.results.get(number)?.get(row)?)))
                .collect();
            let differ = !results.iter().map(|(_, ruled)| &ruled.bits).all_equal();
            self.round.compared += i32::from(results.len() > 1);
            self.round.disagreed += i32::from(differ);

            let known = self.forbidden.len();
            for (run, ruled) in results.iter().filter(|(_, ruled)| ruled.verdict.is_fileable()) {
                self.round.forbidden += 1;
                self.forbidden.extend(wrong_devices.insert(&run.device).then(|| Forbidden {
                    device: run.device.clone(),
                    program: number,
                    instructions: program.instruction_count(),
                    divergence: Specimen::divergence(
                        &program,
                        input,
                        ruled,
                        &run.route,
                        run.contract,
                    ),
                }));
            }
            let kind =
                results.iter().map(|(_, ruled)| (ruled.verdict, &ruled.freedoms)).collect_vec();
            let is_new = differ && kinds.len() < SAMPLES_PER_PROGRAM && kinds.insert(kind);
            if is_new || self.forbidden.len() > known {
                let cells =
                    results.iter().filter_map(|(run, ruled)| cell(&program, input, run, ruled));
                self.cells.extend(cells);
                self.samples.push(Disagreement {
                    id: number * Specimen::MAX_INPUTS + row,
                    expression: program.expression(),
                    program: specimen.program.clone(),
                    input: specimen.inputs[row].clone(),
                    arguments: Shown::arguments(input),
                    permitted: PermittedBits::all(&Specimen::permitted(&program, input)),
                    results: results
                        .iter()
                        .map(|(run, ruled)| result(&program, run, ruled))
                        .collect(),
                });
            }
        }
    }
}

fn result(program: &Program, run: &DeviceRun, ruled: &Ruled) -> DeviceResult {
    let outcome = Outcome::parse(&ruled.bits, program.result_type());
    DeviceResult {
        device: run.device.clone(),
        ruled: ruled.clone(),
        meaning: outcome.map(|outcome| Shown::result(&outcome).meaning).unwrap_or_default(),
        job: None,
        finding: None,
    }
}

/// That of the `portability` table, for a legal result.
fn cell(program: &Program, input: &[Literal], run: &DeviceRun, ruled: &Ruled) -> Option<Cell> {
    let entry = portability_entry(program, input, &ruled.bits, &ruled.freedoms);
    let entry = entry.filter(|_| ruled.verdict == Verdict::Legal)?;
    Some(Cell::of_portability(entry, program, Dialect::Llvm, input, &run.route))
}
