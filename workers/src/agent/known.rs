//! Which findings the server has, and what this worker can send again should the server lose one.

use std::{
    collections::{BTreeMap, HashMap},
    mem::take,
};

use canonball_findings::{ConfirmedCase, Signature};
use canonball_protocol::{KnownFinding, KnownFindings, Reported, Sighting};

#[derive(Default)]
pub(super) struct KnownSignatures {
    pub(super) stamp: Option<String>,
    known: HashMap<String, KnownFinding>,
    /// One for each signature that this worker has seen.
    examples: HashMap<String, Reported>,
    /// They are not spooled until the next heartbeat.
    sightings: BTreeMap<String, u32>,
}

impl KnownSignatures {
    pub(super) fn learn(
        &mut self,
        KnownFindings { stamp, is_from_start, findings }: KnownFindings,
    ) {
        if is_from_start && self.stamp.is_some() {
            self.known.clear();
            // The receipt for these counts says which findings are gone.
            for signature in self.examples.keys() {
                self.sightings.entry(signature.clone()).or_default();
            }
        }
        self.stamp = Some(stamp);
        self.known.extend(findings.into_iter().map(|known| (known.signature.clone(), known)));
    }

    /// Says whether the server can do without the `report` of that `case`.
    pub(super) fn count(&mut self, case: &ConfirmedCase, report: &Reported) -> bool {
        let signature = &Signature::of(case).to_string();
        self.examples.entry(signature.clone()).or_insert_with(|| report.clone());
        let sighting = self.known.get(signature).map(|known| known.sighting_on(&case.releases()));
        if sighting == Some(Sighting::Ordinary) {
            *self.sightings.entry(signature.clone()).or_default() += 1;
        }
        matches!(sighting, Some(Sighting::Ordinary | Sighting::Muted))
    }

    pub(super) fn take_sightings(&mut self) -> BTreeMap<String, u32> {
        take(&mut self.sightings)
    }

    /// For a signature that the server does not know. Gives the report to send in place of its count.
    pub(super) fn forget(&mut self, signature: &str) -> Option<Reported> {
        self.known.remove(signature);
        self.sightings.remove(signature);
        self.examples.get(signature).cloned()
    }
}
