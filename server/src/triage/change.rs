//! What a triager asks for, and when that is allowed.

use axum::http::Uri;
use canonball_findings::is_line;
use itertools::Itertools;
use serde::Deserialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use super::{Deed, MOST_AT_ONCE, Triage, TriageStatus, load, record};
use crate::{
    store::{events, findings::StoredFinding, signatures},
    web::{Error, Result},
};

const MAX_ASSIGNEE_BYTES: usize = 64;
const MAX_ADDRESS_BYTES: usize = 500;
const MAX_COMMENT_BYTES: usize = 10_000;

/// What is left out stays as it is, and empty text clears a field.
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

pub(crate) fn is_web_address(text: &str) -> bool {
    let is_web = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https"));
    text.len() <= MAX_ADDRESS_BYTES && text.parse().is_ok_and(is_web)
}

/// `None` leaves it, and `Some(None)` clears it.
fn given(field: &Option<String>) -> Option<Option<&str>> {
    field.as_deref().map(|text| Some(text.trim()).filter(|text| !text.is_empty()))
}

impl Change {
    fn applied_to(
        &self,
        StoredFinding { id, finding, triage, .. }: &StoredFinding,
    ) -> Result<Triage> {
        let mut after = triage.clone();
        if let Some(assignee) = given(&self.assignee) {
            let is_name = |name: &str| is_line(name, MAX_ASSIGNEE_BYTES) && !name.contains(',');
            Error::unless(
                assignee.is_none_or(is_name),
                "an assignee is a line of at most 64 bytes, with no comma",
            )?;
            after.assignee = assignee.map(str::to_owned);
        }
        if let Some(upstream) = given(&self.upstream) {
            Error::unless(
                upstream.is_none_or(is_web_address),
                "the upstream report is an http or https address of at most 500 bytes",
            )?;
            after.upstream = upstream.map(str::to_owned);
        }
        if let Some(muted) = given(&self.muted) {
            after.muted = muted.map(str::parse).transpose().map_err(Error::bad_request)?;
        }
        let Some(status) = self.status.or(self.duplicate_of.map(|_| TriageStatus::Duplicate))
        else {
            return Ok(after);
        };
        Error::unless(
            (status == TriageStatus::Duplicate) == self.duplicate_of.is_some(),
            "the status duplicate goes with the number of the original, and no other does",
        )?;
        Error::unless(
            status != TriageStatus::Filed || after.upstream.is_some(),
            "a finding that was filed by hand needs its upstream report",
        )?;
        let unproven = || {
            Error::conflict(format!(
                "finding {id} is not fixed until a retest passes on a newer build that supports its operations"
            ))
        };
        let fixed_in = (status == TriageStatus::Fixed)
            .then(|| finding.fix().ok_or_else(unproven))
            .transpose()?;
        Ok(Triage { status, duplicate_of: self.duplicate_of, fixed_in, ..after })
    }
}

/// Gives the events.
pub(crate) async fn apply(pool: &PgPool, change: &Change, actor: &str) -> Result<Vec<i64>> {
    Error::unless(
        (1..=MOST_AT_ONCE).contains(&change.findings.len()),
        "choose from 1 to 500 findings",
    )?;
    let comment = given(&change.comment).flatten().map(|text| text.replace("\r\n", "\n"));
    Error::unless(
        comment.as_ref().is_none_or(|text| text.len() <= MAX_COMMENT_BYTES),
        "a comment is at most 10,000 bytes",
    )?;

    let (mut transaction, mut recorded) = (pool.begin().await?, Vec::new());
    signatures::take_turn(&mut transaction).await?;
    // In the order in which uploads lock them.
    for id in change.findings.iter().copied().sorted().dedup() {
        let stored = load(&mut *transaction, id).await?;
        recorded.extend(
            record(&mut transaction, &stored, change.applied_to(&stored)?, Some(actor)).await?,
        );
        if let Some(text) = comment.clone() {
            recorded.push(
                events::insert(&mut transaction, id, Some(actor), &Deed::Comment { text }).await?,
            );
        }
    }
    transaction.commit().await?;
    Ok(recorded)
}
