//! `canonball doctor`: what works on this machine, and what to install for more.

use std::{
    env,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Result, bail};
use canonball_server::installed_postgres;
use canonball_workers::{TOOLS, Toolchains, default_routes, remedy};
use serde::Serialize;

use crate::{
    arguments::{DEFAULT_TOOL_TIMEOUT, Doctor},
    setup,
    terminal::{json_line, one_line},
};

const POSTGRES_REMEDY: &str = "for `up`, install it (Debian: postgresql-15), or set DATABASE_URL";

#[derive(Serialize)]
struct ToolReport {
    name: &'static str,
    installed: Vec<Installed>,
    /// If there is none.
    remedy: Option<String>,
}

impl ToolReport {
    fn new(
        name: &'static str,
        found: impl Iterator<Item = (String, PathBuf)>,
        remedy: &str,
    ) -> Self {
        let installed: Vec<_> = found
            .map(|(version, path)| Installed { version, path: path.display().to_string() })
            .collect();
        Self { name, remedy: installed.is_empty().then(|| remedy.to_owned()), installed }
    }
}

#[derive(Serialize)]
struct Installed {
    version: String,
    path: String,
}

#[derive(Serialize)]
struct RouteReport {
    route: String,
    /// Why it cannot run, with the remedy.
    problem: Option<String>,
}

pub(crate) fn run(arguments: &Doctor) -> Result<ExitCode> {
    let settings =
        setup::settings(env::temp_dir(), humantime::parse_duration(DEFAULT_TOOL_TIMEOUT)?)?;
    let toolchains = Toolchains::discover(&settings)?;
    let mut tools = Vec::from(TOOLS.map(|name| {
        let found = toolchains.all(name).into_iter().map(|tool| (tool.version, tool.path));
        ToolReport::new(name, found, &remedy(name))
    }));
    let postgres = installed_postgres().into_iter().map(|(major, path)| (major.to_string(), path));
    tools.push(ToolReport::new("postgres", postgres, POSTGRES_REMEDY));
    let routes =
        default_routes(&toolchains, &settings).into_iter().map(|(route, pipeline)| RouteReport {
            route: pipeline.as_ref().map_or(&route, |pipeline| pipeline.route()).to_string(),
            problem: pipeline.err().map(|error| one_line(&error)),
        });
    let routes: Vec<_> = routes.collect();

    let out = &mut io::stdout().lock();
    if arguments.json {
        tools.iter().try_for_each(|tool| writeln!(out, "{}", json_line("tool", tool)))?;
        routes.iter().try_for_each(|route| writeln!(out, "{}", json_line("route", route)))?;
    } else {
        print(out, &tools, &routes)?;
    }
    if routes.iter().all(|route| route.problem.is_some()) {
        bail!("no route can run; {}", remedy("opt"));
    }
    Ok(ExitCode::SUCCESS)
}

fn print(out: &mut impl Write, tools: &[ToolReport], routes: &[RouteReport]) -> io::Result<()> {
    writeln!(out, "Tools")?;
    for ToolReport { name, installed, remedy } in tools {
        for Installed { version, path } in installed {
            writeln!(out, "  {name:<14}{version:<10}{path}")?;
        }
        remedy
            .iter()
            .try_for_each(|remedy| writeln!(out, "  {name:<14}{:<10}{remedy}", "missing"))?;
    }
    writeln!(out, "\nDefault routes")?;
    for RouteReport { route, problem } in routes {
        writeln!(out, "  {:<10}{route}", if problem.is_some() { "unusable" } else { "usable" })?;
        problem.iter().try_for_each(|problem| writeln!(out, "  {:<10}{problem}", ""))?;
    }
    Ok(())
}
