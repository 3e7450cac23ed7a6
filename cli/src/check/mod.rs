//! `canonball check` and `canonball eval`.

mod assessment;
mod counts;
mod files;
mod junit;

use std::{collections::BTreeSet, path::Path, process::ExitCode};

use anyhow::Result;
use assessment::{comparison, describe};
use canonball_inspect::{Checked, Checker, Gate, Progress, Question};
use canonball_report::Assessment;
use canonball_runner::{FileError, Toolchains, users_files};
use counts::Counts;
use junit::Junit;

use crate::{
    arguments::{Check, Eval, Functions, USUAL_LIMITS},
    output::{json_line, print_error},
    setup,
    terminal::print_beside,
};

pub(crate) fn check(arguments: &Check) -> Result<ExitCode> {
    let &Check { samples, exhaustive, strict, ref build, ref baseline, ref known, .. } = arguments;
    let settings = setup::settings(arguments.limits)?;
    let routes = setup::routes(&settings.config, &arguments.routes)?;
    let question =
        Question { routes, samples, exhaustive, strict, ..question(&arguments.functions) };
    setup::threads(arguments.jobs)?;
    let mut toolchains = Toolchains::discover(&settings)?;
    let gate = Gate::new(build.as_deref(), baseline.as_deref(), known, &mut toolchains)?;
    let checker = Checker::new(&question, gate, toolchains);
    let mut junit =
        arguments.junit.as_deref().map(|path| Junit::create(path, strict)).transpose()?;
    let counts =
        report(&arguments.functions, &question, true, junit.as_mut(), |path, progress| {
            checker.check(path, progress)
        })?;
    junit.map(Junit::finish).transpose()?;
    if arguments.functions.json {
        print_beside(&indicatif::ProgressBar::hidden(), &json_line("summary", &counts))?;
    }
    counts.exit_code(&question)
}

pub(crate) fn eval(arguments: &Eval) -> Result<ExitCode> {
    let question =
        Question { observed: arguments.observed.clone(), ..question(&arguments.functions) };
    let checker = Checker::new(
        &question,
        Gate::default(),
        Toolchains::discover(&setup::settings(USUAL_LIMITS)?)?,
    );
    let eval = |path: &Path, _: &dyn Progress| {
        Ok(Checked { assessments: checker.eval(path)?, remark: None })
    };
    report(&arguments.functions, &question, question.observed.is_some(), None, eval)?
        .exit_code(&question)
}

fn question(functions: &Functions) -> Question {
    let Functions { names, input, contract, front_end, .. } = functions;
    Question {
        functions: names.clone(),
        input: input.clone(),
        contract: *contract,
        front_end_flags: front_end.flags.clone(),
        ..Question::default()
    }
}

/// Prints what `assess` says of each file, and then the counts. Without an observed result, `eval`
/// has no verdicts.
fn report(
    options: &Functions,
    question: &Question,
    has_verdicts: bool,
    mut junit: Option<&mut Junit>,
    assess: impl Fn(&Path, &dyn Progress) -> Result<Checked> + Sync,
) -> Result<Counts> {
    let paths = users_files(&options.paths)?;
    let (bar, mut counts, mut remarks) =
        (files::progress_bar(paths.len())?, Counts::default(), BTreeSet::new());
    files::in_order(&paths, &bar, assess, |path, checked| {
        let checked = checked.map(Ok).or_else(|error| error.downcast::<FileError>().map(Err))?;
        junit.iter_mut().for_each(|junit| junit.add(path, &checked));
        match checked {
            Ok(Checked { assessments, remark }) => {
                if let Some(remark) = remark.filter(|remark| remarks.insert(remark.clone())) {
                    bar.suspend(|| eprintln!("{remark}"));
                }
                for text in file_report(
                    &assessments,
                    options,
                    question.strict,
                    has_verdicts,
                    paths.len() == 1,
                ) {
                    print_beside(&bar, &text)?;
                }
                assessments.iter().for_each(|assessment| counts.add(assessment, question.strict));
            }
            Err(error) => {
                counts.errors += 1;
                if options.json {
                    print_beside(&bar, &json_line("error", &error))?;
                }
                bar.suspend(|| print_error(&error.into()));
            }
        }
        Ok(())
    })?;
    bar.finish_and_clear();
    if !options.json && has_verdicts && counts.total() > 1 {
        print_beside(&bar, &counts.describe())?;
    }
    counts.warn_if_untested();
    Ok(counts)
}

/// A function is shown in full if it shows a bug, or if there is nothing else to show.
fn file_report(
    all: &[Assessment],
    options: &Functions,
    strict: bool,
    has_verdicts: bool,
    is_only_file: bool,
) -> Vec<String> {
    if options.json {
        return all.iter().map(|assessment| json_line("function", assessment)).collect();
    }
    let shows_all = |count_read: usize| options.verbose || is_only_file && count_read == 1;
    let in_full = shows_all(all.iter().filter(|one| one.read).count());
    let verdicts = all.iter().map(|one| describe(one, has_verdicts, in_full || one.fails(strict)));
    let functions = all.chunk_by(|a, b| a.function == b.function);
    let compares = shows_all(functions.clone().filter(|routes| routes[0].read).count());
    let compared = functions.filter(|on| compares || on.iter().any(|one| one.fails(strict)));
    verdicts.chain(compared.filter_map(comparison)).collect()
}
