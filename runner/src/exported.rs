//! Runs a finding's exported tests with the tools of one trial, as a maintainer would.

use std::{env, ffi::OsString, fs, iter, os::unix::fs::symlink, path::Path, time::Duration};

use anyhow::{Context, Result};
use canonball_findings::{ConfirmedCase, Invocation};
use canonball_report::ReproducerFile;
use canonball_route::Binary;
use itertools::Itertools;

use crate::{
    Executable, Settings, Trial,
    command::Command,
    driver::{Variables, dynamic_loader},
    process::{MOST_OUTPUT, Shell},
};

/// A script runs several tools, and may wait ten seconds for one that hangs.
const SCRIPT_TIME: Duration = Duration::from_secs(60);
/// In MiB. Mesa's shim stands in for a card's memory with a sparse file of 4 GiB.
const LARGEST_FILE_WITH_THE_SHIM: u32 = 8 << 10;
const CANNOT_TELL: i32 = 125;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestResult {
    Passes,
    Fails,
    CannotTell,
}

/// A driver's `environment`, without what only the program that calls the driver may get. That program
/// preloads RADV's shim itself, and is linked with the driver's own C library if there is one.
fn for_a_script(environment: &Variables) -> impl Iterator<Item = (OsString, OsString)> {
    let linking = dynamic_loader(environment).map(|loader| {
        let (loader, folder) = (loader.display(), loader.with_file_name(""));
        let flags = format!(
            "-Wl,--dynamic-linker={loader},--disable-new-dtags,-rpath={}",
            folder.display()
        );
        ("LDFLAGS".into(), flags.into())
    });
    let has_loader = linking.is_some();
    let is_shared = move |(name, _): &&(OsString, _)| {
        name != "LD_PRELOAD" && !(has_loader && name == "LD_LIBRARY_PATH")
    };
    environment.iter().filter(is_shared).cloned().chain(linking)
}

impl Trial {
    fn commands(&self) -> impl Iterator<Item = &Command> {
        let stages = self.run.iter().flat_map(|(pipeline, _)| &pipeline.stages);
        stages.flat_map(|stage| stage.commands())
    }

    /// A test names one build of each tool, and some routes have two.
    fn has_one_build_of_each(&self) -> bool {
        let builds = self.commands().unique_by(|command| &command.path);
        builds.map(|command| &command.invocation.tool).all_unique()
    }

    /// Whether each command in the case's evidence is one that this trial planned, for whichever version.
    pub fn ran_the_commands_of(&self, case: &ConfirmedCase) -> bool {
        let unversioned = |run: &Invocation| Invocation { version: String::new(), ..run.clone() };
        let own = self.commands().map(|command| unversioned(&command.invocation)).collect_vec();
        let mut recorded = case.stages.iter().flat_map(|stage| &stage.commands);
        recorded.all(|run| own.contains(&unversioned(run)))
    }

    /// `files` are those of a reproducer.
    pub fn run_script(&self, files: &[ReproducerFile], settings: &Settings) -> Result<TestResult> {
        let Some((pipeline, _)) = self.run.as_ref().filter(|_| self.has_one_build_of_each()) else {
            return Ok(TestResult::CannotTell);
        };
        let mut settings = settings.clone();
        settings.limits.time += SCRIPT_TIME;
        let shell = Shell::new(&settings)?;
        files.iter().try_for_each(|file| shell.write(&file.name, &file.contents))?;

        let tools = (self.commands()).map(|command| {
            (command.invocation.tool.variable().into(), command.path.clone().into())
        });
        let driver = pipeline.target().into_iter().flat_map(|device| {
            let name = (OsString::from("DEVICE"), OsString::from(&device.description.name));
            for_a_script(&device.environment).chain([name])
        });
        let is_radv =
            pipeline.target().is_some_and(|device| device.description.radv_family.is_some());
        let largest_file = if is_radv { LARGEST_FILE_WITH_THE_SHIM } else { MOST_OUTPUT };
        Ok(match shell.status_of("sh reproduce.sh", tools.chain(driver), largest_file)? {
            Some(0) => TestResult::Passes,
            Some(CANNOT_TELL) => TestResult::CannotTell,
            _ => TestResult::Fails,
        })
    }

    /// As lit would: each `RUN` line in turn, with the tools on the path.
    pub fn run_lit_test(
        &self,
        test: &ReproducerFile,
        file_check: &Executable,
        settings: &Settings,
    ) -> Result<TestResult> {
        if !self.has_one_build_of_each() {
            return Ok(TestResult::CannotTell);
        }
        let shell = Shell::new(settings)?;
        shell.write(&test.name, &test.contents)?;
        let folder = shell.path("bin");
        fs::create_dir(&folder)?;
        let own = self.commands().map(|command| (&command.invocation.tool, &*command.path));
        let tools: Vec<(&Binary, &Path)> =
            own.chain([(&file_check.binary, &*file_check.path)]).unique().collect();
        for (tool, path) in tools {
            symlink(path, folder.join(tool.file_name()))?;
        }
        let system = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(iter::once(folder).chain(env::split_paths(&system)))
            .context("the scratch folder cannot be on the path")?;

        let substituted = |line: &str| {
            let parts = line.split("%%");
            parts.map(|part| part.replace("%s", &test.name).replace("%t", "output")).join("%")
        };
        let text = String::from_utf8_lossy(&test.contents);
        let runs = text.lines().filter_map(|line| line.strip_prefix("; RUN: ")).map(substituted);
        shell.write("runs", runs.map(|line| line + " || exit 1\n").join("").as_bytes())?;
        Ok(
            match shell.status_of("bash -o pipefail runs", [("PATH".into(), path)], MOST_OUTPUT)? {
                Some(0) => TestResult::Passes,
                _ => TestResult::Fails,
            },
        )
    }
}
