//! Finds the builds of RADV, and has one pretend that it has a card.

use std::{
    env,
    path::{self, Path},
};

use anyhow::{Result, anyhow};
use canonball_route::{Api, Binary};
use itertools::Itertools;

use super::{
    devices::{DRIVER_CHOICES, MANIFESTS, files_in, library_folders, vulkan_variables},
    prefix::{Prefix, version_in},
};
use crate::{
    Settings,
    command::Executable,
    device::Device,
    driver::{Variables, list_devices},
};

/// Every release of Mesa that is supported knows it.
pub(crate) const USUAL_FAMILY: &str = "navi21";

/// Mesa has renamed these, so a route may say either.
const RENAMED: [[&str; 2]; 5] = [
    ["gfx1100", "navi31"],
    ["gfx1101", "navi32"],
    ["gfx1102", "navi33"],
    ["arcturus", "mi100"],
    ["aldebaran", "mi200"],
];

const SHIM: &str = "libamdgpu_noop_drm_shim.so";

pub(super) fn is_manifest(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("radeon_") && name.ends_with(".json") && path.is_file()
}

/// The path of each is its manifest for the Vulkan loader. A labelled build may be just that file.
pub(super) fn builds(prefixes: &[Prefix], settings: &Settings) -> Vec<Executable> {
    // As for the loader, these take the place of the system's drivers.
    let chosen = DRIVER_CHOICES.into_iter().find_map(env::var_os);
    let system = chosen.unwrap_or_else(|| "/usr/local:/usr".into());
    let system = env::split_paths(&system)
        .flat_map(path::absolute)
        .map(|path| Prefix { path, label: None })
        .collect_vec();
    let in_prefix = |prefix: &Prefix| {
        let manifests = files_in(&prefix.path.join(MANIFESTS), "json").chain([prefix.path.clone()]);
        // A prefix may have one for another architecture too.
        manifests.filter(|path| is_manifest(path)).find_map(|path| {
            let version = pretending(&path, USUAL_FAMILY, &[], settings).ok()?.version;
            Some(Executable {
                binary: Binary::Radv,
                version: Prefix::labelled(Some(prefix), &version),
                path,
            })
        })
    };
    prefixes.iter().chain(&system).filter_map(in_prefix).collect()
}

/// A device of that `family`, which compiles and cannot run. `variables` are the route's.
pub(super) fn pretending(
    manifest: &Path,
    family: &str,
    variables: &[String],
    settings: &Settings,
) -> Result<Device> {
    let prefix =
        manifest.ancestors().nth(4).filter(|prefix| manifest.starts_with(prefix.join(MANIFESTS)));
    let shim = prefix
        .into_iter()
        .flat_map(library_folders)
        .map(|folder| folder.join(SHIM))
        .find(|file| file.exists());
    let other_names = RENAMED.into_iter().filter(|names| names.contains(&family)).flatten();
    let mut problem = anyhow!("it offers no such device");
    for name in [family].into_iter().chain(other_names.filter(|&name| name != family)) {
        // A build may have either way, and the shim knows fewer families.
        let shimmed = shim.as_ref().map(|shim| {
            vec![("LD_PRELOAD".into(), shim.into()), ("AMDGPU_GPU_ID".into(), name.into())]
        });
        let ways: [Option<Variables>; 2] =
            [shimmed, Some(vec![("RADV_FORCE_FAMILY".into(), name.into())])];
        for mut environment in ways.into_iter().flatten() {
            environment.extend(vulkan_variables(prefix, manifest));
            let given = variables.iter().filter_map(|variable| variable.split_once('='));
            environment.extend(given.map(|(name, value)| (name.into(), value.into())));
            let found =
                list_devices(Api::Vulkan, &environment, settings).map_err(|error| problem = error);
            let mut found = found.into_iter().flatten().enumerate();
            if let Some((ordinal, description)) =
                found.find(|(_, own)| own.radv_family.as_deref() == Some(name))
            {
                let version = version_in(&description.driver).unwrap_or("0").to_owned();
                return Ok(Device {
                    api: Api::Vulkan,
                    index: 0,
                    version,
                    description,
                    ordinal,
                    environment,
                });
            }
        }
    }
    Err(problem)
}
