//! What a triager asks for, and when that is allowed.

use canonball_route::is_line;
use itertools::Itertools;
use serde::Deserialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use super::record::{load, record};
use crate::{
    domain::{Error, Result, require},
    model::{Event, Triage, TriageStatus, is_web_address},
    store::{StoredFinding, events, signatures},
};

const MAX_FINDINGS: usize = 500;
const MAX_ASSIGNEE_BYTES: usize = 64;
const MAX_COMMENT_BYTES: usize = 10_000;

/// A field that is left out keeps its value, and empty text clears a field.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Change {
    /// Up to 500. Either all change or none does.
    pub(crate) findings: Vec<i64>,
    pub(crate) status: Option<TriageStatus>,
    /// It implies the status `duplicate`.
    pub(crate) duplicate_of: Option<i64>,
    pub(crate) assignee: Option<String>,
    pub(crate) upstream: Option<String>,
    /// A range of versions, such as `19..22`, or `..` for all.
    pub(crate) muted: Option<String>,
    pub(crate) comment: Option<String>,
}

/// `None` keeps the field, and `Some(None)` clears it.
fn given(field: &Option<String>) -> Option<Option<&str>> {
    field.as_deref().map(|text| Some(text.trim()).filter(|text| !text.is_empty()))
}

impl Change {
    fn applied_to(&self, stored: &StoredFinding) -> Result<Triage> {
        let StoredFinding { id, finding, triage, .. } = stored;
        let mut after = triage.clone();
        if let Some(assignee) = given(&self.assignee) {
            let is_name = |name: &str| is_line(name, MAX_ASSIGNEE_BYTES) && !name.contains(',');
            require(
                assignee.is_none_or(is_name),
                "an assignee is a line of at most 64 bytes, with no comma",
            )?;
            after.assignee = assignee.map(str::to_owned);
        }
        if let Some(upstream) = given(&self.upstream) {
            require(
                upstream.is_none_or(is_web_address),
                "the upstream report is an http or https address of at most 500 bytes",
            )?;
            after.upstream = upstream.map(str::to_owned);
        }
        if let Some(muted) = given(&self.muted) {
            let versions = muted.map(str::parse).transpose();
            after.muted = versions.map_err(|rule: &str| Error::Invalid(rule.into()))?;
        }
        let Some(status) = self.status.or(self.duplicate_of.map(|_| TriageStatus::Duplicate))
        else {
            return Ok(after);
        };
        require(
            (status == TriageStatus::Duplicate) == self.duplicate_of.is_some(),
            "the status duplicate needs the number of the original, and no other status takes one",
        )?;
        require(
            status != TriageStatus::Filed || after.upstream.is_some(),
            "a finding that was filed by hand needs its upstream report",
        )?;
        let unproven = || {
            Error::Conflict(format!(
                "finding {id} is not fixed until a retest passes on a newer build that supports its operations"
            ))
        };
        let fixed_in = (status == TriageStatus::Fixed)
            .then(|| finding.fix().ok_or_else(unproven))
            .transpose()?;
        Ok(Triage { status, duplicate_of: self.duplicate_of, fixed_in, ..after })
    }
}

/// Returns the ids of the events.
pub(crate) async fn apply(pool: &PgPool, change: &Change, actor: &str) -> Result<Vec<i64>> {
    require((1..=MAX_FINDINGS).contains(&change.findings.len()), "choose from 1 to 500 findings")?;
    let comment = given(&change.comment).flatten().map(|text| text.replace("\r\n", "\n"));
    require(
        comment.as_ref().is_none_or(|text| text.len() <= MAX_COMMENT_BYTES),
        "a comment is at most 10,000 bytes",
    )?;

    let (mut transaction, mut recorded) = (pool.begin().await?, Vec::new());
    signatures::lock(&mut transaction).await?;
    // Uploads lock findings in the same order, so the two cannot deadlock.
    for id in change.findings.iter().copied().sorted().dedup() {
        let stored = load(&mut *transaction, id).await?;
        let after = change.applied_to(&stored)?;
        recorded.extend(record(&mut transaction, &stored, after, Some(actor)).await?);
        if let Some(text) = comment.clone() {
            let comment = Event::Comment { text };
            recorded.push(events::insert(&mut transaction, id, Some(actor), &comment).await?);
        }
    }
    transaction.commit().await?;
    Ok(recorded)
}
