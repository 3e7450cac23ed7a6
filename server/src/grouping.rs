//! Which finding a reduced divergence belongs to.

use canonball_findings::{Evidence, Finding, Release};
use canonball_protocol::Sighting;
use sqlx::{PgConnection, PgPool};

use crate::{
    store::{events, findings, signatures},
    triage::{self, Deed, Triage, TriageStatus},
    web::Result,
};

pub(crate) enum Grouped {
    New(i64),
    Known(i64),
    Muted(i64),
}

pub(crate) async fn group(
    connection: &mut PgConnection,
    finding: &Finding,
    evidence: &Evidence,
) -> Result<Grouped> {
    let release = finding.release();
    let look_up = async |connection: &mut PgConnection| {
        let holder = signatures::holder(connection, &finding.signature).await?;
        Ok::<_, sqlx::Error>(holder.map(|(id, known)| (id, known.sighting_on(release.as_ref()))))
    };
    let mut holder = look_up(connection).await?;
    if holder.is_none_or(|(_, sighting)| sighting == Sighting::Recurrence) {
        signatures::take_turn(connection).await?;
        holder = look_up(connection).await?;
    }
    Ok(match (holder, &release) {
        (Some((id, Sighting::Muted)), _) => Grouped::Muted(id),
        (Some((fixed, Sighting::Recurrence)), Some(release)) => {
            Grouped::New(open_regression(connection, fixed, release, finding, evidence).await?)
        }
        (Some((id, _)), _) => findings::sight(connection, id).await.map(|()| Grouped::Known(id))?,
        (None, _) => {
            let id = findings::insert(connection, finding, evidence, None).await?;
            signatures::assign(connection, &finding.signature, id).await?;
            Grouped::New(id)
        }
    })
}

/// The `fixed` finding stays as it is, and the new one takes over its signature. The caller has its turn.
pub(crate) async fn open_regression(
    connection: &mut PgConnection,
    fixed: i64,
    release: &Release,
    finding: &Finding,
    evidence: &Evidence,
) -> sqlx::Result<i64> {
    let regression = findings::insert(connection, finding, evidence, Some(fixed)).await?;
    signatures::assign(connection, &finding.signature, regression).await?;
    events::insert(
        connection,
        fixed,
        None,
        &Deed::Recurrence { release: release.clone(), regression },
    )
    .await?;
    Ok(regression)
}

/// Gives the findings of an older scheme this release's signatures. Each keeps its id and all that
/// is known of it; where two now have one signature, the older gets the sightings from here on.
pub(crate) async fn regroup(pool: &PgPool) -> Result<()> {
    loop {
        let mut transaction = pool.begin().await?;
        signatures::take_turn(&mut transaction).await?;
        let Some(id) = findings::take_outdated(&mut transaction).await? else { return Ok(()) };
        let evidence = findings::evidence(&mut *transaction, id).await?;
        match Finding::derive(&evidence) {
            Ok(finding) => resign(&mut transaction, id, &finding, &evidence).await?,
            Err(rejection) => tracing::warn!(
                "finding {id} stays as it was, since this release would not make it: {rejection}"
            ),
        }
        transaction.commit().await?;
    }
}

async fn resign(
    connection: &mut PgConnection,
    id: i64,
    finding: &Finding,
    evidence: &Evidence,
) -> Result<()> {
    findings::replace(connection, id, finding, evidence).await?;
    let stored = triage::load(&mut *connection, id).await?;
    match signatures::holder(connection, &finding.signature).await? {
        Some((older, _)) if stored.regression_of.is_none() => {
            // What a person has decided stands.
            if stored.triage.status == TriageStatus::New {
                let after = Triage {
                    status: TriageStatus::Duplicate,
                    duplicate_of: Some(older),
                    ..stored.triage.clone()
                };
                triage::record(connection, &stored, after, None).await?;
            }
            Ok(())
        }
        _ => Ok(signatures::assign(connection, &finding.signature, id).await?),
    }
}
