//! Gaps: where a translation's output for a probe has a legal execution that its input forbids.

use canonball_findings::{Note, NoteKind};
use canonball_fuzzer::inputs_for;
use canonball_ir::Program;
use canonball_oracle::{Choices, Contract, Guarantee, Referee, execute};
use itertools::Itertools;

use super::probes;
use crate::Pipeline;

/// `outputs` are what each stage in turn made of `probe`.
pub(super) fn find(
    pipeline: &Pipeline,
    probe: &Program,
    outputs: impl Iterator<Item = (Program, Contract)>,
) -> Vec<Note> {
    let mut notes = Vec::new();
    let mut before = (probe.clone(), pipeline.contract);
    for (step, (after, stage)) in outputs.zip(&pipeline.stages).enumerate() {
        let mut note =
            |subject, detail| notes.push(pipeline.note(NoteKind::Gap, step, subject, detail));
        if drops_the_mode(&before.0, &after.0) {
            note("the denormal mode".into(), "it is dropped".into());
        } else if stage.role.translates()
            && let Some(lost) = lost_guarantee(&before, &after)
        {
            let subject = before.0.insts().map(|(_, inst)| inst.mnemonic(" ")).unique().join(", ");
            note(subject, format!("a legal execution of its output {}", lost.consequence()));
        }
        before = after;
    }
    notes
}

fn drops_the_mode(before: &Program, after: &Program) -> bool {
    let flushes = |program: &Program, float| program.environment().of(float).flushes();
    after.formats().any(|float| flushes(before, float) && !flushes(after, float))
}

fn lost_guarantee(
    (before, old): &(Program, Contract),
    (after, new): &(Program, Contract),
) -> Option<Guarantee> {
    let inputs = inputs_for(before, probes::ROWS, 0);
    let referee = Referee::new(before, *old, &inputs);
    Choices::STRICT.into_iter().find_map(|choices| {
        let results = execute(after, *new, choices, &inputs).result();
        let row = *referee.judge(&results, 1).forbidden_rows.first()?;
        let (observed, input) = (results.outcome(row), inputs.row(row));
        Some(Guarantee::broken_by(&observed, referee.permitted(row), before, *old, &input))
    })
}
