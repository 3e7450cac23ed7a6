//! What a triager asks for, and when that is allowed.

use canonball_route::{Versions, is_line};
use itertools::Itertools;
use serde::Deserialize;
use sqlx::{PgConnection, PgPool};
use utoipa::ToSchema;

use super::{
    record::{load, record, with_report},
    refusals::Refusals,
};
use crate::{
    domain::{Error, Result, require_field},
    model::{Event, Triage, TriageStatus, is_web_address},
    store::{StoredEvent, StoredFinding, events, findings, signatures},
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
    /// The id of the newest event that the caller knows of. The change is refused if it would overwrite a later one.
    pub(crate) seen: Option<i64>,
}

/// `None` keeps the field, and `Some(None)` clears it.
fn given(field: &Option<String>) -> Option<Option<&str>> {
    field.as_deref().map(|text| Some(text.trim()).filter(|text| !text.is_empty()))
}

impl Change {
    pub(crate) fn status(&self) -> Option<TriageStatus> {
        self.status.or(self.duplicate_of.map(|_| TriageStatus::Duplicate))
    }

    fn comment(&self) -> Option<String> {
        given(&self.comment).flatten().map(|text| text.replace("\r\n", "\n"))
    }

    fn muted(&self) -> Result<Option<Option<Versions>>> {
        let versions = given(&self.muted).map(|text| text.map(str::parse).transpose());
        versions.transpose().map_err(|rule: &str| Error::Invalid(rule.into()).in_field("muted"))
    }

    fn check(&self) -> Result<()> {
        let count = self.findings.len();
        require_field("findings", (1..=MAX_FINDINGS).contains(&count), "choose 1 to 500 findings")?;
        let is_name = |name: &str| is_line(name, MAX_ASSIGNEE_BYTES) && !name.contains(',');
        require_field(
            "assignee",
            given(&self.assignee).flatten().is_none_or(is_name),
            "an assignee is a line of at most 64 bytes, with no comma",
        )?;
        require_field(
            "upstream",
            given(&self.upstream).flatten().is_none_or(is_web_address),
            "the upstream report is an http or https address of at most 500 bytes",
        )?;
        require_field(
            "comment",
            self.comment().is_none_or(|text| text.len() <= MAX_COMMENT_BYTES),
            "a comment is at most 10,000 bytes",
        )?;
        require_field(
            "duplicate_of",
            (self.status() == Some(TriageStatus::Duplicate)) == self.duplicate_of.is_some(),
            "the status duplicate needs the number of the original, and no other status takes one",
        )
    }

    fn applied_to(&self, StoredFinding { finding, triage, .. }: &StoredFinding) -> Result<Triage> {
        let text = |field, now: &Option<String>| {
            given(field).map_or_else(|| now.clone(), |text| text.map(str::to_owned))
        };
        let after = Triage {
            assignee: text(&self.assignee, &triage.assignee),
            upstream: text(&self.upstream, &triage.upstream),
            muted: self.muted()?.unwrap_or_else(|| triage.muted.clone()),
            ..triage.clone()
        };
        let Some(status) = self.status() else { return Ok(after) };
        let unproven = || {
            let rule = "it is not fixed until a retest passes on a newer build that supports its operations";
            Error::Conflict(rule.into())
        };
        let fixed_in = (status == TriageStatus::Fixed)
            .then(|| finding.fix().ok_or_else(unproven))
            .transpose()?;
        Ok(Triage { status, duplicate_of: self.duplicate_of, fixed_in, ..after })
    }

    async fn apply_to(&self, db: &mut PgConnection, id: i64, actor: &str) -> Result<Vec<i64>> {
        let stored = load(&mut *db, id).await?;
        let wanted = self.applied_to(&stored)?;
        let unseen = events::after(db, id, self.seen.unwrap_or(i64::MAX)).await?;
        let overwrites = |entry: &&StoredEvent| match entry.event.0 {
            Event::Undoing { .. } => wanted != stored.triage,
            _ => !entry.undone && entry.event.overlaps(&stored.triage, &wanted),
        };
        if let Some(entry) = unseen.iter().rfind(overwrites) {
            return Err(Error::Conflict(format!(
                "{entry} after you loaded it; reload to see that"
            )));
        }
        let after = with_report(db, id, wanted.clone()).await?;
        require_field(
            "upstream",
            self.status != Some(TriageStatus::Filed) || after.status == TriageStatus::Filed,
            "a finding that was filed by hand needs its upstream report",
        )?;
        stored.require_effect(&wanted, &after)?;

        let mut recorded = record(db, &stored, after, Some(actor)).await?;
        // A form that is sent twice has not seen its own first comment.
        let is_new = |new: &String| {
            !unseen.iter().any(|entry| {
                matches!(&entry.event.0, Event::Comment { text } if text == new)
                    && entry.actor() == actor
                    && !entry.undone
            })
        };
        if let Some(text) = self.comment().filter(is_new) {
            recorded.push(events::insert(db, id, Some(actor), &Event::Comment { text }).await?);
        }
        Ok(recorded)
    }
}

/// Returns the ids of the events.
pub(crate) async fn apply(pool: &PgPool, change: &Change, actor: &str) -> Result<Vec<i64>> {
    change.check()?;
    let ids = change.findings.iter().copied().sorted().dedup().collect_vec();
    let mut transaction = pool.begin().await?;
    signatures::lock(&mut transaction).await?;
    findings::lock_with_duplicates(&mut transaction, &ids).await?;
    let (mut recorded, mut refusals) = (Vec::new(), Refusals::default());
    for &id in &ids {
        recorded.extend(refusals.note(id, change.apply_to(&mut transaction, id, actor).await)?);
    }
    refusals.require_none(ids.iter().map(|&id| (id, id)))?;
    transaction.commit().await?;
    Ok(recorded)
}
