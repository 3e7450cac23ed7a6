//! The life of a finding: what people decide about it, and the record of that.

mod change;
mod deed;
mod undo;

use canonball_findings::{Release, Versions};
pub(crate) use change::{Change, apply, is_web_address};
pub(crate) use deed::Deed;
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgExecutor};
pub(crate) use undo::undo;
use utoipa::ToSchema;

use crate::{
    store::{
        events, filings,
        findings::{self, StoredFinding},
        signatures,
    },
    web::{Error, Result},
};

/// Of findings in one change, and of events in one undoing.
pub(crate) const MOST_AT_ONCE: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[derive(strum::Display, strum::EnumString, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum TriageStatus {
    New,
    Confirmed,
    Filed,
    Fixed,
    Duplicate,
    Invalid,
    WontFix,
}

impl TriageStatus {
    pub(crate) const OPEN: [Self; 3] = [Self::New, Self::Confirmed, Self::Filed];
}

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub(crate) struct Triage {
    pub(crate) status: TriageStatus,
    pub(crate) duplicate_of: Option<i64>,
    /// While its status is `fixed`.
    pub(crate) fixed_in: Option<Release>,
    pub(crate) assignee: Option<String>,
    /// The address of the upstream report.
    pub(crate) upstream: Option<String>,
    /// The versions on which it is neither reported nor retested.
    #[schema(value_type = Option<String>)]
    pub(crate) muted: Option<Versions>,
}

impl Triage {
    pub(crate) const fn is_undecided(&self) -> bool {
        matches!(self.status, TriageStatus::New | TriageStatus::Confirmed)
    }

    pub(crate) const fn awaits_filing(&self) -> bool {
        self.is_undecided() && self.upstream.is_none()
    }

    pub(crate) fn is_muted_on(&self, release: &Release) -> bool {
        self.muted.as_ref().is_some_and(|muted| muted.contains(&release.version))
    }
}

pub(crate) async fn load(database: impl PgExecutor<'_>, id: i64) -> Result<StoredFinding> {
    findings::get(database, id)
        .await?
        .ok_or_else(|| Error::not_found(format!("there is no finding {id}")))
}

/// Gives the event, if anything changed. The caller has its turn.
pub(crate) async fn record(
    connection: &mut PgConnection,
    stored: &StoredFinding,
    after: Triage,
    actor: Option<&str>,
) -> Result<Option<i64>> {
    if after == stored.triage {
        return Ok(None);
    }
    store(connection, stored, &after).await?;
    let deed = Deed::Change { before: stored.triage.clone().into(), after: after.into() };
    Ok(Some(events::insert(connection, stored.id, actor, &deed).await?))
}

async fn store(
    connection: &mut PgConnection,
    stored: &StoredFinding,
    after: &Triage,
) -> Result<()> {
    let id = stored.id;
    // That no original is a duplicate keeps them from going in a circle.
    if let Some(original) =
        after.duplicate_of.filter(|_| after.duplicate_of != stored.triage.duplicate_of)
    {
        Error::unless(original != id, "a finding cannot be a duplicate of itself")?;
        if let Some(its_own) = load(&mut *connection, original).await?.triage.duplicate_of {
            return Err(Error::conflict(format!(
                "finding {original} is itself a duplicate of {its_own}"
            )));
        }
    }
    if !after.awaits_filing() {
        filings::withdraw(connection, id).await?;
    }
    findings::set_triage(connection, id, after).await?;
    Ok(signatures::revise(connection, id).await?)
}
