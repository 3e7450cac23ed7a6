//! The findings that keep an action on many from being done.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::domain::{Error, Result};

/// Why each was refused.
#[derive(Default)]
pub(super) struct Refusals(BTreeMap<i64, String>);

impl Refusals {
    /// Takes a conflict out of the `outcome` for one finding, so that the others are tried too.
    pub(super) fn note(&mut self, finding: i64, outcome: Result<Vec<i64>>) -> Result<Vec<i64>> {
        let Err(Error::Conflict(why)) = outcome else { return outcome };
        self.0.entry(finding).or_insert(why);
        Ok(Vec::new())
    }

    /// `asked` has each id of the request with its finding. The error names the refused findings, and
    /// offers the ids that belong to the others.
    pub(super) fn require_none(self, asked: impl Iterator<Item = (i64, i64)>) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let by_reason = self.0.iter().map(|(id, why)| (why, id)).into_group_map();
        let mut parts = by_reason.into_iter().sorted_by_key(|(_, ids)| ids[0]).map(|(why, ids)| {
            format!("{}: {why}", ids.iter().map(|id| format!("#{id}")).join(", "))
        });
        let rest = asked.filter(|(_, finding)| !self.0.contains_key(finding));
        Err(Error::Partial {
            why: format!("nothing was changed. {}", parts.join(". ")),
            rest: rest.map(|(id, _)| id).collect(),
        })
    }
}
