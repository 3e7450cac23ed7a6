//! Which campaigns there may be. One that no worker could ever run is refused.

use canonball_ir::Op;
use canonball_protocol::{CampaignChange, CampaignStatus, NewCampaign};
use canonball_route::{Route, Tool};
use itertools::Itertools;
use sqlx::PgPool;
use strum::IntoEnumIterator;

use super::{Error, Result, require, require_field};
use crate::store::{campaigns, workers};

const MAX_CAMPAIGNS: usize = 500;

fn check_weight(weight: Option<u16>) -> Result<()> {
    require_field(
        "weight",
        weight.is_none_or(|weight| (1..=1000).contains(&weight)),
        "a weight is from 1 to 1000",
    )
}

/// Also sorts it, so that equal campaigns are stored alike.
fn check_focus(focus: &mut Vec<String>) -> Result<()> {
    focus.sort();
    focus.dedup();
    let Some(unknown) = focus.iter().find(|&name| Op::all().all(|op| op.name() != name)) else {
        return Ok(());
    };
    let known = Op::all().map(Op::name).sorted().join(", ");
    Err(Error::Invalid(format!(
        "there is no operation {unknown:?} to focus on; use one of {known}"
    ))
    .in_field("focus"))
}

async fn check_route(pool: &PgPool, route: &Route, declared_stages: &[String]) -> Result<()> {
    for step in &route.stages {
        if let Tool::Other(name) = &step.tool
            && !declared_stages.contains(name)
            && !workers::is_known_tool(pool, name).await?
        {
            let known = Tool::iter().join(", ");
            return Err(Error::Invalid(format!(
                "{name} is not a known stage; use one of {known}, or first start a worker whose canonball.toml declares it"
            )).in_field("route"));
        }
    }
    route.check_fit().map_err(|misfit| Error::Invalid(misfit.to_string()).in_field("route"))
}

async fn status(pool: &PgPool, id: i64) -> Result<CampaignStatus> {
    let found = campaigns::statuses(pool, Some(id)).await?.pop();
    found.ok_or_else(|| Error::NotFound(format!("there is no campaign {id}")))
}

pub(crate) async fn create(pool: &PgPool, mut new: NewCampaign) -> Result<CampaignStatus> {
    check_weight(new.weight)?;
    check_focus(&mut new.focus)?;
    check_route(pool, &new.route, &new.declared_stages).await?;
    let all = campaigns::all(pool).await?;
    let is_there =
        all.iter().any(|old| (&old.route, &old.focus) == (&new.route.to_string(), &new.focus));
    require(is_there || all.len() < MAX_CAMPAIGNS, "there may be at most 500 campaigns")?;
    status(pool, campaigns::insert(pool, &new).await?).await
}

pub(crate) async fn change(
    pool: &PgPool,
    id: i64,
    mut to: CampaignChange,
) -> Result<CampaignStatus> {
    check_weight(to.weight)?;
    to.focus.iter_mut().try_for_each(check_focus)?;
    if let Some(route) = &to.route {
        check_route(pool, route, &to.declared_stages).await?;
    }
    match campaigns::change(pool, id, &to).await {
        Err(sqlx::Error::Database(refusal)) if refusal.is_unique_violation() => {
            Err(Error::Conflict("another campaign has that route and that focus".into())
                .in_field("route"))
        }
        Err(error) => Err(error.into()),
        Ok(()) => status(pool, id).await,
    }
}

/// Returns it as it was.
pub(crate) async fn delete(pool: &PgPool, id: i64) -> Result<CampaignStatus> {
    let last = status(pool, id).await?;
    campaigns::delete(pool, id).await?;
    Ok(last)
}
