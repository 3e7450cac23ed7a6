//! A divergence that a worker says it has reduced, in a campaign or in a job.

use canonball_findings::{Divergence, Evidence};
use canonball_report::{Finding, reproducer};
use sqlx::PgConnection;

use super::{
    Error, Result,
    grouping::{Grouped, group},
    retests,
};
use crate::store::samples::{self, Origin};

pub(super) struct CheckedReduction {
    seen: Divergence,
    /// Of the program as it was seen.
    instructions: usize,
    evidence: Evidence,
    finding: Finding,
}

impl CheckedReduction {
    /// The `evidence` must prove a finding that can be filed, and that could have come of what was `seen`.
    pub(super) fn check(
        seen: &Divergence,
        instructions: usize,
        evidence: Evidence,
    ) -> Result<Self> {
        let reduced = &evidence.divergence;
        let reject = |why: &str| Err(Error::Unproven(why.into()));
        if !reduced.route.is_part_of(&seen.route)
            || reduced.route == seen.route && reduced.contract != seen.contract
        {
            return reject("the evidence's route or contract differs from its divergence's");
        }
        if !evidence.wording.is_plain() {
            return reject("the evidence contains text that is not part of its program");
        }
        let finding = Finding::derive(&evidence)?;
        reproducer(&finding, &evidence)?;
        if finding.instructions > instructions {
            return reject("the evidence's program is larger than its divergence's");
        }
        Ok(Self { seen: seen.clone(), instructions, evidence, finding })
    }

    /// Makes a new finding or a sighting of a known one, and returns its id.
    pub(super) async fn store(&self, db: &mut PgConnection, origin: Origin<'_>) -> Result<i64> {
        let Self { seen, instructions, evidence, finding } = self;
        let grouped = group(db, finding, evidence).await?;
        let (Grouped::New(id) | Grouped::Existing(id) | Grouped::Muted(id)) = grouped;
        if !matches!(grouped, Grouped::Muted(_)) {
            samples::offer(db, id, origin, seen, *instructions).await?;
        }
        if let Grouped::New(_) = grouped {
            tracing::info!("finding {id}, of {} severity: {}", finding.severity, finding.title);
            retests::for_new_finding(db, id, finding, origin.reduced_by).await?;
        }
        Ok(id)
    }
}
