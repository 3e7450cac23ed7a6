//! What one route's reductions have come to, so that a known bug is not narrowed and dated again.

use std::hash::Hash;

use anyhow::Result;
use canonball_findings::{Evidence, Route};
use canonball_ir::Program;
use foldhash::HashMap;
use parking_lot::Mutex;

use super::OrDismissed;
use crate::trial::Fault;

/// Past this a table starts again, which only costs time.
const MOST_ENTRIES: usize = 1024;

#[derive(Default)]
pub(crate) struct Archive {
    cases: Mutex<HashMap<(Route, Fault, Program), Evidence>>,
    /// Both those from before narrowing and those from after it.
    signatures: Mutex<HashMap<String, Evidence>>,
    findings: Mutex<usize>,
}

fn look_up<K: Hash + Eq>(
    table: &Mutex<HashMap<K, Evidence>>,
    key: &K,
    most: usize,
) -> Option<Evidence> {
    let is_small = |evidence: &Evidence| {
        evidence.divergence.read().is_ok_and(|(program, _)| program.instruction_count() <= most)
    };
    table.lock().get(key).cloned().filter(is_small)
}

fn store<K: Hash + Eq>(table: &Mutex<HashMap<K, Evidence>>, key: K, evidence: &Evidence) {
    let mut table = table.lock();
    if table.len() >= MOST_ENTRIES {
        table.clear();
    }
    table.insert(key, evidence.clone());
}

/// Each gives what it has of at `most` so many instructions, or else what `find` finds.
impl Archive {
    pub(super) fn by_case(
        &self,
        route: &Route,
        fault: &Fault,
        program: &Program,
        most: usize,
        find: impl FnOnce() -> Result<OrDismissed<Evidence>>,
    ) -> Result<OrDismissed<Evidence>> {
        let key = (route.clone(), fault.clone(), program.clone());
        if let Some(known) = look_up(&self.cases, &key, most) {
            return Ok(Ok(known));
        }
        Ok(find()?.inspect(|found| store(&self.cases, key, found)))
    }

    pub(super) fn by_signature(
        &self,
        signature: &str,
        most: usize,
        find: impl FnOnce() -> Result<Evidence>,
    ) -> Result<Evidence> {
        let key = signature.to_owned();
        look_up(&self.signatures, &key, most)
            .map_or_else(|| find().inspect(|found| store(&self.signatures, key, found)), Ok)
    }

    pub(super) fn count_finding(&self) {
        *self.findings.lock() += 1;
    }

    pub(crate) fn findings(&self) -> usize {
        *self.findings.lock()
    }
}
