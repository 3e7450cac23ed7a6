//! In a large program a stage's output can permit nearly anything, and then wrong bits prove nothing
//! against it. A part of the program with the same wrong bits often does.

use std::time::Instant;

use anyhow::Result;
use canonball_oracle::Inputs;

use super::{Minimizer, minimizer::TIME_LIMIT};
use crate::{Case, Divergent, Round, reduce};

impl Minimizer<'_> {
    /// Shrinks a case whose result is forbidden, up to the first that some stage is to blame for.
    pub fn until_blamed(&self, case: Case) -> Result<Option<Divergent>> {
        let (deadline, mut blamed) = (Instant::now() + TIME_LIMIT, None);
        let mut first_wrong = |round: &Round| {
            for candidate in
                round.candidates.iter().filter(|case| self.pipeline.can_carry(&case.program))
            {
                if blamed.is_some() || Instant::now() > deadline {
                    break;
                }
                let inputs = Inputs::single(&candidate.input);
                let (_, judgement) =
                    self.bench.judge_one(self.pipeline, &candidate.program, &inputs)?;
                let is_still_wrong = judgement.imprecise_input().is_some();
                let wrong_bits =
                    judgement.diagnoses.into_iter().find(|seen| seen.wrong_bits().is_some());
                blamed = wrong_bits
                    .map(|diagnosis| Divergent { program: candidate.program.clone(), diagnosis });
                if is_still_wrong {
                    return Ok(Some(candidate.clone()));
                }
            }
            anyhow::Ok(None)
        };
        reduce(vec![case], self.pipeline.contract(), |rounds| {
            rounds.iter().map(&mut first_wrong).collect()
        })?;
        Ok(blamed)
    }
}
