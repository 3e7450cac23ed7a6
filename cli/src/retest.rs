//! `canonball retest`: reproducers against another build, with the exit codes of `git bisect run`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use canonball_findings::{Severity, Signature, Status};
use canonball_inspect::Reproducer;
use canonball_route::Route;
use canonball_runner::{Build, Toolchains};
use serde::Serialize;

use crate::{
    arguments::Retest,
    output::{json_line, print_error},
    setup,
};

/// Any other failure would mark the commit as bad.
const CANNOT_TELL: u8 = 125;

#[derive(Serialize)]
struct Retested<'a> {
    reproducer: String,
    signature: String,
    severity: Severity,
    route: &'a Route,
    #[serde(flatten)]
    status: &'a Status,
}

pub(crate) fn run(arguments: &Retest) -> ExitCode {
    ExitCode::from(match statuses(arguments) {
        Ok(statuses) if statuses.contains(&Status::Failing) => 1,
        Ok(statuses) if statuses.iter().all(|status| *status == Status::Good) => 0,
        Ok(_) => CANNOT_TELL,
        Err(error) => {
            print_error(&error);
            CANNOT_TELL
        }
    })
}

fn statuses(arguments: &Retest) -> Result<Vec<Status>> {
    let reproducers = Reproducer::all(&arguments.paths)?;
    let mut toolchains = Toolchains::discover(&setup::settings(arguments.limits)?)?;
    let build = arguments.build.as_ref().map(|name| Build::named(name, "retest", &mut toolchains));
    let build = build.transpose()?;
    let retest = |reproducer: Result<Reproducer>| match reproducer {
        Ok(reproducer) => {
            let (route, status) = reproducer.retest(build.as_ref(), &toolchains)?;
            writeln!(io::stdout(), "{}", describe(&reproducer, &route, &status, arguments.json))?;
            Ok(status)
        }
        Err(error) => {
            print_error(&error);
            Ok(Status::NotApplicable(error.to_string()))
        }
    };
    reproducers.into_iter().map(retest).collect()
}

fn describe(reproducer: &Reproducer, route: &Route, status: &Status, json: bool) -> String {
    let path = reproducer.path.display().to_string();
    if json {
        let signature = Signature::of(&reproducer.case).to_string();
        let severity = reproducer.case.impact().severity();
        return json_line(
            "retest",
            &Retested { reproducer: path, signature, severity, route, status },
        );
    }
    let word = match status {
        Status::Good => "fixed",
        Status::Failing => "still failing",
        Status::Changed(_) | Status::NotApplicable(_) => status.name(),
    };
    let detail = status.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
    format!("{path}: {word} on {route}{detail}")
}
