//! In a large program a stage's output can permit nearly anything, and then wrong bits prove nothing
//! against it. A part of the program with the same wrong bits often does.

use std::time::Instant;

use anyhow::Result;
use canonball_fuzzer::{Case, Round, reduce};
use canonball_oracle::Inputs;

use super::{Minimizer, TIME_LIMIT};
use crate::trial::Fault;

impl Minimizer<'_> {
    /// Shrinks a case whose result is forbidden, up to the first that some stage is to blame for.
    pub(crate) fn until_blamed(&self, case: Case) -> Result<Option<(Fault, Case)>> {
        let (deadline, mut blamed) = (Instant::now() + TIME_LIMIT, None);
        let mut first_wrong = |round: &Round| {
            for candidate in
                round.candidates.iter().filter(|case| self.pipeline.can_carry(&case.program))
            {
                if blamed.is_some() || Instant::now() > deadline {
                    break;
                }
                let inputs = Inputs::single(&candidate.input);
                let (_, trial) =
                    self.bench.run_alone(self.pipeline, &candidate.program, &inputs)?;
                let wrong_bits =
                    trial.sightings.into_iter().find(|seen| seen.symptom.is_wrong_bits());
                blamed = wrong_bits.map(|seen| (seen.fault, candidate.clone()));
                if trial.unblamed.is_some() {
                    return Ok(Some(candidate.clone()));
                }
            }
            anyhow::Ok(None)
        };
        reduce(vec![case], self.pipeline.contract, |rounds| {
            rounds.iter().map(&mut first_wrong).collect()
        })?;
        Ok(blamed)
    }
}
