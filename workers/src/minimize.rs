//! Minimization jobs: confirm each divergence alone, reduce it, and record the evidence.

use std::time::{Duration, Instant};

use anyhow::Result;
use canonball_findings::{Divergence, Evidence, StageRecord};
use canonball_fuzzer::{Case, Round, inputs_for, obscurity, reduce};
use canonball_oracle::Inputs;
use canonball_protocol::LEASE_SECONDS;
use itertools::Itertools;

use crate::{
    Pipeline,
    backlog::Backlog,
    bench::{Bench, Piece},
    support::Support,
    trial::{Examiner, Fault, Sighting},
};

/// After this, each case stays as small as it has got, which leaves time to report within the lease.
const TIME_LIMIT: Duration = Duration::from_secs(LEASE_SECONDS / 3);
/// The inputs that a candidate gets besides its case's own, and the rows of them that are blamed.
const CANDIDATE_ROWS: usize = 64;
const BLAMED_ROWS: usize = 6;
const FINAL_ROWS: usize = 256;

pub(crate) struct Minimized {
    /// As the divergence showed it, and as the reduced case does.
    pub(crate) faults: [Fault; 2],
    pub(crate) case: Case,
    pub(crate) evidence: Evidence,
}

#[derive(Clone)]
struct Winner {
    /// Whether the fault changed, and the position in the batch. The least wins.
    rank: (bool, usize),
    case: Case,
    fault: Fault,
}

pub(crate) struct Minimizer<'a> {
    pub(crate) pipeline: &'a Pipeline,
    pub(crate) support: &'a Support,
    pub(crate) bench: &'a mut Bench,
}

impl Minimizer<'_> {
    /// For each divergence, its reduced form or the reason why it has none.
    pub(crate) fn minimize(
        &mut self,
        divergences: &[&Divergence],
    ) -> Result<Vec<Result<Minimized, String>>> {
        let deadline = Instant::now() + TIME_LIMIT;
        let confirmed = divergences
            .iter()
            .map(|divergence| self.confirm(divergence))
            .collect::<Result<Vec<_>>>()?;
        let (mut faults, cases): (Vec<Fault>, Vec<Case>) =
            confirmed.iter().flatten().cloned().unzip();
        let mut sizes = cases.iter().map(|case| case.program.instruction_count()).collect_vec();
        let reduced = reduce(cases, self.pipeline.contract, |rounds| {
            let winners = self.best_candidates(rounds, &faults, &sizes, deadline)?;
            let advance = |(round, winner): (&Round, Option<Winner>)| {
                let Winner { case, fault, .. } = winner?;
                (faults[round.case], sizes[round.case]) = (fault, case.program.instruction_count());
                Some(case)
            };
            anyhow::Ok(rounds.iter().zip(winners).map(advance).collect())
        })?;

        let mut reduced = faults.into_iter().zip(reduced);
        let mut finish = |(first, _)| {
            let (last, case) = reduced.next().expect("each confirmed divergence was reduced");
            self.record([first, last], case)
        };
        confirmed
            .into_iter()
            .map(|confirmed| confirmed.map_or_else(|why| Ok(Err(why)), &mut finish))
            .collect()
    }

    /// A divergence counts only if it shows again with no other program beside it.
    fn confirm(&mut self, divergence: &Divergence) -> Result<Result<(Fault, Case), String>> {
        let case = match divergence.verify() {
            Ok((program, input)) if self.pipeline.can_carry(&program) => Case { program, input },
            Ok(_) => return Ok(Err("the route cannot carry the program".into())),
            Err(rejection) => return Ok(Err(rejection.to_string())),
        };
        let (_, sightings) = self.run_alone(&case, &Inputs::single(&case.input))?;
        // A tool's message names the function, which had another number in its batch.
        let same = sightings
            .iter()
            .find(|sighting| sighting.symptom == divergence.symptom)
            .or(sightings.first());
        Ok(same
            .map(|sighting| (sighting.fault.clone(), case))
            .ok_or_else(|| "it does not repeat alone".into()))
    }

    fn run_alone(&mut self, case: &Case, inputs: &Inputs) -> Result<(Piece, Vec<Sighting>)> {
        let piece = self.bench.build_alone(self.pipeline, &case.program)?;
        let trial = Examiner::new(self.pipeline, &piece).trial(
            0,
            &case.program,
            inputs,
            usize::MAX,
            &mut self.bench.child,
        )?;
        Ok((piece, trial.sightings))
    }

    /// The reducer's predicate: the same stage is to blame for breaking the same guarantee. Only
    /// when no candidate does that may the guarantee or the verdict change, for fewer instructions than the case's
    /// `sizes`, since the last few may merely turn one kind of wrong value into another.
    fn best_candidates(
        &mut self,
        rounds: &[Round],
        faults: &[Fault],
        sizes: &[usize],
        deadline: Instant,
    ) -> Result<Vec<Option<Winner>>> {
        let candidates = rounds
            .iter()
            .enumerate()
            .flat_map(|(at, round)| round.candidates.iter().map(move |c| (at, c)));
        // To reduce a failure, what is known to fail must be run.
        let reduces_a_failure =
            rounds.iter().any(|round| matches!(faults[round.case], Fault::Failed { .. }));
        let support = if reduces_a_failure { &Support::default() } else { self.support };
        let sendable = |(_, case): &(usize, &Case)| {
            self.pipeline.can_carry(&case.program) && support.accepts(&case.program)
        };
        let candidates = candidates.filter(sendable).collect_vec();
        let batch = candidates.iter().map(|(_, candidate)| &candidate.program).collect_vec();

        let mut winners: Vec<Option<Winner>> = vec![None; rounds.len()];
        let can_win = |winners: &[Option<Winner>], member: usize| {
            winners[candidates[member].0].as_ref().is_none_or(|best| (false, member) < best.rank)
        };
        let mut backlog = Backlog::of(&batch);
        while Instant::now() < deadline
            && let Some(piece) =
                self.bench.next_piece(self.pipeline, support, &batch, &mut backlog)?
        {
            let examiner = Examiner::new(self.pipeline, &piece);
            for (index, &member) in piece.members.iter().enumerate() {
                if !can_win(&winners, member) {
                    continue;
                }
                let (at, candidate) = candidates[member];
                let inputs = with_own_input(candidate, CANDIDATE_ROWS);
                let trial = examiner.trial(
                    index,
                    &candidate.program,
                    &inputs,
                    BLAMED_ROWS,
                    &mut self.bench.child,
                )?;
                let wanted = &faults[rounds[at].case];
                let is_smaller = candidate.program.instruction_count() < sizes[rounds[at].case];
                for Sighting { fault, input, .. } in trial.sightings {
                    let rank = (fault != *wanted, member);
                    let passes = fault == *wanted || is_smaller && fault.has_culprit_of(wanted);
                    if passes && winners[at].as_ref().is_none_or(|best| rank < best.rank) {
                        winners[at] = Some(Winner {
                            rank,
                            case: Case { program: candidate.program.clone(), input },
                            fault,
                        });
                    }
                }
            }
            backlog.retain(|member| can_win(&winners, member));
        }
        Ok(winners)
    }

    /// Runs the reduced case alone once more, on the plainest input that shows the fault.
    fn record(&mut self, faults: [Fault; 2], case: Case) -> Result<Result<Minimized, String>> {
        let (piece, sightings) = self.run_alone(&case, &with_own_input(&case, FINAL_ROWS))?;
        let matching = sightings.into_iter().filter(|sighting| sighting.fault == faults[1]);
        let Some(Sighting { input, symptom, .. }) =
            matching.min_by_key(|sighting| obscurity(&sighting.input))
        else {
            return Ok(Err("the reduced program does not repeat alone".into()));
        };

        let Pipeline { route, contract, form, .. } = self.pipeline;
        let mut stages = Vec::new();
        for (step, (stage, given)) in self.pipeline.stages.iter().zip(&piece.artifacts).enumerate()
        {
            let output = piece.artifacts.get(step + 1).cloned();
            let passes =
                if output.is_some() { stage.passes(given, &self.bench.shell)? } else { Vec::new() };
            let commands =
                stage.commands().iter().map(|command| command.invocation.clone()).collect();
            stages.push(StageRecord { role: stage.role, commands, output, passes });
        }
        let divergence = Divergence::new(route, *contract, &case.program, &input, symptom);
        Ok(Ok(Minimized { faults, case, evidence: Evidence { divergence, form: *form, stages } }))
    }
}

/// Fresh inputs, since a smaller program may need another one, after the case's own.
fn with_own_input(case: &Case, rows: usize) -> Inputs {
    inputs_for(&case.program, rows, 0).preceded_by(&case.input)
}
