//! `canonball reduce`: findings from a user's own file.

use std::{collections::HashSet, process::ExitCode};

use anyhow::{Result, ensure};
use canonball_findings::Signature;
use canonball_inspect::{Checker, Gate, NoFinding, Question, Reduction};
use canonball_report::Finding;
use canonball_runner::Toolchains;
use serde::Serialize;

use crate::{
    arguments::{DEFAULT_SAMPLES, Reduce},
    findings::Reporter,
    output::json_line,
    setup,
    terminal::Terminal,
    usage::Usage,
};

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    usage: Usage,
    findings: usize,
}

pub(crate) fn run(arguments: &Reduce) -> Result<ExitCode> {
    let terminal = Terminal::new()?;
    let settings = setup::settings(arguments.limits)?;
    let question = Question {
        routes: setup::routes(&settings.config, &arguments.routes)?,
        functions: arguments.names.clone(),
        input: arguments.input.clone(),
        samples: DEFAULT_SAMPLES,
        front_end_flags: arguments.front_end.flags.clone(),
        ..Question::default()
    };
    let reporter = Reporter::new(arguments.out.as_deref(), arguments.json)?;
    let reductions = Checker::new(&question, Gate::default(), Toolchains::discover(&settings)?)
        .reduce(&arguments.path)?;

    let (mut signatures, mut has_judged) = (HashSet::new(), false);
    for Reduction { function, instructions, outcome } in &reductions {
        has_judged |= !matches!(outcome, Err(NoFinding::Unjudged(_)));
        match outcome {
            Ok(case) => {
                match case.program.instruction_count() {
                    left if left < *instructions => tracing::info!(
                        "@{function}: instructions reduced from {instructions} to {left}"
                    ),
                    _ => tracing::info!("@{function}: no instruction could be removed"),
                }
                if signatures.insert(Signature::of(case)) {
                    terminal.print(&reporter.report(
                        signatures.len(),
                        &Finding::of(case),
                        case,
                    )?)?;
                }
            }
            Err(why) => tracing::info!("@{function}: {why}"),
        }
    }
    if arguments.json {
        let summary = Summary { usage: Usage::now(), findings: signatures.len() };
        terminal.print(&json_line("summary", &summary))?;
    }
    question.require_named(reductions.iter().map(|reduction| reduction.function.as_str()))?;
    ensure!(has_judged, "no function of {:?} could be judged", arguments.path);
    Ok(ExitCode::from(u8::from(!signatures.is_empty())))
}
