//! From arguments to the workers' settings and plan.

use std::{env, path::PathBuf, sync::Arc, thread, time::Duration};

use anyhow::{Context, Result};
use canonball_workers::{
    Build, Config, Pipeline, Plan, Seeds, Settings, Stop, Toolchains, default_routes,
};
use itertools::Itertools;

use crate::{arguments::Campaign, terminal::one_line};

/// The file that `CANONBALL_CONFIG` names, or else `canonball.toml` here if there is one.
fn config() -> Result<Config> {
    let named = env::var_os("CANONBALL_CONFIG").filter(|path| !path.is_empty()).map(PathBuf::from);
    let here = Some(PathBuf::from("canonball.toml")).filter(|path| path.exists());
    named.or(here).map_or_else(|| Ok(Config::default()), |path| Config::read(&path))
}

/// From here on, Ctrl-C and SIGTERM request the settings' stop.
pub(crate) fn settings(scratch: PathBuf, tool_timeout: Duration) -> Result<Settings> {
    let stop = Stop::default();
    let on_signal = stop.clone();
    ctrlc::set_handler(move || on_signal.request())?;
    Ok(Settings {
        // This link still leads to the running program after a rebuild has replaced its file.
        executor_command: ("/proc/self/exe".into(), "executor".into()),
        scratch: std::path::absolute(scratch)?,
        cache: dirs::cache_dir().map(|folder| folder.join("canonball/probes")),
        config: Arc::new(config()?),
        tool_timeout,
        stop,
    })
}

/// A plan without limits. A route that was named must work on some device; of the defaults, one is enough.
pub(crate) fn plan(
    campaign: &Campaign,
    baseline: Option<&str>,
    settings: &Settings,
) -> Result<Plan> {
    let routes: Vec<_> =
        campaign.routes.iter().map(|text| settings.config.route(text)).try_collect()?;
    let mut toolchains = Toolchains::discover(settings)?;
    let baseline =
        baseline.map(|name| Build::named(name, "baseline", &mut toolchains)).transpose()?;
    let mut pipelines = if routes.is_empty() {
        let all = default_routes(&toolchains).into_iter().map(|(_, pipeline)| pipeline);
        usable(all, "default routes", settings).context("no route can run")?
    } else {
        routes
            .iter()
            .map(|route| usable(Pipeline::all(route, &toolchains), "devices", settings))
            .flatten_ok()
            .try_collect()?
    };
    if let Some(baseline) = &baseline {
        let compared = pipelines
            .into_iter()
            .map(|pipeline| baseline.applied_to(pipeline.route(), &toolchains).map(|_| pipeline));
        pipelines = if routes.is_empty() {
            usable(compared, "default routes", settings)?
        } else {
            compared.try_collect()?
        };
    }
    let seed = campaign.seed.unwrap_or_else(|| fastrand::u32(..).into());
    Ok(Plan {
        threads: campaign
            .jobs
            .map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from),
        focus: campaign.focus.clone().unwrap_or_default(),
        seeds: match &campaign.seed_corpora[..] {
            [] => Seeds::default(),
            paths => Seeds::import(paths, &toolchains)?,
        },
        baseline,
        ..Plan::new(pipelines, toolchains, seed)
    })
}

fn usable(
    all: impl IntoIterator<Item = Result<Pipeline>>,
    what: &str,
    settings: &Settings,
) -> Result<Vec<Pipeline>> {
    let (usable, causes): (Vec<_>, Vec<_>) = all.into_iter().partition_result();
    let count = causes.len();
    if let Some(cause) = causes.into_iter().next() {
        if usable.is_empty() || settings.stop.is_requested() {
            return Err(cause);
        }
        eprintln!(
            "Leaving out {count} of the {what}, the first because {}. See `canonball doctor`.",
            one_line(&cause)
        );
    }
    Ok(usable)
}
