//! The tools and devices of this machine, each looked up when it is first needed.

use std::{
    cmp::Reverse,
    collections::HashMap,
    env,
    ffi::OsStr,
    fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use canonball_formats::llvm::Syntax;
use canonball_route::{Api, Binary, Release, Step, Subject, Tool, has_version, release_order};
use itertools::Itertools;
use parking_lot::Mutex;

use super::{allotment::allotted, devices, prefix::Prefix, radv, version};
use crate::{Device, Executable, Settings, command::Command, process::Shell};

/// RADV's manifest, the family and the route's variables.
type NullDeviceKey = (PathBuf, String, Vec<String>);

pub struct Toolchains {
    pub settings: Settings,
    prefixes: Vec<Prefix>,
    shell: Shell,
    /// Asking takes a process, so each name and each API is looked up once, on demand.
    tools: Mutex<HashMap<Binary, Vec<Executable>>>,
    seen_devices: Mutex<HashMap<Api, Result<Vec<Device>, String>>>,
    allotted_devices: Mutex<HashMap<Api, Vec<Device>>>,
    null_devices: Mutex<HashMap<NullDeviceKey, Device>>,
    /// Of declared stages.
    syntaxes: Mutex<HashMap<CommandLine, Option<Syntax>>>,
}

type CommandLine = (PathBuf, Vec<String>);

impl Toolchains {
    /// Searches each prefix in `CANONBALL_TOOLCHAINS`, the prefixes inside those, the labelled builds,
    /// and then the system.
    pub fn discover(settings: &Settings) -> Result<Self> {
        let mut prefixes = Vec::new();
        for prefix in listed_in("CANONBALL_TOOLCHAINS") {
            let inside = fs::read_dir(&prefix).with_context(|| {
                format!("CANONBALL_TOOLCHAINS should list folders, but cannot open {prefix:?}")
            })?;
            let inside = inside.flatten().map(|entry| entry.path()).sorted();
            prefixes.extend(
                [prefix].into_iter().chain(inside).map(|path| Prefix { path, label: None }),
            );
        }
        for (label, path) in &settings.config.builds {
            let path = settings.config.folder.join(path);
            if !radv::is_manifest(&path) {
                fs::read_dir(&path).with_context(|| {
                    format!("the build {} should be a prefix, but cannot open {path:?}", label.0)
                })?;
            }
            prefixes.push(Prefix { path, label: Some(label.0.clone()) });
        }
        let (shell, settings) = (Shell::new(settings)?, settings.clone());
        Ok(Self {
            settings,
            prefixes,
            shell,
            tools: Mutex::default(),
            seen_devices: Mutex::default(),
            allotted_devices: Mutex::default(),
            null_devices: Mutex::default(),
            syntaxes: Mutex::default(),
        })
    }

    /// `path` is a prefix, a folder of tools or one tool. Steps then name it by `label`.
    pub(crate) fn add_build(&mut self, label: &str, path: &Path) -> Result<()> {
        fs::metadata(path)
            .with_context(|| format!("cannot open {path:?}; name a version, a prefix or a tool"))?;
        self.prefixes.push(Prefix { path: path::absolute(path)?, label: Some(label.to_owned()) });
        self.tools.get_mut().clear();
        self.seen_devices.get_mut().clear();
        self.allotted_devices.get_mut().clear();
        Ok(())
    }

    /// Every version of the `binary`, the newest first, and labelled builds last. Of two equal versions, the
    /// one found first counts.
    pub fn all(&self, binary: &Binary) -> Vec<Executable> {
        self.tools.lock().entry(binary.clone()).or_insert_with(|| self.search(binary)).clone()
    }

    /// The same for what a stage runs. One that is part of Canonball has none.
    pub fn builds_of(&self, tool: &Tool) -> Vec<Executable> {
        let config = &self.settings.config;
        let Some(command) = config.stage(tool).map(|stage| &stage.command) else {
            return tool.binary().map(|binary| self.all(&binary)).unwrap_or_default();
        };
        let binary = Binary::from(command.file_name().to_owned());
        match command.file_name() == command.program {
            true => self.all(&binary),
            false => {
                Vec::from_iter(self.identify(config.folder.join(&command.program), &binary, None))
            }
        }
    }

    /// Each that a step with this `tool` could run here. For an API, those of every kind of device.
    pub fn releases_of(&self, tool: &Tool) -> Vec<Release> {
        let releases = match tool {
            Tool::Executor(executor) => {
                let devices =
                    executor.api().into_iter().flat_map(|api| self.devices(api)).flatten();
                devices.map(|device| device.release()).collect_vec()
            }
            _ => (self.builds_of(tool).iter())
                .map(|build| Subject::from(tool.clone()).at(&build.version))
                .collect(),
        };
        releases.into_iter().unique().collect()
    }

    /// Those that this process may use. The error says why there are none.
    pub fn devices(&self, api: Api) -> Result<Vec<Device>> {
        let seen = |api| {
            let discover = || devices::discover(api, &self.prefixes, &self.settings);
            self.seen_devices.lock().entry(api).or_insert_with(discover).clone()
        };
        let all = seen(api).map_err(anyhow::Error::msg)?;
        let allot = || allotted(all, |api| seen(api).unwrap_or_default());
        let own = self.allotted_devices.lock().entry(api).or_insert_with(allot).clone();
        ensure!(
            !own.is_empty(),
            "no {api} device is allotted to this process; see CUDA_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES or ZE_AFFINITY_MASK"
        );
        Ok(own)
    }

    /// One that this build of `radv` compiles for, with no card.
    pub(crate) fn null_device(
        &self,
        radv: &Executable,
        family: &str,
        variables: &[String],
    ) -> Result<Device> {
        let (key, mut known) =
            ((radv.path.clone(), family.to_owned(), variables.to_vec()), self.null_devices.lock());
        if !known.contains_key(&key) {
            let device = radv::pretending(&radv.path, family, variables, &self.settings).map_err(
                |cause| {
                    anyhow!(
                        "RADV {} cannot compile for {family} ({cause}); name another family",
                        radv.version
                    )
                },
            )?;
            known.insert(key.clone(), device);
        }
        Ok(known[&key].clone())
    }

    pub(crate) fn syntax_of(&self, command: &Command) -> Result<Option<Syntax>> {
        let key = (command.path.clone(), command.invocation.flags.clone());
        if let Some(&known) = self.syntaxes.lock().get(&key) {
            return Ok(known);
        }
        let syntax = command.probe_syntax(&Shell::new(&self.settings)?)?;
        Ok(*self.syntaxes.lock().entry(key).or_insert(syntax))
    }

    /// Each file of that name in one of the `folders` of a prefix, or of the system.
    pub fn files(&self, folders: &[&str], name: &str) -> Vec<PathBuf> {
        let prefixes = self
            .prefixes
            .iter()
            .map(|prefix| prefix.path.as_path())
            .chain(["/usr", "/usr/local"].map(Path::new));
        let candidates = prefixes
            .cartesian_product(folders)
            .map(|(prefix, folder)| prefix.join(folder).join(name));
        candidates
            .filter(|path| path.is_file())
            .unique_by(|path| path.canonicalize().ok())
            .collect()
    }

    fn search(&self, binary: &Binary) -> Vec<Executable> {
        let in_prefixes = self.prefixes.iter().map(|prefix| (Some(prefix), prefix.programs()));
        let folders = in_prefixes.chain(listed_in("PATH").map(|folder| (None, folder)));
        let files = folders.flat_map(|(prefix, folder)| {
            files_called(binary.file_name(), &folder).into_iter().map(move |path| (prefix, path))
        });
        let files = files
            .unique_by(|(prefix, path)| (Prefix::labelled(*prefix, ""), path.canonicalize().ok()));
        let mut tools = match binary {
            Binary::Radv => radv::builds(&self.prefixes, &self.settings),
            _ => {
                files.filter_map(|(prefix, path)| self.identify(path, binary, prefix)).collect_vec()
            }
        };
        tools.sort_by_key(|tool| {
            (tool.version.contains('+'), Reverse(release_order(&tool.version)))
        });
        tools.into_iter().unique_by(|tool| tool.version.clone()).collect()
    }

    fn identify(
        &self,
        path: PathBuf,
        binary: &Binary,
        prefix: Option<&Prefix>,
    ) -> Option<Executable> {
        let version = version::of(&path, &self.shell, &self.settings)?;
        Some(Executable {
            binary: binary.clone(),
            version: Prefix::labelled(prefix, &version),
            path,
        })
    }

    /// The newest version of a tool that a route did not choose.
    pub(crate) fn newest(&self, binary: &Binary) -> Result<Executable> {
        let newest = self.all(binary).into_iter().next();
        newest.ok_or_else(|| anyhow!("no {binary} was found; {}", binary.remedy()))
    }

    /// For a step whose tool Canonball knows.
    pub(crate) fn for_step(&self, Step { tool, version, .. }: &Step) -> Result<Executable> {
        let name = &tool.binary().ok_or_else(|| anyhow!("{tool} runs no program"))?;
        let newest = self.newest(name)?;
        let Some(version) = version else { return Ok(newest) };
        let all = self.all(name);
        all.iter().find(|tool| has_version(&tool.version, version)).cloned().ok_or_else(|| {
            let found = all.iter().map(|tool| &tool.version).join(", ");
            anyhow!("no {name} {version} was found; use one of {found}, or add its prefix to CANONBALL_TOOLCHAINS")
        })
    }
}

/// As absolute paths, since tools run in a scratch folder.
fn listed_in(variable: &str) -> impl Iterator<Item = PathBuf> {
    env::split_paths(&env::var_os(variable).unwrap_or_default())
        .flat_map(path::absolute)
        .collect_vec()
        .into_iter()
}

/// `name` itself, and `name-22` and the like: in the folder at `place`, or that file.
fn files_called(name: &str, place: &Path) -> Vec<PathBuf> {
    let is_called = |file: &str| {
        let major = file.strip_prefix(name).and_then(|rest| rest.strip_prefix('-'));
        file == name || major.is_some_and(|major| major.parse::<u32>().is_ok())
    };
    let entries = fs::read_dir(place).into_iter().flatten().flatten().map(|entry| entry.path());
    let candidates = entries.chain(place.is_file().then(|| place.to_owned()));
    candidates
        .filter(|path| path.file_name().and_then(OsStr::to_str).is_some_and(is_called))
        .sorted()
        .collect()
}
