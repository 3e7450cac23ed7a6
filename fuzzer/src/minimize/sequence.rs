//! The steps of a minimization, in their order.

use std::{sync::Arc, time::Instant};

use anyhow::Result;
use canonball_findings::{ConfirmedCase, Signature};
use canonball_runner::Dismissal;

use super::{Divergent, Minimizer, minimizer::TIME_LIMIT};

pub struct Minimized {
    /// On the route that it was seen on.
    pub reduced: Divergent,
    pub outcome: Result<Arc<ConfirmedCase>, Dismissal>,
}

impl Minimizer<'_> {
    /// Reduces the programs together, and answers for each in their order. What only goes wrong in
    /// company is dismissed once it is reduced.
    pub fn minimize(&self, seen: &[Divergent]) -> Result<Vec<Minimized>> {
        let deadline = Instant::now() + TIME_LIMIT;
        let conclude = |(seen, reduced): (&Divergent, Divergent)| {
            let outcome = self.conclude(&reduced, seen.program.instruction_count(), deadline)?;
            Ok(Minimized { reduced, outcome })
        };
        seen.iter().zip(self.reduce(seen.to_vec(), deadline)?).map(conclude).collect()
    }

    /// The case has at `most` so many instructions. Each step is spared if the archive knows its result.
    fn conclude(
        &self,
        reduced: &Divergent,
        most: usize,
        deadline: Instant,
    ) -> Result<Result<Arc<ConfirmedCase>, Dismissal>> {
        let archive = self.archive;
        archive.by_program(
            &self.pipeline.route,
            &reduced.diagnosis.fault(),
            &reduced.program,
            most,
            || {
                let case = match self.confirm(reduced)? {
                    Ok(case) => case,
                    Err(dismissal) => return Ok(Err(dismissal)),
                };
                let narrowed = || {
                    let (pipeline, case) = self.narrow(case.clone(), most, deadline)?;
                    let narrow =
                        Minimizer { pipeline: pipeline.as_ref().unwrap_or(self.pipeline), ..*self };
                    archive.by_signature(Signature::of(&case), most, || {
                        archive.count_finding(&case);
                        Ok(ConfirmedCase { follow_up: narrow.follow_up(&case)?, ..case }.into())
                    })
                };
                archive.by_signature(Signature::of(&case), most, narrowed).map(Ok)
            },
        )
    }
}
