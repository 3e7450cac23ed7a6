//! From arguments to the workers' settings and plan.

use std::{path::PathBuf, thread, time::Duration};

use anyhow::{Context, Result};
use canonball_findings::Route;
use canonball_workers::{Pipeline, Plan, Settings, Stop, Toolchains, default_routes};

use crate::arguments::Campaign;

/// From here on, Ctrl-C and SIGTERM request the settings' stop.
pub(crate) fn settings(scratch: PathBuf, tool_timeout: Duration) -> Result<Settings> {
    let stop = Stop::default();
    let on_signal = stop.clone();
    ctrlc::set_handler(move || on_signal.request())?;
    Ok(Settings {
        // This link still leads to the running program after a rebuild has replaced its file.
        executor_command: ("/proc/self/exe".into(), "executor".into()),
        scratch: std::path::absolute(scratch)?,
        tool_timeout,
        stop,
    })
}

/// A plan without limits. A route that was named must work; of the defaults, one is enough.
pub(crate) fn plan(campaign: &Campaign, settings: &Settings) -> Result<Plan> {
    let routes =
        campaign.routes.iter().map(|text| text.parse()).collect::<Result<Vec<Route>, _>>()?;
    let toolchains = Toolchains::discover(settings)?;
    let pipelines = if routes.is_empty() {
        usable_defaults(&toolchains, settings)?
    } else {
        routes
            .iter()
            .map(|route| Pipeline::new(route, &toolchains, settings))
            .collect::<Result<_>>()?
    };
    Ok(Plan {
        pipelines,
        threads: campaign
            .jobs
            .map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from),
        seed: campaign.seed.unwrap_or_else(|| fastrand::u32(..).into()),
        time: None,
        programs: None,
    })
}

fn usable_defaults(toolchains: &Toolchains, settings: &Settings) -> Result<Vec<Pipeline>> {
    let (usable, unusable): (Vec<_>, Vec<_>) = default_routes(toolchains, settings)
        .into_iter()
        .map(|(_, pipeline)| pipeline)
        .partition(Result::is_ok);
    let count = unusable.len();
    if let Some(Err(cause)) = unusable.into_iter().next() {
        if usable.is_empty() || settings.stop.is_requested() {
            return Err(cause).context("no route can run");
        }
        eprintln!(
            "Leaving out {count} default routes, the first because {cause}. See `canonball doctor`."
        );
    }
    usable.into_iter().collect()
}
