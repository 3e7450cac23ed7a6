//! `canonball campaign`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use canonball_findings::Route;
use canonball_fuzzer::Focus;
use canonball_protocol::{Campaign, CampaignChange, Campaigns, Client, NewCampaign};
use canonball_workers::built_in_routes;
use itertools::Itertools;

use crate::{
    arguments::fleet::{self, CampaignAction},
    setup,
    terminal::json_line,
};

const PATH: &str = "/api/v1/campaigns";

pub(crate) fn create(
    client: &Client,
    route: Route,
    weight: Option<u16>,
    focus: Option<&Focus>,
) -> Result<Campaign> {
    Ok(client.post(
        PATH,
        &NewCampaign { route, weight, focus: focus.map(Focus::names).unwrap_or_default() },
    )?)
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
            let (config, texts) = (
                setup::config()?,
                routes.iter().cloned().chain(built_in_routes().filter(|_| *defaults)),
            );
            let routes: Vec<_> = texts.map(|text| config.route(&text)).try_collect()?;
            routes
                .into_iter()
                .map(|route| create(client, route, *weight, focus.as_ref()))
                .try_collect()?
        }
        CampaignAction::Pause { id } => change(id, None, Some(true))?,
        CampaignAction::Resume { id } => change(id, None, Some(false))?,
        CampaignAction::Weight { id, weight } => change(id, Some(*weight), None)?,
    };
    for campaign in &campaigns {
        let Campaign { id, route, weight, focus, paused } = campaign;
        let focus =
            if focus.is_empty() { String::new() } else { format!("  --focus {}", focus.join(",")) };
        let line = format!(
            "{id:>3}  {:<7}  weight {weight:<4}  {route}{focus}",
            if *paused { "paused" } else { "running" }
        );
        writeln!(
            io::stdout(),
            "{}",
            if arguments.json { json_line("campaign", campaign) } else { line }
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
