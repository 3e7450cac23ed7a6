//! `canonball campaign`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use canonball_fuzzer::Focus;
use canonball_protocol::{Campaign, CampaignChange, Campaigns, Client, NewCampaign};
use canonball_route::Route;
use canonball_runner::built_in_routes;
use itertools::Itertools;

use crate::{
    arguments::fleet::{self, CampaignAction},
    output::json_line,
    setup,
};

const PATH: &str = "/api/v1/campaigns";

pub(crate) fn create(
    client: &Client,
    routes: Vec<Route>,
    weight: Option<u16>,
    focus: Option<&Focus>,
) -> Result<Vec<Campaign>> {
    let focus = focus.map(Focus::names).unwrap_or_default();
    let create = |route| client.post(PATH, &NewCampaign { route, weight, focus: focus.clone() });
    Ok(routes.into_iter().map(create).try_collect()?)
}

pub(crate) fn run(arguments: &fleet::Campaigns) -> Result<ExitCode> {
    let client = &Client::new(&arguments.credentials.endpoint(&arguments.server)?)?;
    let change = |id, weight, paused| {
        client
            .post(&format!("{PATH}/{id}"), &CampaignChange { weight, paused })
            .map(|changed| vec![changed])
    };
    let campaigns = match &arguments.action {
        CampaignAction::List => client.get::<Campaigns>(PATH)?.campaigns,
        CampaignAction::Create { routes, defaults, weight, focus } => {
            let texts = routes.iter().cloned().chain(built_in_routes().filter(|_| *defaults));
            let routes = setup::routes(&setup::config()?, &texts.collect_vec())?;
            create(client, routes, *weight, focus.as_ref())?
        }
        CampaignAction::Pause { id } => change(id, None, Some(true))?,
        CampaignAction::Resume { id } => change(id, None, Some(false))?,
        CampaignAction::Weight { id, weight } => change(id, Some(*weight), None)?,
    };
    for campaign in &campaigns {
        let Campaign { id, route, weight, focus, paused } = campaign;
        let focus =
            if focus.is_empty() { String::new() } else { format!("  --focus {}", focus.join(",")) };
        let state = if *paused { "paused" } else { "running" };
        let line = format!("{id:>3}  {state:<7}  weight {weight:<4}  {route}{focus}");
        let line = if arguments.json { json_line("campaign", campaign) } else { line };
        writeln!(io::stdout(), "{line}")?;
    }
    Ok(ExitCode::SUCCESS)
}
