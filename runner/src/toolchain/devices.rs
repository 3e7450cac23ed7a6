//! Finds the drivers and asks each for its devices, and picks those that a step names.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use canonball_route::{Api, FlagKind, Step, has_version};
use itertools::Itertools;

use super::prefix::{Prefix, version_in};
use crate::{Description, Device, Settings, driver::list_devices};

type Variables = Vec<(OsString, OsString)>;

/// The system's devices, and then those of the drivers in each prefix. The error says why there are none.
pub(super) fn discover(
    api: Api,
    prefixes: &[Prefix],
    settings: &Settings,
) -> Result<Vec<Device>, String> {
    let in_prefixes = prefixes.iter().flat_map(|prefix| {
        drivers_in(api, &prefix.path).into_iter().map(move |variables| (Some(prefix), variables))
    });
    let (mut devices, mut problem): (Vec<Device>, _) = (Vec::new(), None);
    for (prefix, environment) in [(None, Vec::new())].into_iter().chain(in_prefixes) {
        let found =
            list_devices(api, &environment, settings).map_err(|error| problem = Some(error));
        let earlier = devices.len();
        for (ordinal, description) in found.into_iter().flatten().enumerate() {
            let version = Prefix::labelled(prefix, version_in(&description.driver).unwrap_or("0"));
            // The system's loader may have been pointed at a prefix's driver.
            if !devices[..earlier]
                .iter()
                .any(|known| known.description == description && known.version == version)
            {
                devices.push(Device {
                    api,
                    index: devices.len(),
                    version,
                    description: description.printable(),
                    ordinal,
                    environment: environment.clone(),
                });
            }
        }
    }
    let cause = problem.map_or_else(String::new, |problem| format!(" ({problem})"));
    if devices.is_empty() {
        Err(format!("no {api} device was found{cause}; {}", api.row().remedy))
    } else {
        Ok(devices)
    }
}

impl Device {
    /// As it is with these `NAME=value` settings, which can change what a driver declares.
    pub(crate) fn under(
        mut self,
        variables: &[impl AsRef<str>],
        settings: &Settings,
    ) -> Result<Self> {
        if variables.is_empty() {
            return Ok(self);
        }
        let pairs = variables.iter().filter_map(|variable| variable.as_ref().split_once('='));
        self.environment.extend(pairs.map(|(name, value)| (name.into(), value.into())));
        let seen = list_devices(self.api, &self.environment, settings)?;
        let Description { name, driver, .. } = self.description.clone();
        let description = seen.into_iter().nth(self.ordinal).filter(|seen| seen.driver == driver);
        let description = description.with_context(|| {
            format!("with the route's variables, {name} is not there; name a driver by its version")
        })?;
        Ok(Self { description: description.printable(), ..self })
    }
}

impl Description {
    fn printable(self) -> Self {
        Self { name: self.name.replace(char::is_control, " "), ..self }
    }
}

/// For each driver in `prefix`, the environment in which a process sees only that.
fn drivers_in(api: Api, prefix: &Path) -> Vec<Variables> {
    let files = |folder: &str, extension: &'static str| {
        let entries = fs::read_dir(prefix.join(folder)).into_iter().flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(move |path| path.extension().is_some_and(|own| own == extension))
            .sorted()
    };
    // A driver finds its own libraries beside it, and PoCL its linker.
    let with_paths = |variables: &[(&str, &Path)], libraries: Vec<PathBuf>| {
        let first = |name: &str, folders: Vec<PathBuf>| {
            let inherited = env::var_os(name)
                .into_iter()
                .flat_map(|list| env::split_paths(&list).collect_vec());
            (name.into(), env::join_paths(folders.into_iter().chain(inherited)).unwrap_or_default())
        };
        let paths = [
            first("PATH", vec![prefix.join("bin")]),
            first("LD_LIBRARY_PATH", [vec![prefix.join("lib")], libraries].concat()),
        ];
        variables.iter().map(|&(name, value)| (name.into(), value.into())).chain(paths).collect()
    };
    match api {
        Api::Vulkan => files("share/vulkan/icd.d", "json")
            .map(|manifest| {
                with_paths(
                    &[("VK_ICD_FILENAMES", &manifest), ("VK_DRIVER_FILES", &manifest)],
                    Vec::new(),
                )
            })
            .collect(),
        Api::OpenCl => {
            const VENDORS: &str = "etc/OpenCL/vendors";
            let libraries = files(VENDORS, "icd").flat_map(fs::read_to_string);
            let folders = libraries
                .map(|library| prefix.join("lib").join(library.trim()).with_file_name(""))
                .collect_vec();
            let is_there = !folders.is_empty();
            is_there
                .then(|| with_paths(&[("OCL_ICD_VENDORS", &prefix.join(VENDORS))], folders))
                .into_iter()
                .collect()
        }
        Api::Cuda => prefix
            .join("lib")
            .join(api.row().library)
            .exists()
            .then(|| with_paths(&[], Vec::new()))
            .into_iter()
            .collect(),
    }
}

/// All that fit `api@version(device=NAME-OR-INDEX)`. Any part of a name will do, in any letter case.
pub(crate) fn select(step: &Step, devices: &[Device]) -> Result<Vec<Device>> {
    let mut kinds =
        step.flags.iter().map(|flag| flag.kind()).filter(|&kind| kind != FlagKind::Environment);
    ensure!(
        matches!((kinds.next(), kinds.next()), (None | Some(FlagKind::Device), None)),
        "{step} is unknown; write {}(device=NAME-OR-INDEX env:NAME=VALUE), with quotes around a name that has spaces",
        step.tool
    );
    let wanted = step.device().map(str::to_lowercase);
    let is_wanted = |device: &Device, wanted: &String| {
        wanted.parse().map_or_else(
            |_| device.description.name.to_lowercase().contains(wanted),
            |index: usize| index == device.index,
        )
    };
    let fits = |device: &&Device| {
        step.version.iter().all(|version| has_version(&device.version, version))
            && wanted.iter().all(|wanted| is_wanted(device, wanted))
    };
    let chosen = devices.iter().filter(fits).cloned().collect_vec();
    let known = devices.iter().format_with(", ", |device, f| {
        f(&format_args!("{} is {} {}", device.index, device.short_name(), device.version))
    });
    if chosen.is_empty() {
        Err(anyhow!("no device fits {step}; choose among these: {known}"))
    } else {
        Ok(chosen)
    }
}
