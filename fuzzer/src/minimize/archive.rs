//! What a campaign's reductions have come to, so that a known bug is not narrowed and tried on each version again.

use std::{hash::Hash, sync::Arc};

use anyhow::Result;
use canonball_findings::{ConfirmedCase, Fault, Signature};
use canonball_route::Route;
use canonball_runner::Dismissal;
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use crate::{Divergent, coverage::Feature};

/// Past this a table starts again, which only costs time.
const MOST_ENTRIES: usize = 1024;

#[derive(Default)]
pub struct Archive {
    outlines: Table<(Route, Fault, Feature)>,
    /// Both those from before narrowing and those from after it, each with the version of its culprit.
    signatures: Table<(Signature, Option<String>)>,
    /// The likely causes of all findings.
    causes: Mutex<HashSet<String>>,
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
    pub(super) fn by_outline(
        &self,
        route: &Route,
        reduced: &Divergent,
        most: usize,
        find: impl FnOnce() -> Result<Result<Arc<ConfirmedCase>, Dismissal>>,
    ) -> Result<Result<Arc<ConfirmedCase>, Dismissal>> {
        let key = (route.clone(), reduced.diagnosis.fault(), reduced.outline());
        if let Some(known) = look_up(&self.outlines, &key, most) {
            return Ok(Ok(known));
        }
        Ok(find()?.inspect(|found| store(&self.outlines, key, found)))
    }

    pub(super) fn by_signature(
        &self,
        case: &ConfirmedCase,
        most: usize,
        find: impl FnOnce() -> Result<Arc<ConfirmedCase>>,
    ) -> Result<Arc<ConfirmedCase>> {
        let key =
            (Signature::of(case), case.route.step(case.diagnosis.culprit.step).version.clone());
        look_up(&self.signatures, &key, most)
            .map_or_else(|| find().inspect(|found| store(&self.signatures, key, found)), Ok)
    }

    /// Says whether it is the first with its cause. A further signature for a known bug is not.
    pub(super) fn add_cause(&self, case: &ConfirmedCase) -> bool {
        self.causes.lock().insert(case.cause())
    }
}
