//! From arguments to the settings, plans and connections that the commands share.

use std::{env, fs, net::TcpListener, path::PathBuf, sync::Arc, thread};

use anyhow::{Context, Result, anyhow};
use canonball_protocol::Endpoint;
use canonball_route::Route;
use canonball_runner::{
    Build, Config, Pipeline, Settings, Stop, ToolLimits, Toolchains, default_routes,
};
use canonball_server::{Database, Tracker};
use canonball_workers::{Plan, Seeds, Target};
use etcetera::{BaseStrategy, choose_base_strategy};
use itertools::Itertools;
use socket2::SockRef;

use crate::{
    arguments::{Effort, Limits, SearchOptions, fleet::Credentials},
    output::one_line,
};

/// The file that `CANONBALL_CONFIG` names, or else `canonball.toml` here if there is one.
pub(crate) fn config() -> Result<Config> {
    let named = env::var_os("CANONBALL_CONFIG").filter(|path| !path.is_empty()).map(PathBuf::from);
    let here = Some(PathBuf::from("canonball.toml")).filter(|path| path.exists());
    named.or(here).map_or_else(|| Ok(Config::default()), |path| Config::read(&path))
}

pub(crate) fn routes(config: &Config, texts: &[String]) -> Result<Vec<Route>> {
    texts.iter().map(|text| config.route(text)).collect()
}

/// For the commands that share their work out through rayon.
pub(crate) fn threads(jobs: Option<u16>) -> Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, usize::from)).build_global()?)
}

pub(crate) fn trackers(config: &Config) -> Result<Vec<Tracker>> {
    let tracker = |(name, settings): (&String, &toml::Value)| {
        let settings = settings
            .clone()
            .try_into()
            .map_err(|error: toml::de::Error| anyhow!("{}", error.message()));
        settings
            .and_then(|settings| Tracker::new(name, settings, &config.folder))
            .with_context(|| format!("canonball.toml: [trackers.{name}]"))
    };
    config.trackers.iter().map(tracker).collect()
}

/// From here on, each Ctrl-C or SIGTERM requests the next of the `stops`.
pub(crate) fn on_signals(stops: Vec<Stop>) -> Result<()> {
    let mut stops = stops.into_iter();
    Ok(ctrlc::set_handler(move || stops.next().iter().for_each(Stop::request))?)
}

/// With the system's scratch folder, and a stop that Ctrl-C and SIGTERM request.
pub(crate) fn settings(limits: Limits) -> Result<Settings> {
    let settings = settings_without_signals(env::temp_dir(), limits)?;
    on_signals(vec![settings.stop.clone()]).map(|()| settings)
}

pub(crate) fn settings_without_signals(scratch: PathBuf, limits: Limits) -> Result<Settings> {
    Ok(Settings {
        // This link still leads to the running program after a rebuild has replaced its file.
        executor_command: (std::fs::canonicalize("/proc/self")?.join("exe"), "executor".into()),
        scratch: std::path::absolute(scratch)?,
        cache: choose_base_strategy().ok().map(|home| home.cache_dir().join("canonball/probes")),
        config: Arc::new(config()?),
        limits: ToolLimits { time: limits.tool_timeout, mebibytes: limits.tool_memory },
        stop: Stop::default(),
    })
}

/// A plan without limits. A route that was named must work on some device; of the defaults, one is enough.
pub(crate) fn plan(
    campaign: &SearchOptions,
    baseline: Option<&str>,
    settings: &Settings,
) -> Result<Plan> {
    let routes = routes(&settings.config, &campaign.routes)?;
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
            .map(|pipeline| baseline.applied_to(&pipeline.route, &toolchains).map(|_| pipeline));
        pipelines = if routes.is_empty() {
            usable(compared, "default routes", settings)?
        } else {
            compared.try_collect()?
        };
    }
    let focus = campaign.focus.clone().unwrap_or_default();
    let targets = pipelines.into_iter().map(|pipeline| Target {
        pipeline,
        focus: focus.clone(),
        weight: 1,
        campaign: None,
    });
    let effort = &campaign.effort;
    Ok(Plan {
        threads: effort.threads(),
        seeds: effort.seeds(&toolchains)?,
        baseline,
        ..Plan::new(targets.collect(), toolchains, effort.seed())
    })
}

impl Effort {
    pub(crate) fn threads(&self) -> usize {
        self.jobs
            .map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from)
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| fastrand::u32(..).into())
    }

    pub(crate) fn seeds(&self, toolchains: &Toolchains) -> Result<Seeds> {
        if self.seed_corpora.is_empty() {
            Ok(Seeds::default())
        } else {
            Seeds::import(&self.seed_corpora, toolchains)
        }
    }
}

pub(crate) fn data_folder(named: Option<&PathBuf>) -> Result<PathBuf> {
    let folder =
        named.cloned().or_else(|| Some(choose_base_strategy().ok()?.data_dir().join("canonball")));
    Ok(std::path::absolute(folder.context("there is no home folder; name a folder for the data")?)?)
}

/// The one that `DATABASE_URL` names, if it is set.
pub(crate) fn database() -> Result<Option<Database>> {
    env::var("DATABASE_URL")
        .ok()
        .filter(|url| !url.is_empty())
        .map(|url| Database::at(&url))
        .transpose()
}

/// After an outage a whole fleet connects at once.
pub(crate) fn listen(address: &str) -> Result<TcpListener> {
    const WAITING_CONNECTIONS: i32 = 4096;
    let listener = TcpListener::bind(address).map_err(|error| {
        anyhow!("cannot listen on {address} ({error}); choose another HOST:PORT with --listen")
    })?;
    SockRef::from(&listener).listen(WAITING_CONNECTIONS)?;
    Ok(listener)
}

impl Credentials {
    pub(crate) fn endpoint(&self, url: &str) -> Result<Endpoint> {
        let read = |path: &PathBuf| {
            fs::read_to_string(path).with_context(|| format!("cannot read {path:?}"))
        };
        let token = self.token_file.as_ref().map(read).transpose()?;
        let token = token
            .or_else(|| env::var("CANONBALL_TOKEN").ok())
            .map(|token| token.trim_start_matches('\u{feff}').trim().to_owned())
            .filter(|token| !token.is_empty());
        let pem = self.ca_file.as_ref().map(read).transpose()?;
        let authority = pem.map(|pem| pem.trim_start_matches('\u{feff}').into());
        Ok(Endpoint { url: url.to_owned(), token, authority })
    }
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
