//! `retest` and `export`: reproducers' folders, read and run again.

use std::{
    fs::File,
    io::{BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use canonball_findings::{ConfirmedCase, Evidence, Status};
use canonball_route::{Release, Route, has_version};
use canonball_runner::{Build, Pipeline, Start, Toolchains, Trial, Workbench};
use itertools::Itertools;
use walkdir::WalkDir;

const EVIDENCE_FILE: &str = "evidence.json";
const MAX_EVIDENCE_BYTES: u64 = 16 << 20;

/// A finding as it was filed.
pub struct Reproducer {
    /// Its folder, or its evidence if that was named.
    pub path: PathBuf,
    pub evidence: Evidence,
    /// What the evidence proves.
    pub case: ConfirmedCase,
}

impl Reproducer {
    /// Each path is a reproducer's evidence, its folder, or a folder of such folders. One that does not
    /// stand is an error of its own, and costs none of the others.
    pub fn all(paths: &[PathBuf]) -> Result<Vec<Result<Self>>> {
        let mut reproducers = Vec::new();
        for path in paths {
            ensure!(path.exists(), "{path:?} does not exist");
            let entries: Vec<_> =
                WalkDir::new(path).sort_by_file_name().into_iter().try_collect()?;
            let files = entries
                .iter()
                .filter(|entry| {
                    !entry.path().is_dir()
                        && (entry.depth() == 0 || entry.file_name() == EVIDENCE_FILE)
                })
                .collect_vec();
            ensure!(
                !files.is_empty(),
                "{path:?} holds no {EVIDENCE_FILE}; name a reproducer's folder"
            );
            reproducers.extend(files.into_iter().map(|file| {
                let evidence = read(file.path()).with_context(|| {
                    format!("{:?} is no reproducer's {EVIDENCE_FILE}", file.path())
                })?;
                let path = file.path().parent().filter(|_| file.depth() > 0).unwrap_or(file.path());
                let case = evidence.check().with_context(|| format!("{path:?} does not stand"))?;
                Ok(Self { path: path.to_owned(), evidence, case })
            }));
        }
        Ok(reproducers)
    }

    /// On the route that is returned too.
    pub fn retest(
        &self,
        build: Option<&Build>,
        toolchains: &Toolchains,
    ) -> Result<(Route, Status)> {
        let (route, start) =
            (route_here(&self.case, toolchains), &Start::under(self.case.contracts.source));
        let route =
            match build.map_or(Ok(route.clone()), |build| build.applied_to(&route, toolchains)) {
                Ok(route) => Pipeline::unchecked(&route, start, toolchains)
                    .map_or(route, |pipeline| pipeline.route),
                Err(cause) => return Ok((route, Status::not_applicable(cause))),
            };
        let status =
            Trial::new(&self.case, &route, toolchains, &Workbench::new(&toolchains.settings)?)?
                .status;
        let unfixable =
            self.later_than(&route).filter(|_| build.is_none() && status != Status::Failing);
        let only_older =
            |release| Status::not_applicable(format!("it needs {release}, which is not installed"));
        Ok((route, unfixable.map_or(status, only_older)))
    }

    /// A blamed release that is later than the `route`'s, so that the route can show no fix.
    fn later_than(&self, route: &Route) -> Option<Release> {
        let is_on_route = |blamed: &Release| route.releases().any(|own| own.is_at_least(blamed));
        self.case.releases().into_iter().find(|blamed| !is_on_route(blamed))
    }
}

/// Each tool and driver is the recorded version if that is here, and else the newest.
pub(crate) fn route_here(case: &ConfirmedCase, toolchains: &Toolchains) -> Route {
    let mut route = case.route.clone();
    for step in &mut route.stages {
        let builds = toolchains.builds_of(&step.tool);
        step.version
            .take_if(|version| !builds.iter().any(|build| has_version(&build.version, version)));
    }
    // The recorded device may be another machine's, or have had its driver replaced.
    if Pipeline::unchecked(&route, &Start::under(case.contracts.source), toolchains).is_err() {
        route.set_version(route.stages.len(), None);
    }
    route
}

fn read(path: &Path) -> Result<Evidence> {
    let file = File::open(path)?;
    ensure!(
        file.metadata()?.len() <= MAX_EVIDENCE_BYTES,
        "it is larger than {} MiB",
        MAX_EVIDENCE_BYTES >> 20
    );
    let mut text = String::new();
    BufReader::new(file).take(MAX_EVIDENCE_BYTES).read_to_string(&mut text)?;
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
}
