//! The results as JUnit XML: a suite for each file, and a case for each function on each route.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use canonball_inspect::Checked;
use canonball_oracle::Verdict;
use canonball_report::Assessment;
use canonball_runner::FileError;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::describe;

pub(super) struct Junit {
    path: PathBuf,
    file: File,
    strict: bool,
    report: Report,
}

impl Junit {
    /// At once, so that a bad path costs no run, and no earlier report passes for this one.
    pub(super) fn create(path: &Path, strict: bool) -> Result<Self> {
        let file = File::create(path).with_context(|| format!("cannot write {path:?}"))?;
        Ok(Self { path: path.to_owned(), file, strict, report: Report::new("canonball check") })
    }

    pub(super) fn add(&mut self, path: &Path, checked: &Result<Checked, FileError>) {
        let mut suite = TestSuite::new(path.display().to_string());
        match checked {
            Ok(checked) => {
                suite.add_test_cases(checked.assessments.iter().map(|own| case(own, self.strict)))
            }
            Err(error) => {
                let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
                status.set_message(error.to_string());
                suite.add_test_case(TestCase::new("the file", status))
            }
        };
        self.report.add_test_suite(suite);
    }

    pub(super) fn finish(mut self) -> Result<()> {
        let text = self.report.to_string()?;
        self.file
            .write_all(text.as_bytes())
            .with_context(|| format!("cannot write {:?}", self.path))
    }
}

/// It passes only if something was tested and was right.
fn case(assessment: &Assessment, strict: bool) -> TestCase {
    let Assessment { file, function, route, verdict, .. } = assessment;
    let mut status = match verdict {
        _ if assessment.fails(strict) => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Agree | Verdict::Legal => TestCaseStatus::success(),
        _ => TestCaseStatus::skipped(),
    };
    status.set_type(verdict.to_string()).set_message(describe(assessment, true, false));
    if assessment.fails(strict) {
        status.set_description(describe(assessment, true, true));
    }
    let mut case = TestCase::new(
        route.iter().fold(format!("@{function}"), |name, route| format!("{name} on {route}")),
        status,
    );
    case.set_classname(file);
    case
}
