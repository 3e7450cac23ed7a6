//! What one route's reductions have come to, so that a known bug is not narrowed and tried on each version again.

use std::{hash::Hash, sync::Arc};

use anyhow::Result;
use canonball_findings::{ConfirmedCase, Fault, Signature};
use canonball_ir::Program;
use canonball_route::Route;
use canonball_runner::Dismissal;
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

/// Past this a table starts again, which only costs time.
const MOST_ENTRIES: usize = 1024;

#[derive(Default)]
pub struct Archive {
    programs: Table<(Route, Fault, Program)>,
    /// Both those from before narrowing and those from after it.
    signatures: Table<Signature>,
    /// The likely causes of all findings, and the number of findings that shared none with an earlier one.
    causes: Mutex<(HashSet<String>, usize)>,
}

type Table<K> = Mutex<HashMap<K, Arc<ConfirmedCase>>>;

fn look_up<K: Hash + Eq>(table: &Table<K>, key: &K, most: usize) -> Option<Arc<ConfirmedCase>> {
    table.lock().get(key).filter(|case| case.program.instruction_count() <= most).cloned()
}

fn store<K: Hash + Eq>(table: &Table<K>, key: K, case: &Arc<ConfirmedCase>) {
    let mut table = table.lock();
    if table.len() >= MOST_ENTRIES {
        table.clear();
    }
    table.insert(key, case.clone());
}

/// Each gives what it has of at `most` so many instructions, or else what `find` finds.
impl Archive {
    pub(super) fn by_program(
        &self,
        route: &Route,
        fault: &Fault,
        program: &Program,
        most: usize,
        find: impl FnOnce() -> Result<Result<Arc<ConfirmedCase>, Dismissal>>,
    ) -> Result<Result<Arc<ConfirmedCase>, Dismissal>> {
        let key = (route.clone(), fault.clone(), program.clone());
        if let Some(known) = look_up(&self.programs, &key, most) {
            return Ok(Ok(known));
        }
        Ok(find()?.inspect(|found| store(&self.programs, key, found)))
    }

    pub(super) fn by_signature(
        &self,
        key: Signature,
        most: usize,
        find: impl FnOnce() -> Result<Arc<ConfirmedCase>>,
    ) -> Result<Arc<ConfirmedCase>> {
        look_up(&self.signatures, &key, most)
            .map_or_else(|| find().inspect(|found| store(&self.signatures, key, found)), Ok)
    }

    pub(super) fn count_finding(&self, case: &ConfirmedCase) {
        let ((known, novel), causes) = (&mut *self.causes.lock(), case.likely_causes());
        *novel += usize::from(!causes.iter().any(|cause| known.contains(cause)));
        known.extend(causes);
    }

    /// A further signature for a known bug is no reason to give a route more effort, so it is not counted.
    pub fn novel_findings(&self) -> usize {
        self.causes.lock().1
    }
}
