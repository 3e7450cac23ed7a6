//! The outlet of a campaign with no server: it queues, checks and groups in memory.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use canonball_findings::{Divergence, Evidence, Finding, Note, Route};
use canonball_protocol::{JobResult, Lease};
use parking_lot::Mutex;

use super::Outlet;

type OnFinding<'a> = dyn Fn(usize, &Finding, &Evidence) -> Result<()> + Sync + 'a;

pub struct LocalOutlet<'a> {
    queue: Mutex<Vec<Divergence>>,
    signatures: Mutex<HashSet<String>>,
    notes: Mutex<BTreeSet<Note>>,
    on_finding: &'a OnFinding<'a>,
}

impl<'a> LocalOutlet<'a> {
    /// `on_finding` is called once for each signature, with its number from 1.
    pub fn new(on_finding: &'a OnFinding<'a>) -> Self {
        Self {
            queue: Mutex::default(),
            signatures: Mutex::default(),
            notes: Mutex::default(),
            on_finding,
        }
    }

    pub fn findings(&self) -> usize {
        self.signatures.lock().len()
    }

    pub fn notes(&self) -> Vec<Note> {
        self.notes.lock().iter().cloned().collect()
    }
}

impl Outlet for LocalOutlet<'_> {
    fn submit(&self, divergences: Vec<Divergence>, notes: Vec<Note>) -> Result<()> {
        self.queue.lock().extend(divergences);
        self.notes.lock().extend(notes);
        Ok(())
    }

    fn claim(&self, route: &Route, limit: usize) -> Result<Vec<(Lease, Divergence)>> {
        let mut queue = self.queue.lock();
        let claimed =
            queue.extract_if(.., |divergence| divergence.campaign_route() == route).take(limit);
        Ok(claimed.map(|divergence| (Lease::default(), divergence)).collect())
    }

    fn complete(&self, _: Lease, result: JobResult) -> Result<()> {
        let JobResult::Reduced { evidence } = result else { return Ok(()) };
        match Finding::derive(&evidence) {
            Ok(finding) => {
                let mut signatures = self.signatures.lock();
                if signatures.insert(finding.signature.clone()) {
                    (self.on_finding)(signatures.len(), &finding, &evidence)?;
                }
            }
            Err(rejection) => tracing::warn!("a reduced divergence does not stand: {rejection}"),
        }
        Ok(())
    }
}
