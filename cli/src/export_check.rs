//! What `export` says of the tests that it writes, once it has run them on each installed version.

use anyhow::{Result, ensure};
use canonball_findings::ConfirmedCase;
use canonball_inspect::{TestRun, Trials};
use canonball_report::ReproducerFile;
use canonball_runner::TestResult;
use itertools::Itertools;

use crate::output::printable;

/// Whose word a finding's evidence is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// The user named its folder.
    Folder,
    /// Some worker sent it, so it gets no more trust than a worker gives a job.
    Server,
}

impl Origin {
    pub(crate) fn may_run(self, case: &ConfirmedCase) -> bool {
        let mut steps = case.route.steps();
        self == Self::Folder
            || !case.wording.is_verbatim()
                && steps.all(|step| step.flags.iter().all(|flag| flag.is_harmless(&step.tool)))
    }
}

/// Fails if a test among the `files` passes where the finding fails, or fails where it is right.
pub(crate) fn check(
    name: &str,
    files: &[ReproducerFile],
    trials: &Trials,
    origin: Origin,
) -> Result<()> {
    let mut contradictions = Vec::new();
    for file in files {
        let runs = match (file.name.as_str(), origin) {
            ("reproduce.sh", Origin::Folder) => Ok(trials.run_script(files)?),
            ("reproduce.sh", Origin::Server) => Err("it would run code that a worker sent"),
            ("test.ll", Origin::Server) if !trials.vouch_for_the_commands() => {
                Err("no installed version takes its commands")
            }
            ("test.ll", _) => {
                trials.run_lit_test(file)?.ok_or("there is no FileCheck (Debian: llvm-22-tools)")
            }
            _ => continue,
        };
        let said = match &runs {
            Ok(runs) if runs.is_empty() => {
                "was not run, since no installed version can show the finding".into()
            }
            Ok(runs) => results(runs.iter()),
            Err(reason) => format!("was not run, since {reason}"),
        };
        eprintln!("{}", printable(&format!("{name}: {} {said}.", file.name)));
        let wrong = runs.iter().flatten().filter(|run| run.contradicts_the_finding()).collect_vec();
        contradictions.extend(
            (!wrong.is_empty()).then(|| format!("{} {}", file.name, results(wrong.into_iter()))),
        );
    }
    ensure!(
        contradictions.is_empty(),
        "{name}: {}, unlike the finding; correct it by hand, or use `canonball retest`",
        contradictions.join(", and ")
    );
    Ok(())
}

/// Such as `fails on opt@19.1.7, opt@22.1.8; passes on opt@16.0.6`.
fn results<'r>(runs: impl Iterator<Item = &'r TestRun> + Clone) -> String {
    let verbs = [
        (TestResult::Fails, "fails"),
        (TestResult::Passes, "passes"),
        (TestResult::CannotTell, "cannot tell"),
    ];
    let part = |(result, verb)| {
        let releases =
            runs.clone().filter(|run| run.result == result).map(|run| &run.release).join(", ");
        (!releases.is_empty()).then(|| format!("{verb} on {releases}"))
    };
    verbs.into_iter().filter_map(part).join("; ")
}
