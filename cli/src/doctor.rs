//! `canonball doctor`: what works on this machine, and what to install for more.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Result, bail};
use canonball_route::{Api, Binary};
use canonball_runner::{Device, Toolchains, default_routes, self_test};
use canonball_server::installed_postgres;
use itertools::Itertools;
use serde::Serialize;
use strum::{IntoEnumIterator, VariantArray};

use crate::{
    arguments::{Doctor, USUAL_LIMITS},
    output::{json_line, one_line},
    setup,
};

const POSTGRES_REMEDY: &str = "for `up`, install it (Debian: postgresql-15), or set DATABASE_URL";

#[derive(Serialize)]
struct ToolReport {
    name: String,
    installed: Vec<Installed>,
    /// If there is none.
    remedy: Option<String>,
}

impl ToolReport {
    fn new(name: String, found: impl Iterator<Item = (String, PathBuf)>, remedy: &str) -> Self {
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
struct DeviceReport {
    api: Api,
    index: usize,
    name: String,
    version: String,
    gpu: bool,
    /// What `device=` is in a finding's route.
    kind: String,
    pci_address: Option<String>,
    declares: Vec<String>,
    lacks: Vec<String>,
    /// With `--self-test`.
    trusted: Option<bool>,
    self_test: Option<String>,
}

impl DeviceReport {
    fn new(device: &Device, tested: Option<Result<usize>>) -> Self {
        let (declares, lacks) = device.abilities();
        Self {
            api: device.api,
            index: device.index,
            name: device.description.name.clone(),
            version: device.version.clone(),
            gpu: device.description.is_gpu,
            kind: device.description.kind(),
            pci_address: device.description.address.map(|address| address.to_string()),
            declares,
            lacks,
            trusted: tested.as_ref().map(Result::is_ok),
            self_test: tested.map(|tested| match tested {
                Ok(count) => format!("{count} programs gave their known answers"),
                Err(error) => one_line(&error),
            }),
        }
    }
}

#[derive(Serialize)]
struct RouteReport {
    route: String,
    /// Why it cannot run, with the remedy.
    problem: Option<String>,
}

pub(crate) fn run(arguments: &Doctor) -> Result<ExitCode> {
    let settings = setup::settings(USUAL_LIMITS)?;
    let toolchains = Toolchains::discover(&settings)?;
    let report = |binary: Binary| {
        let found = toolchains.all(&binary).into_iter().map(|tool| (tool.version, tool.path));
        ToolReport::new(binary.to_string(), found, &binary.remedy())
    };
    let mut tools = Binary::iter().map(report).collect_vec();
    let postgres = installed_postgres().into_iter().map(|(major, path)| (major.to_string(), path));
    tools.push(ToolReport::new("postgres".into(), postgres, POSTGRES_REMEDY));
    let (mut devices, mut without_devices) = (Vec::new(), Vec::new());
    for &api in Api::VARIANTS {
        let report = |device: &Device| {
            DeviceReport::new(device, arguments.self_test.then(|| self_test(device, &toolchains)))
        };
        match toolchains.devices(api) {
            Ok(found) => devices.extend(found.iter().map(report)),
            Err(error) => without_devices.push((api, one_line(&error))),
        }
    }
    let routes = default_routes(&toolchains).into_iter().map(|(route, pipeline)| RouteReport {
        route: pipeline.as_ref().map_or(&route, |pipeline| &pipeline.route).to_string(),
        problem: pipeline.err().map(|error| one_line(&error)),
    });
    let routes: Vec<_> = routes.collect();

    let out = &mut io::stdout().lock();
    if arguments.json {
        tools.iter().try_for_each(|tool| writeln!(out, "{}", json_line("tool", tool)))?;
        devices.iter().try_for_each(|device| writeln!(out, "{}", json_line("device", device)))?;
        routes.iter().try_for_each(|route| writeln!(out, "{}", json_line("route", route)))?;
    } else {
        print_tools(out, &tools)?;
        print_devices(out, &devices, &without_devices)?;
        print_routes(out, &routes)?;
    }
    if devices.iter().any(|device| device.trusted == Some(false)) {
        return Ok(ExitCode::FAILURE);
    } else if arguments.self_test && devices.is_empty() {
        bail!("there is no device to test; for vulkan, {}", Api::Vulkan.row().remedy);
    } else if routes.iter().all(|route| route.problem.is_some()) {
        bail!("no route can run; {}", Binary::Opt.remedy());
    }
    Ok(ExitCode::SUCCESS)
}

fn print_tools(out: &mut impl Write, tools: &[ToolReport]) -> io::Result<()> {
    writeln!(out, "Tools")?;
    for ToolReport { name, installed, remedy } in tools {
        for Installed { version, path } in installed {
            writeln!(out, "  {name:<14}{version:<15} {path}")?;
        }
        if let Some(remedy) = remedy {
            writeln!(out, "  {name:<14}{:<15} {remedy}", "missing")?;
        }
    }
    Ok(())
}

fn print_devices(
    out: &mut impl Write,
    devices: &[DeviceReport],
    without: &[(Api, String)],
) -> io::Result<()> {
    writeln!(out, "\nDevices")?;
    for device @ DeviceReport {
        api,
        index,
        name,
        version,
        declares,
        lacks,
        trusted,
        self_test,
        ..
    } in devices
    {
        writeln!(out, "  {:<14}{version:<15} {name}", format!("{api} {index}"))?;
        let modes = by_mode(declares);
        let verdict = if *trusted == Some(true) { "trusted" } else { "NOT TRUSTED" };
        let details = [
            ("kind", if device.gpu { device.kind.clone() } else { String::new() }),
            ("PCI address", device.pci_address.clone().unwrap_or_default()),
            ("declares", modes),
            ("lacks", lacks.join(", ")),
            (verdict, self_test.clone().unwrap_or_default()),
        ];
        for (label, text) in details.into_iter().filter(|(_, text)| !text.is_empty()) {
            writeln!(out, "  {:<14}{label:<15} {text}", "")?;
        }
    }
    without
        .iter()
        .try_for_each(|(api, cause)| writeln!(out, "  {api:<14}{:<15} {cause}", "missing"))
}

fn print_routes(out: &mut impl Write, routes: &[RouteReport]) -> io::Result<()> {
    writeln!(out, "\nDefault routes")?;
    for RouteReport { route, problem } in routes {
        writeln!(out, "  {:<10}{route}", if problem.is_some() { "unusable" } else { "usable" })?;
        problem.iter().try_for_each(|problem| writeln!(out, "  {:<10}{problem}", ""))?;
    }
    Ok(())
}

/// Vulkan's properties, as in `DenormPreserve 16/32, FloatControls2`.
fn by_mode(properties: &[String]) -> String {
    let parts =
        properties.iter().map(|property| property.trim_start_matches("shader")).map(|name| {
            name.rsplit_once("Float").filter(|(mode, _)| !mode.is_empty()).unwrap_or((name, ""))
        });
    let modes = parts.chunk_by(|&(mode, _)| mode);
    modes
        .into_iter()
        .map(|(mode, widths)| {
            format!("{mode} {}", widths.map(|(_, width)| width).join("/")).trim_end().to_owned()
        })
        .join(", ")
}
