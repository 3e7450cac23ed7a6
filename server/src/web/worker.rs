//! The routes that workers call.

use std::{net::SocketAddr, sync::atomic::Ordering};

use axum::{Json, extract::ConnectInfo};
use canonball_protocol::{
    Claim, Claimed, Completed, Completion, CorpusOffer, CorpusShare, Heartbeat, Job, Lease,
    MAX_ITEMS, MAX_SHARED_PROGRAMS, Orders, Profile, Receipt, Task, Upload,
};
use canonball_route::{is_line, is_plain_name};

use super::{error::Result, extract::Body};
use crate::{
    app::App,
    domain::{
        self, completion,
        ingest::{ingest, is_name},
        require,
    },
    store::{
        ClaimedJob, StoredTask, campaigns, corpus, findings, leases, rounds, signatures, workers,
    },
};

const MAX_LEASES: usize = 20_000;
const MAX_PROFILE_ITEMS: usize = 1000;
const MAX_ENTRY_BYTES: usize = 4096;

fn check(profile: &Profile) -> domain::Result<()> {
    let Profile { name, version, processor, tools, devices, campaigns, refusals, .. } = profile;
    require(
        [name, version].iter().all(|text| is_name(text)),
        "a worker's name and version are lines of 1 to 200 bytes",
    )?;
    require(
        tools.len() + devices.len() + campaigns.len() + refusals.len() <= MAX_PROFILE_ITEMS,
        "a worker has at most 1000 tools, devices and campaigns",
    )?;
    require(
        refusals.iter().all(|refusal| is_line(&refusal.reason, 2000)),
        "a reason not to run a campaign is a line of at most 2000 bytes",
    )?;
    let mut releases = tools.iter().chain(devices.iter().map(|device| &device.release));
    let is_plain = is_plain_name(processor)
        && releases.all(|release| release.is_plain())
        && devices.iter().flat_map(|device| &device.problem).all(|problem| is_line(problem, 2000));
    require(is_plain, "a tool, a device or a version has a name that cannot be written in a route")
}

pub(super) async fn heartbeat(
    app: App,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Body(heartbeat): Body<Heartbeat>,
) -> Result<Json<Orders>> {
    let lease = app.options.lease;
    check(&heartbeat.profile)?;
    require(heartbeat.leases.len() <= MAX_LEASES, "a worker holds at most 20,000 leases")?;
    require(
        heartbeat.problem.iter().all(|problem| is_line(problem, 2000)),
        "a worker's problem is a line of at most 2000 bytes",
    )?;
    leases::extend(&app.pool, &heartbeat.leases, lease).await?;
    let is_new =
        workers::record_heartbeat(&app.pool, &heartbeat, &peer.ip().to_string(), lease).await?;
    app.has_new_worker.fetch_or(is_new, Ordering::Relaxed);
    let mut campaigns = campaigns::all(&app.pool).await?;
    campaigns.retain(|campaign| !campaign.paused);
    Ok(Json(Orders {
        campaigns,
        lease_seconds: lease.as_secs(),
        known: signatures::known_since(&app.pool, heartbeat.known_stamp.as_deref()).await?,
    }))
}

pub(super) async fn upload(app: App, body: Body<Upload>) -> Result<Json<Receipt>> {
    Ok(Json(ingest(&app, body.0).await?))
}

/// The server does not parse the entries. Each worker that receives one does, within its own limits.
pub(super) async fn corpus(
    app: App,
    Body(mut offer): Body<CorpusOffer>,
) -> Result<Json<CorpusShare>> {
    require(offer.programs.len() <= MAX_SHARED_PROGRAMS, "an offer has at most 500 programs")?;
    offer.programs.retain(|program| program.len() <= MAX_ENTRY_BYTES);
    Ok(Json(corpus::exchange(&app.pool, &offer).await?))
}

pub(super) async fn claim(app: App, Body(claim): Body<Claim>) -> Result<Json<Claimed>> {
    let pool = &app.pool;
    require(claim.limit <= MAX_ITEMS, "a claim is for at most 100 jobs")?;
    let mut claimed = Vec::new();
    for ClaimedJob { id, token, task, finding, round } in
        leases::claim(pool, &claim, app.options.lease, app.may_end_leases()).await?
    {
        let task = match task.0 {
            StoredTask::Minimize { divergence, .. } => Task::Minimize { divergence },
            StoredTask::Retest { route, .. } => Task::Retest {
                route,
                evidence: findings::evidence(pool, finding.unwrap_or_default()).await?.into(),
            },
            StoredTask::Matrix { table } => Task::Matrix { table },
            StoredTask::Draw { seed } => Task::Draw { seed },
            StoredTask::Compare { route, .. } => Task::Compare {
                route,
                specimens: rounds::specimens(pool, round.unwrap_or_default()).await?,
            },
        };
        claimed.push(Job { lease: Lease { job: id, token }, task });
    }
    Ok(Json(Claimed { jobs: claimed }))
}

pub(super) async fn complete(app: App, body: Body<Completion>) -> Result<Json<Completed>> {
    Ok(Json(completion::complete(&app, body.0).await?))
}
