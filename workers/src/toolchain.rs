//! Finds the installed tools and their versions.

use std::{
    cmp::Reverse,
    collections::HashMap,
    env, fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};
use canonball_findings::Step;
use itertools::Itertools;
use parking_lot::Mutex;

use crate::{Settings, shell::Shell};

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub version: String,
    pub path: PathBuf,
}

impl Tool {
    fn numbers(&self) -> Vec<u32> {
        self.version
            .split(|c: char| !c.is_ascii_digit())
            .map_while(|part| part.parse().ok())
            .collect()
    }

    pub(crate) fn major(&self) -> u32 {
        self.numbers().first().copied().unwrap_or(0)
    }

    /// `19` and `19.1` name 19.1.7, and `1` does not.
    fn has_version(&self, prefix: &str) -> bool {
        self.version
            .strip_prefix(prefix)
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
    }
}

/// How to get `tool`.
pub fn remedy(tool: &str) -> String {
    let package = match tool {
        "cc" => return "install a C compiler (Debian: gcc and libc6-dev)".to_owned(),
        "spirv-opt" | "spirv-as" => "SPIRV-Tools (Debian: spirv-tools)",
        "ld.lld" => "LLVM's linker (Debian: lld-22)",
        _ if tool.starts_with("qemu-") => "QEMU (Debian: qemu-user)",
        "llvm-spirv" => "the SPIR-V translator (Debian: llvm-spirv-15 and llvm-15)",
        _ => "LLVM (Debian: llvm-22)",
    };
    format!("install {package}, or add its prefix to CANONBALL_TOOLCHAINS")
}

pub struct Toolchains {
    folders: Vec<PathBuf>,
    shell: Shell,
    /// Asking a tool for its version takes a process, so each name is looked up once, on demand.
    found: Mutex<HashMap<String, Vec<Tool>>>,
}

impl Toolchains {
    /// Searches each prefix in `CANONBALL_TOOLCHAINS`, the prefixes inside those, and then `PATH`.
    pub fn discover(settings: &Settings) -> Result<Self> {
        let list =
            |variable| env::split_paths(&env::var_os(variable).unwrap_or_default()).collect_vec();
        let mut folders = Vec::new();
        for prefix in list("CANONBALL_TOOLCHAINS").into_iter().filter(|p| p != Path::new("")) {
            let inside = fs::read_dir(&prefix).with_context(|| {
                format!("CANONBALL_TOOLCHAINS should list folders, but cannot open {prefix:?}")
            })?;
            let inside = inside.flatten().map(|entry| entry.path()).sorted();
            folders.extend([prefix].into_iter().chain(inside).map(|prefix| prefix.join("bin")));
        }
        // Tools run in a scratch folder, where a relative path would mean something else.
        let folders = folders.into_iter().chain(list("PATH")).flat_map(path::absolute).collect();
        Ok(Self { folders, shell: Shell::new(settings)?, found: Mutex::default() })
    }

    /// Every version of `name`, the newest first. Of two equal versions, the one found first
    /// counts.
    pub fn all(&self, name: &str) -> Vec<Tool> {
        self.found.lock().entry(name.to_owned()).or_insert_with(|| self.search(name)).clone()
    }

    fn search(&self, name: &str) -> Vec<Tool> {
        let mut tools = Vec::new();
        let files = self.folders.iter().flat_map(|folder| files_called(name, folder));
        for path in files.unique_by(|path| path.canonicalize().ok()) {
            tools.extend(self.version_of(&path).map(|version| Tool {
                name: name.into(),
                version,
                path,
            }));
        }
        tools.sort_by_key(|tool| Reverse(tool.numbers()));
        tools.dedup_by(|later, earlier| later.version == earlier.version);
        tools
    }

    fn version_of(&self, path: &Path) -> Option<String> {
        let banner = self.shell.run(path, ["--version"], 0).ok()?.ok()?;
        let is_version =
            |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.');
        let word =
            banner.split_whitespace().map(|word| word.trim_start_matches('v')).find(is_version)?;
        word.split(|c: char| !c.is_ascii_alphanumeric() && c != '.').next().map(str::to_owned)
    }

    /// The newest version of a tool that a route did not choose.
    pub(crate) fn newest(&self, name: &str) -> Result<Tool> {
        self.all(name)
            .into_iter()
            .next()
            .ok_or_else(|| anyhow!("no {name} was found; {}", remedy(name)))
    }

    pub(crate) fn for_step(&self, step: &Step) -> Result<Tool> {
        let newest = self.newest(&step.tool)?;
        let Some(version) = &step.version else { return Ok(newest) };
        let all = self.all(&step.tool);
        all.iter().find(|tool| tool.has_version(version)).cloned().ok_or_else(|| {
            let found = all.iter().map(|tool| &tool.version).join(", ");
            let name = &step.tool;
            anyhow!("no {name} {version} was found; use one of {found}, or add its prefix to CANONBALL_TOOLCHAINS")
        })
    }
}

/// `name` itself, and `name-22` and the like.
fn files_called(name: &str, folder: &Path) -> Vec<PathBuf> {
    let is_called = |file: &str| match file.rsplit_once('-') {
        Some((stem, major)) if major.parse::<u32>().is_ok() => stem == name,
        _ => file == name,
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let called = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_called));
    called.map(|entry| entry.path()).sorted().collect()
}
