//! The steps of a minimization, in their order.

use std::{sync::Arc, time::Instant};

use anyhow::Result;
use canonball_findings::ConfirmedCase;
use canonball_runner::Dismissal;

use super::{Minimizer, minimizer::TIME_LIMIT};
use crate::Divergent;

pub struct Minimized {
    /// On the route that it was seen on.
    pub reduced: Divergent,
    pub outcome: Result<Arc<ConfirmedCase>, Dismissal>,
    pub is_new_cause: bool,
}

impl Minimizer<'_> {
    /// Reduces the programs together, and answers for each in their order. What only goes wrong in
    /// company is dismissed once it is reduced.
    pub fn minimize(&self, seen: &[Divergent]) -> Result<impl Iterator<Item = Result<Minimized>>> {
        let deadline = Instant::now() + TIME_LIMIT;
        let conclude = move |(seen, reduced): (&Divergent, Divergent)| {
            let outcome = self.conclude(&reduced, seen.program.instruction_count(), deadline)?;
            let is_new_cause = outcome.as_ref().is_ok_and(|case| self.archive.add_cause(case));
            Ok(Minimized { reduced, outcome, is_new_cause })
        };
        Ok(seen.iter().zip(self.reduce(seen.to_vec(), deadline)?).map(conclude))
    }

    pub fn minimize_one(&self, seen: Divergent) -> Result<Minimized> {
        self.minimize(&[seen])?.next().expect("there is one answer for each")
    }

    /// The case has at `most` so many instructions. Each step is spared if the archive knows its result.
    fn conclude(
        &self,
        reduced: &Divergent,
        most: usize,
        deadline: Instant,
    ) -> Result<Result<Arc<ConfirmedCase>, Dismissal>> {
        let archive = self.archive;
        archive.by_outline(&self.pipeline.route, reduced, most, || {
            let case = match self.confirm(reduced)? {
                Ok(case) => case,
                Err(dismissal) => return Ok(Err(dismissal)),
            };
            let narrowed = || {
                let (pipeline, case) = self.narrow(case.clone(), most, deadline)?;
                let narrow =
                    Minimizer { pipeline: pipeline.as_ref().unwrap_or(self.pipeline), ..*self };
                archive.by_signature(&case, most, || {
                    Ok(ConfirmedCase { follow_up: narrow.follow_up(&case)?, ..case.clone() }.into())
                })
            };
            archive.by_signature(&case, most, narrowed).map(Ok)
        })
    }
}
