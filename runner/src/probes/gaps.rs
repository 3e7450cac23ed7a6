//! Gaps: where a translation's output for a probe has a legal execution that its input forbids.

use canonball_findings::{ExecutionMode, Note, NoteKind, Role, Snapshot};
use canonball_inputs::inputs_for;
use canonball_ir::{Controls, Program};
use canonball_oracle::{Choices, Guarantee, Referee, execute};
use itertools::Itertools;

use super::programs;
use crate::Pipeline;

/// `outputs` are what each stage in turn made of `probe`. After one that cannot be read, the gap is
/// put down to the first of the stages that may have left it.
pub(super) fn find(
    pipeline: &Pipeline,
    probe: &Program,
    outputs: impl Iterator<Item = Option<Snapshot>>,
) -> Vec<Note> {
    let mut notes = Vec::new();
    let (mut before, mut first) = (Snapshot::new(probe.clone(), pipeline.contract()), 0);
    for (step, (after, stage)) in outputs.zip(&pipeline.stages).enumerate() {
        let Some(after) = after else { continue };
        let mut note =
            |subject, detail| notes.push(pipeline.note(NoteKind::Gap, first, subject, detail));
        if stage.role == Role::Emit {
            // It is Canonball's own, and nobody's to mend.
        } else if drops_a_mode(&before.program, &after.program) {
            note(
                ExecutionMode::dropped(&before.program, Some(&after.program)).to_string(),
                "it is dropped".into(),
            );
        } else if stage.role.translates()
            && let Some(lost) = lost_guarantee(&before, &after)
        {
            let subject =
                before.program.insts().map(|(_, inst)| inst.mnemonic(" ")).unique().join(", ");
            note(subject, format!("a legal execution of its output {}", lost.consequence()));
        }
        (before, first) = (after, step + 1);
    }
    notes
}

fn drops_a_mode(before: &Program, after: &Program) -> bool {
    let [old, new] = [before, after].map(Program::environment);
    after.formats().any(|float| {
        old.of(float).flushes() && !new.of(float).flushes()
            || old.controls(float) != Controls::NONE && new.controls(float) == Controls::NONE
    })
}

fn lost_guarantee(
    Snapshot { program: before, contract: old }: &Snapshot,
    Snapshot { program: after, contract: new }: &Snapshot,
) -> Option<Guarantee> {
    let inputs = inputs_for(before, programs::ROWS, 0);
    let referee = Referee::new(before, *old, &inputs);
    Choices::STRICT.into_iter().find_map(|choices| {
        let results = execute(after, *new, choices, &inputs).result();
        let row = *referee.judge(&results, 1).forbidden_rows.first()?;
        let (observed, input) = (results.outcome(row), inputs.row(row));
        Some(Guarantee::broken_by(&observed, referee.permitted(row), before, *old, &input))
    })
}
