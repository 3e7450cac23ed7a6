//! Finds the drivers and asks each for its devices, and picks those that a step names.

use std::{
    env::{self, consts::ARCH},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use canonball_route::{Api, FlagKind, Step, has_version};
use itertools::Itertools;

use super::prefix::{Prefix, version_in};
use crate::{
    Description, Device, Settings,
    driver::{Variables, list_devices},
};

pub(super) const MANIFESTS: &str = "share/vulkan/icd.d";
/// The variables that name manifests to the Vulkan loader, the newer first.
pub(super) const DRIVER_CHOICES: [&str; 2] = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"];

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
        let mut seen = list_devices(self.api, &self.environment, settings)?;
        let Description { name, driver, is_exclusive, .. } = self.description.clone();
        // A variable can change the rest of what a driver says, as `RADV_DEBUG=llvm` does.
        let is_its_driver = |other: &str| version_in(other) == version_in(&driver);
        let ordinal = self.description.position_in(&seen, self.ordinal, is_its_driver);
        let ordinal = ordinal.with_context(|| {
            format!("with the route's variables, {name} is not there; name a driver by its version")
        })?;
        let description = Description { is_exclusive, ..seen.swap_remove(ordinal).printable() };
        Ok(Self { description, ordinal, ..self })
    }
}

impl Description {
    fn printable(self) -> Self {
        Self { name: self.name.replace(char::is_control, " "), ..self }
    }
}

pub(super) fn files_in(
    folder: &Path,
    extension: &'static str,
) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.filter(move |path| path.extension().is_some_and(|own| own == extension)).sorted()
}

/// As conda, Debian and Fedora lay a prefix out.
pub(super) fn library_folders(prefix: &Path) -> [PathBuf; 3] {
    ["lib", &format!("lib/{ARCH}-linux-gnu"), "lib64"].map(|folder| prefix.join(folder))
}

/// A driver finds its own libraries beside it, and PoCL its linker.
fn paths(prefix: &Path, more_libraries: Vec<PathBuf>) -> Variables {
    let first = |name: &str, folders: Vec<PathBuf>| {
        let inherited =
            env::var_os(name).into_iter().flat_map(|list| env::split_paths(&list).collect_vec());
        (name.into(), env::join_paths(folders.into_iter().chain(inherited)).unwrap_or_default())
    };
    let libraries = [library_folders(prefix).into(), more_libraries].concat();
    vec![first("PATH", vec![prefix.join("bin")]), first("LD_LIBRARY_PATH", libraries)]
}

/// The environment in which a process sees only the driver with that `manifest`.
pub(super) fn vulkan_variables(prefix: Option<&Path>, manifest: &Path) -> Variables {
    let choice = DRIVER_CHOICES.map(|name| (name.into(), manifest.into()));
    choice
        .into_iter()
        .chain(prefix.into_iter().flat_map(|prefix| paths(prefix, Vec::new())))
        .collect()
}

/// For each driver in `prefix`, the environment in which a process sees only that.
fn drivers_in(api: Api, prefix: &Path) -> Vec<Variables> {
    match api {
        Api::Vulkan => files_in(&prefix.join(MANIFESTS), "json")
            .map(|manifest| vulkan_variables(Some(prefix), &manifest))
            .collect(),
        Api::OpenCl => {
            const VENDORS: &str = "etc/OpenCL/vendors";
            let libraries = files_in(&prefix.join(VENDORS), "icd").flat_map(fs::read_to_string);
            let folders = libraries
                .map(|library| prefix.join("lib").join(library.trim()).with_file_name(""))
                .collect_vec();
            let is_there = !folders.is_empty();
            is_there
                .then(|| {
                    [
                        vec![("OCL_ICD_VENDORS".into(), prefix.join(VENDORS).into())],
                        paths(prefix, folders),
                    ]
                    .concat()
                })
                .into_iter()
                .collect()
        }
        Api::Cuda => prefix
            .join("lib")
            .join(api.row().library)
            .exists()
            .then(|| paths(prefix, Vec::new()))
            .into_iter()
            .collect(),
    }
}

/// Any part will do, in any letter case, unless it ends inside a model's number: an A100 is no A10.
fn is_part_of_name(part: &str, name: &str) -> bool {
    let (part, name) = (part.to_lowercase(), name.to_lowercase());
    let ends_in_digit = part.ends_with(|last: char| last.is_ascii_digit());
    name.match_indices(&part).any(|(at, _)| {
        !ends_in_digit || !name[at + part.len()..].starts_with(char::is_alphanumeric)
    })
}

/// All that fit `api@version(device=NAME-OR-INDEX)`. The whole name of a kind fits no other kind.
pub(crate) fn select(step: &Step, devices: &[Device]) -> Result<Vec<Device>> {
    let mut kinds =
        step.flags.iter().map(|flag| flag.kind()).filter(|&kind| kind != FlagKind::Environment);
    ensure!(
        matches!((kinds.next(), kinds.next()), (None | Some(FlagKind::Device), None)),
        "{step} is unknown; write {}(device=NAME-OR-INDEX env:NAME=VALUE), with quotes around a name that has spaces",
        step.tool
    );
    let wanted = step.device();
    let is_kind = |device: &Device, wanted| device.description.kind().eq_ignore_ascii_case(wanted);
    let is_wanted = |device: &Device, wanted| match str::parse::<usize>(wanted) {
        Ok(index) => index == device.index,
        Err(_) if devices.iter().any(|any| is_kind(any, wanted)) => is_kind(device, wanted),
        Err(_) => [&device.description.name, &device.description.kind()]
            .into_iter()
            .any(|name| is_part_of_name(wanted, name)),
    };
    let fits = |device: &&Device| {
        // A labelled build, such as a baseline, is used only by its label.
        step.version
            .as_ref()
            .map_or(!device.version.contains('+'), |version| has_version(&device.version, version))
            && wanted.is_none_or(|wanted| is_wanted(device, wanted))
    };
    let chosen = devices.iter().filter(fits).cloned().collect_vec();
    let known = devices.iter().format_with(", ", |device, f| {
        f(&format_args!("{} is {} {}", device.index, device.description.kind(), device.version))
    });
    if chosen.is_empty() {
        Err(anyhow!("no device fits {step}; choose among these: {known}"))
    } else {
        Ok(chosen)
    }
}
