//! Which finding a reduced divergence belongs to.

use canonball_findings::Evidence;
use canonball_protocol::Sighting;
use canonball_report::Finding;
use canonball_route::Release;
use sqlx::PgConnection;

use super::{Result, triage};
use crate::{
    model::{Event, Triage, TriageStatus},
    store::{events, findings, signatures},
};

pub(crate) enum Grouped {
    New(i64),
    Existing(i64),
    Muted(i64),
}

pub(crate) async fn group(
    db: &mut PgConnection,
    finding: &Finding,
    evidence: &Evidence,
) -> Result<Grouped> {
    let look_up = async |db: &mut PgConnection| {
        let owner = signatures::owner(db, &finding.signature).await?;
        Ok::<_, sqlx::Error>(owner.map(|(id, known)| (id, known.sighting_on(&finding.releases()))))
    };
    let mut owner = look_up(db).await?;
    if matches!(owner, None | Some((_, Sighting::Recurrence(_)))) {
        signatures::lock(db).await?;
        owner = look_up(db).await?;
    }
    Ok(match owner {
        Some((id, Sighting::Muted)) => Grouped::Muted(id),
        Some((id, Sighting::Ordinary)) => {
            findings::add_sighting(db, id).await.map(|()| Grouped::Existing(id))?
        }
        Some((id, Sighting::Recurrence(release))) => {
            Grouped::New(open_regression(db, id, release, finding, evidence).await?)
        }
        None => {
            let id = findings::insert(db, finding, evidence, None).await?;
            signatures::assign(db, &finding.signature, id).await?;
            Grouped::New(id)
        }
    })
}

/// Opens a new finding that takes over the signature of `owner`, which is fixed or is a duplicate of a
/// fixed finding. The caller holds the signature lock.
pub(crate) async fn open_regression(
    db: &mut PgConnection,
    owner: i64,
    release: Release,
    finding: &Finding,
    evidence: &Evidence,
) -> Result<i64> {
    let fixed = triage::load(&mut *db, owner).await?.triage.duplicate_of.unwrap_or(owner);
    let regression = findings::insert(db, finding, evidence, Some(fixed)).await?;
    signatures::assign(db, &finding.signature, regression).await?;
    events::insert(db, fixed, None, &Event::Recurrence { release, regression }).await?;
    Ok(regression)
}

/// Assigns a finding its new signature. If another finding already has that signature, the other gets
/// the future sightings. The caller holds the signature lock.
pub(crate) async fn reassign_signature(
    db: &mut PgConnection,
    id: i64,
    finding: &Finding,
) -> Result<()> {
    let stored = triage::load(&mut *db, id).await?;
    match signatures::owner(db, &finding.signature).await? {
        Some((owner, _)) if owner == id => Ok(()),
        Some((older, _)) if stored.regression_of.is_none() => {
            // A status that a person has set is kept.
            let is_original = triage::load(&mut *db, older).await?.triage.duplicate_of.is_none();
            if is_original && stored.triage.status == TriageStatus::New {
                let after = Triage {
                    status: TriageStatus::Duplicate,
                    duplicate_of: Some(older),
                    ..stored.triage.clone()
                };
                triage::record(db, &stored, after, None).await?;
            }
            Ok(())
        }
        _ => Ok(signatures::assign(db, &finding.signature, id).await?),
    }
}
