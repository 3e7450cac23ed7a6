//! The reducer's predicate: the same stage is to blame for breaking the same guarantee.
//!
//! Only when no candidate does that may the guarantee or the verdict change, and then only for
//! fewer instructions: the last few often just turn one kind of wrong value into another.
//!
//! A pass can have many bugs that break one guarantee. So that a case does not slide from one to the
//! next, the pass may write no operation for a candidate that it did not write for the case.

use std::{collections::BTreeSet, time::Instant};

use anyhow::Result;
use canonball_findings::{Role, written_operations};
use canonball_fuzzer::{Case, Round, inputs_for};
use canonball_ir::Program;
use canonball_oracle::{Inputs, Verdict};
use itertools::Itertools;

use super::Minimizer;
use crate::{
    support::Support,
    trial::{Batch, Examiner, Fault, Sighting, Subject, Worklist},
};

/// Fresh inputs, which follow a candidate's own, since a smaller program may need another one.
const ROWS: usize = 64;
const BLAMED_ROWS: usize = 6;

pub(super) struct SameFault<'a> {
    pub(super) minimizer: &'a Minimizer<'a>,
    /// Of each case, as it now is.
    pub(super) faults: Vec<Fault>,
    /// From then on, no candidate passes.
    pub(super) deadline: Instant,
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
    sighting: Sighting,
}

fn beats(rank: Rank, so_far: &Option<Winner>) -> bool {
    so_far.as_ref().is_none_or(|winner| rank < winner.rank)
}

/// `None` if the step's input or output cannot be read, or if it folded away whatever it wrote.
fn written_by(
    step: usize,
    examiner: &Examiner,
    index: usize,
    source: &Program,
) -> Option<BTreeSet<&'static str>> {
    let made = |step| Some(examiner.read_back(index, source).nth(step)?.ok()?.0);
    let given = step.checked_sub(1).map_or_else(|| Some(source.clone()), made)?;
    let made = made(step)
        .filter(|made| made.instruction_count() > 0 || made.constants().next().is_none())?;
    Some(written_operations(&given, &made))
}

impl SameFault<'_> {
    /// The culprit, if it is a stage that rewrites and the round could lead to another of its bugs.
    fn rewriter(&self, round: &Round) -> Option<usize> {
        let Fault::Charged { culprit, verdict: Verdict::Miscompile, .. } = self.faults[round.case]
        else {
            return None;
        };
        let stage = self.minimizer.pipeline.stages.get(culprit)?;
        (stage.role == Role::Rewrite
            && !stage.output.is_final()
            && !round.are_cuts
            && !round.candidates.is_empty())
        .then_some(culprit)
    }

    /// Runs the candidates of all `rounds` as one batch, and gives the best of each.
    pub(super) fn choose(&mut self, rounds: &[Round]) -> Result<Vec<Option<Case>>> {
        let Minimizer { pipeline, support, bench, .. } = *self.minimizer;
        // To reduce a failure, what is known to fail must be run.
        let is_failure = |round: &Round| matches!(self.faults[round.case], Fault::Failed { .. });
        let support = if rounds.iter().any(is_failure) { &Support::default() } else { support };
        let mut entries: Vec<(usize, &Case)> = Vec::new();
        for (round, Round { candidates, .. }) in rounds.iter().enumerate() {
            let can_send =
                |case: &&Case| pipeline.can_carry(&case.program) && support.accepts(&case.program);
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
        let batch =
            Batch::written(entries.iter().map(|(_, case)| &case.program).collect(), pipeline)
                .on(&inputs_of);

        let mut winners: Vec<Option<Winner>> = vec![None; rounds.len()];
        let can_win = |position: usize, winners: &[Option<Winner>]| {
            beats(
                Rank { changes_the_fault: false, changes_the_input: false, position },
                &winners[entries[position].0],
            )
        };
        // Each run that hangs costs the whole time limit, and halving would meet many.
        let may_hang = |position: usize| {
            self.faults[rounds[entries[position].0].case].verdict() == Verdict::Timeout
        };
        let mut worklist = Worklist::new(batch.len(), may_hang);
        while Instant::now() < self.deadline
            && let Some(piece) = bench.next_piece(pipeline, support, &batch, &mut worklist)?
        {
            let examiner = Examiner::new(pipeline, &piece);
            for (index, &position) in piece.members.iter().enumerate() {
                if !can_win(position, &winners) {
                    continue;
                }
                let (round, Case { program: source, input }) = entries[position];
                let writes =
                    rewriters[round].and_then(|step| written_by(step, &examiner, index, source));
                if position < guarded.len() {
                    written[round] = writes;
                    continue;
                }
                if writes.zip(written[round].as_ref()).is_some_and(|(new, old)| !new.is_subset(old))
                {
                    continue;
                }
                let inputs = &inputs_of(position);
                let subject = Subject { index, source, inputs, blamed_rows: BLAMED_ROWS };
                let wanted = &self.faults[rounds[round].case];
                let is_smaller =
                    source.instruction_count() < rounds[round].current.program.instruction_count();
                for sighting in examiner.trial(subject, &mut bench.child.lock())?.sightings {
                    let rank = Rank {
                        changes_the_fault: sighting.fault != *wanted,
                        changes_the_input: sighting.input != *input,
                        position,
                    };
                    let may_change = is_smaller && sighting.fault.has_culprit_of(wanted);
                    if (may_change || !rank.changes_the_fault) && beats(rank, &winners[round]) {
                        winners[round] = Some(Winner { rank, sighting });
                    }
                }
            }
            worklist.retain(|position| can_win(position, &winners));
        }

        let advance = |(round, winner): (&Round, Option<Winner>)| {
            let Winner { rank, sighting } = winner?;
            self.faults[round.case] = sighting.fault;
            Some(Case { program: batch.programs[rank.position].clone(), input: sighting.input })
        };
        Ok(rounds.iter().zip(winners).map(advance).collect())
    }
}
