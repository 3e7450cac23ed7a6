//! The sink of a campaign with no server. It groups findings in memory.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use canonball_findings::{ConfirmedCase, Divergence, Note, Signature};
use parking_lot::Mutex;

use super::Sink;

type OnFinding<'a> = dyn Fn(usize, &ConfirmedCase) -> Result<()> + Sync + 'a;

pub struct LocalSink<'a> {
    signatures: Mutex<HashSet<Signature>>,
    notes: Mutex<BTreeSet<Note>>,
    on_finding: &'a OnFinding<'a>,
}

impl<'a> LocalSink<'a> {
    /// `on_finding` is called once for each signature, with its number from 1.
    pub fn new(on_finding: &'a OnFinding<'a>) -> Self {
        Self { signatures: Mutex::default(), notes: Mutex::default(), on_finding }
    }

    pub fn findings(&self) -> usize {
        self.signatures.lock().len()
    }

    pub fn notes(&self) -> Vec<Note> {
        self.notes.lock().iter().cloned().collect()
    }
}

impl Sink for LocalSink<'_> {
    fn reduced(&self, _: Divergence, case: &ConfirmedCase) -> Result<()> {
        let mut signatures = self.signatures.lock();
        match signatures.insert(Signature::of(case)) {
            true => (self.on_finding)(signatures.len(), case),
            false => Ok(()),
        }
    }

    fn note(&self, notes: Vec<Note>) -> Result<()> {
        self.notes.lock().extend(notes);
        Ok(())
    }
}
