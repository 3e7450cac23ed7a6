//! The reducer's predicate: the same stage is to blame for breaking the same guarantee.
//!
//! Only when no candidate does that may the guarantee or the verdict change, and then only for
//! fewer instructions: the last few often just turn one kind of wrong value into another. Where the
//! culprit's output shows that it is the same rewrite, they may change for fewer preconditions too.
//!
//! A pass can have many bugs that break one guarantee. So that a case does not slide from one to the
//! next, the pass may write no operation for a candidate that it did not write for the case.

use std::{collections::BTreeSet, time::Instant};

use anyhow::Result;
use canonball_findings::{
    Depth, Diagnosis, Outputs, Precondition, Role, judge, written_operations,
};
use canonball_inputs::inputs_for;
use canonball_ir::{Literal, Program};
use canonball_oracle::{Inputs, Verdict};
use canonball_runner::{Batch, Obstacles};
use itertools::Itertools;

use super::Minimizer;
use crate::{Case, Divergent, Round, reduce};

/// Fresh inputs, which follow a candidate's own, since a smaller program may need another one.
const ROWS: usize = 64;
const BLAMED_ROWS: usize = 6;

struct SameFault<'a> {
    minimizer: &'a Minimizer<'a>,
    /// Of each case, as it now is.
    diagnoses: Vec<Diagnosis>,
    /// From then on, no candidate passes.
    deadline: Instant,
}

impl Minimizer<'_> {
    pub(super) fn reduce(&self, seen: Vec<Divergent>, deadline: Instant) -> Result<Vec<Divergent>> {
        if self.pipeline.start.only_program.is_some() {
            return Ok(seen);
        }
        let split = |Divergent { program, diagnosis }| {
            (Case { program, input: Vec::clone(&diagnosis.input) }, diagnosis)
        };
        let (cases, diagnoses): (_, Vec<Diagnosis>) = seen.into_iter().map(split).unzip();
        let mut predicate = SameFault { minimizer: self, diagnoses, deadline };
        let cases = reduce(cases, self.pipeline.contract(), |rounds| predicate.choose(rounds))?;
        let join = |(Case { program, .. }, diagnosis)| Divergent { program, diagnosis };
        Ok(cases.into_iter().zip(predicate.diagnoses).map(join).collect())
    }
}

/// The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    changes_the_fault: bool,
    /// Another input can show another bug.
    changes_the_input: bool,
    /// In the batch, where each round's simplest candidates come first.
    position: usize,
}

#[derive(Clone)]
struct Winner {
    rank: Rank,
    diagnosis: Diagnosis,
}

fn beats(rank: Rank, so_far: &Option<Winner>) -> bool {
    so_far.as_ref().is_none_or(|winner| rank < winner.rank)
}

/// `None` if the step is no rewrite, if its input or output cannot be read, or if it folded away whatever it wrote.
fn written_by(
    step: usize,
    outputs: &Outputs,
    index: usize,
    source: &Program,
) -> Option<BTreeSet<&'static str>> {
    outputs.stages.get(step).filter(|stage| stage.role == Role::Rewrite)?;
    let made = |step| Some(outputs.after(step, index, source)?.ok()?.program);
    let given = step.checked_sub(1).map_or_else(|| Some(source.clone().into()), made)?;
    let made = made(step)
        .filter(|made| made.instruction_count() > 0 || made.constants().next().is_none())?;
    Some(written_operations(&given, &made))
}

impl SameFault<'_> {
    /// The culprit, if its output can be read and the round could lead to another of its bugs.
    fn rewriter(&self, round: &Round) -> Option<usize> {
        let diagnosis = &self.diagnoses[round.case];
        let can_slide = diagnosis.verdict() == Verdict::Miscompile
            && diagnosis.culprit.made.is_some()
            && !round.are_cuts
            && !round.candidates.is_empty();
        can_slide.then_some(diagnosis.culprit.step)
    }

    /// Runs the candidates of all `rounds` as one batch, and gives the best of each.
    fn choose(&mut self, rounds: &[Round]) -> Result<Vec<Option<Case>>> {
        let Minimizer { pipeline, obstacles, bench, .. } = *self.minimizer;
        if Instant::now() >= self.deadline {
            return Ok(vec![None; rounds.len()]);
        }
        // To reduce a failure, what is known to fail must be run.
        let is_failure = |round: &Round| self.diagnoses[round.case].failure().is_some();
        let obstacles =
            if rounds.iter().any(is_failure) { &Obstacles::default() } else { obstacles };
        let mut entries: Vec<(usize, &Case)> = Vec::new();
        for (round, Round { candidates, .. }) in rounds.iter().enumerate() {
            let can_send = |case: &&Case| {
                pipeline.can_carry(&case.program) && obstacles.accepts(&case.program)
            };
            entries.extend(candidates.iter().filter(can_send).map(|case| (round, case)));
        }
        let mut are_regressions = self
            .minimizer
            .are_regressions(&entries.iter().map(|entry| entry.1).collect_vec())?
            .into_iter();
        entries.retain(|_| are_regressions.next() == Some(true));
        // The cases themselves go first, to show what the culprit writes for them.
        let rewriters = rounds.iter().map(|round| self.rewriter(round)).collect_vec();
        let guarded = (0..rounds.len()).filter(|&round| rewriters[round].is_some()).collect_vec();
        entries.splice(..0, guarded.iter().map(|&round| (round, &rounds[round].current)));
        let mut written = vec![None; rounds.len()];
        let inputs_of = |position: usize| {
            let (round, Case { program, input }) = entries[position];
            if rounds[round].are_cuts {
                Inputs::single(input)
            } else {
                inputs_for(program, ROWS, 0).preceded_by(input)
            }
        };
        // Each run that hangs is slow, and halving would meet many.
        let may_hang = |position: usize| {
            self.diagnoses[rounds[entries[position].0].case].verdict() == Verdict::Timeout
        };
        let batch = Batch::written(pipeline, entries.iter().map(|(_, case)| &case.program));
        let batch = batch.on(&inputs_of).avoiding(obstacles).alone_if(may_hang).in_haste();

        let mut winners: Vec<Option<Winner>> = vec![None; rounds.len()];
        let can_win = |position: usize, winners: &[Option<Winner>]| {
            beats(
                Rank { changes_the_fault: false, changes_the_input: false, position },
                &winners[entries[position].0],
            )
        };
        let preconditions = |program: &Program, input: &[Literal]| {
            Precondition::all(program, pipeline.contract().dialect(), input).len()
        };
        bench.compile(&batch, |sub_batch, unsent| {
            let runs = bench.runs(pipeline, &sub_batch);
            for (index, &position) in sub_batch.members.iter().enumerate() {
                if !can_win(position, &winners) {
                    continue;
                }
                let (round, Case { program: source, input }) = entries[position];
                let writes = rewriters[round]
                    .and_then(|step| written_by(step, &runs.outputs, index, source));
                if position < guarded.len() {
                    written[round] = writes;
                    continue;
                }
                let is_same_rewrite = writes.is_some() && writes == written[round];
                if writes.zip(written[round].as_ref()).is_some_and(|(new, old)| !new.is_subset(old))
                {
                    continue;
                }
                let (run, wanted) = (
                    runs.of(index, source, || inputs_of(position))?,
                    self.diagnoses[rounds[round].case].fault(),
                );
                let current = &rounds[round].current;
                let is_smaller = source.instruction_count() < current.program.instruction_count();
                for diagnosis in judge(&run, Depth::Rows(BLAMED_ROWS)).diagnoses {
                    let fault = diagnosis.fault();
                    let rank = Rank {
                        changes_the_fault: fault != wanted,
                        changes_the_input: diagnosis.input != *input,
                        position,
                    };
                    let is_more_ordinary = || {
                        is_same_rewrite
                            && preconditions(source, &diagnosis.input)
                                < preconditions(&current.program, &current.input)
                    };
                    let may_change =
                        (is_smaller || is_more_ordinary()) && fault.has_culprit_of(&wanted);
                    if (may_change || !rank.changes_the_fault) && beats(rank, &winners[round]) {
                        winners[round] = Some(Winner { rank, diagnosis });
                    }
                }
            }
            let is_late = Instant::now() >= self.deadline;
            unsent.retain(|position| !is_late && can_win(position, &winners));
            Ok(())
        })?;

        let advance = |(round, winner): (&Round, Option<Winner>)| {
            let Winner { rank, diagnosis } = winner?;
            let case = Case {
                program: batch.programs[rank.position].clone(),
                input: diagnosis.input.clone(),
            };
            self.diagnoses[round.case] = diagnosis;
            Some(case)
        };
        Ok(rounds.iter().zip(winners).map(advance).collect())
    }
}
