//! A finding on every installed version, and whether its exported tests fail exactly where it does.

use anyhow::Result;
use canonball_findings::{ConfirmedCase, FollowUp, Status};
use canonball_report::ReproducerFile;
use canonball_route::{Binary, Release, release_order};
use canonball_runner::{TestResult, Toolchains, Trial, Workbench};
use itertools::Itertools;

use crate::reproducer::route_here;

pub struct Trials<'a> {
    case: &'a ConfirmedCase,
    toolchains: &'a Toolchains,
    /// The oldest release of each tool first.
    all: Vec<(Release, Trial)>,
    /// The case's own, with what the trials add to it.
    pub follow_up: FollowUp,
}

/// One test on one release, on which the finding either fails or is right.
pub struct TestRun {
    pub release: Release,
    pub finding_fails: bool,
    pub result: TestResult,
}

impl TestRun {
    pub fn contradicts_the_finding(&self) -> bool {
        self.result == if self.finding_fails { TestResult::Passes } else { TestResult::Fails }
    }
}

impl<'a> Trials<'a> {
    /// Tries each version of each blamed tool or driver.
    pub fn new(case: &'a ConfirmedCase, toolchains: &'a Toolchains) -> Result<Self> {
        let (route, bench) = (route_here(case, toolchains), Workbench::new(&toolchains.settings)?);
        let (mut all, mut follow_up) = (Vec::new(), case.follow_up.clone());
        let steps = case.diagnosis.blamed_steps().dedup();
        for step in steps.filter(|&step| case.route.step(step).version.is_some()) {
            let releases = toolchains.releases_of(&case.route.step(step).tool);
            for release in releases.into_iter().sorted_by_key(|one| release_order(&one.version)) {
                let trial = Trial::new(case, &route.pinned(step, &release), toolchains, &bench)?;
                trial.add_written(case, &bench, &mut follow_up)?;
                // What is on record may come from a machine that has more, such as another processor.
                let is_news = match follow_up.status_of(&release) {
                    Some(Status::NotApplicable(_)) => {
                        !matches!(trial.status, Status::NotApplicable(_))
                    }
                    known => known.is_none(),
                };
                if is_news {
                    follow_up.record(&release, trial.status.clone(), &case.route);
                }
                all.push((release, trial));
            }
        }
        Ok(Self { case, toolchains, all, follow_up })
    }

    /// Whether the commands in the evidence are those that Canonball itself would run for its route.
    pub fn vouch_for_the_commands(&self) -> bool {
        self.all.iter().any(|(_, trial)| trial.ran_the_commands_of(self.case))
    }

    /// `files` are those of the reproducer.
    pub fn run_script(&self, files: &[ReproducerFile]) -> Result<Vec<TestRun>> {
        self.run(|trial| trial.run_script(files, &self.toolchains.settings))
    }

    /// `None` if there is no FileCheck.
    pub fn run_lit_test(&self, test: &ReproducerFile) -> Result<Option<Vec<TestRun>>> {
        let file_check =
            self.toolchains.all(&Binary::from("FileCheck".to_owned())).into_iter().next();
        let run =
            |tool| self.run(|trial| trial.run_lit_test(test, &tool, &self.toolchains.settings));
        file_check.map(run).transpose()
    }

    fn run(&self, test: impl Fn(&Trial) -> Result<TestResult>) -> Result<Vec<TestRun>> {
        let decided = self.all.iter().filter(|(_, trial)| trial.status.detail().is_none());
        let run = |(release, trial): &(Release, Trial)| {
            let finding_fails = trial.status == Status::Failing;
            Ok(TestRun { release: release.clone(), finding_fails, result: test(trial)? })
        };
        decided.map(run).collect()
    }
}
