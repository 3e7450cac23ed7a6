//! `canonball campaign`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use canonball_fuzzer::Focus;
use canonball_protocol::{
    Campaign, CampaignChange, CampaignStatus, Campaigns, Client, NewCampaign,
};
use canonball_route::Route;
use canonball_runner::{Config, built_in_routes};
use itertools::Itertools;

use crate::{
    arguments::fleet::{self, CampaignAction},
    output::{json_line, printable},
    setup,
};

const PATH: &str = "/api/v1/campaigns";

fn declared_stages(config: &Config) -> Vec<String> {
    config.declared_tools().map(|tool| tool.to_string()).collect()
}

pub(crate) fn create(
    client: &Client,
    config: &Config,
    routes: Vec<Route>,
    weight: Option<u16>,
    focus: Option<&Focus>,
) -> Result<Vec<CampaignStatus>> {
    let create = |route| {
        let focus = focus.map(Focus::names).unwrap_or_default();
        client.post(
            PATH,
            &NewCampaign { route, weight, focus, declared_stages: declared_stages(config) },
        )
    };
    Ok(routes.into_iter().map(create).try_collect()?)
}

pub(crate) fn run(arguments: &fleet::Campaigns) -> Result<ExitCode> {
    let client = &Client::new(&arguments.credentials.endpoint(&arguments.server)?)?;
    let post =
        |path: String, change: CampaignChange| client.post(&path, &change).map(|one| vec![one]);
    let (change, same) =
        (|id, change| post(format!("{PATH}/{id}"), change), CampaignChange::default);
    let campaigns = match &arguments.action {
        CampaignAction::List => client.get::<Campaigns>(PATH)?.campaigns,
        CampaignAction::Create { routes, defaults, weight, focus } => {
            let texts = routes.iter().cloned().chain(built_in_routes().filter(|_| *defaults));
            let config = &setup::config()?;
            create(
                client,
                config,
                setup::routes(config, &texts.collect_vec())?,
                *weight,
                focus.as_ref(),
            )?
        }
        CampaignAction::Pause { id } => {
            change(id, CampaignChange { paused: Some(true), ..same() })?
        }
        CampaignAction::Resume { id } => {
            change(id, CampaignChange { paused: Some(false), ..same() })?
        }
        CampaignAction::Weight { id, weight } => {
            change(id, CampaignChange { weight: Some(*weight), ..same() })?
        }
        CampaignAction::Edit { id, route, focus, no_focus } => {
            let config = &setup::config()?;
            let route = setup::routes(config, route.as_slice())?.pop();
            let focus = focus.as_ref().map(Focus::names).or(no_focus.then(Vec::new));
            change(
                id,
                CampaignChange { route, focus, declared_stages: declared_stages(config), ..same() },
            )?
        }
        CampaignAction::Delete { id } => post(format!("{PATH}/{id}/delete"), same())?,
    };
    for status in &campaigns {
        let text = if arguments.json {
            json_line("campaign", status)
        } else {
            describe(status, &arguments.action)
        };
        writeln!(io::stdout(), "{text}")?;
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(status: &CampaignStatus, action: &CampaignAction) -> String {
    let Campaign { id, route, weight, focus, .. } = &status.campaign;
    let focus =
        if focus.is_empty() { String::new() } else { format!("  --focus {}", focus.join(",")) };
    let (state, reasons) = match action {
        CampaignAction::Delete { .. } => ("deleted", Vec::new()),
        CampaignAction::List => (status.state(), status.reasons_to_wait()),
        // The workers have yet to hear of the change.
        _ => (status.state(), Vec::new()),
    };
    let reasons = reasons.iter().map(|reason| format!("\n     {}", printable(reason))).join("");
    format!("{id:>3}  {state:<7}  weight {weight:<4}  {route}{focus}{reasons}")
}
