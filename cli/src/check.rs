//! `canonball check` and `canonball eval`.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    process::ExitCode,
};

use anyhow::{Result, ensure};
use canonball_inspect::{Checker, Progress, Question};
use canonball_oracle::Verdict;
use canonball_report::Assessment;
use canonball_runner::{FileError, users_files};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use itertools::Itertools;

use crate::{
    arguments::{Check, Eval, Functions, USUAL_LIMITS},
    assessment::{comparison, describe},
    output::{FAILED, json_line, print_error, printable, verdict_counts},
    setup,
    terminal::print_beside,
};

/// Of a file's share of the progress bar.
const STEPS: u64 = 1 << 20;

pub(crate) fn check(arguments: &Check) -> Result<ExitCode> {
    let settings = setup::settings(arguments.limits)?;
    let routes = setup::routes(&settings.config, &arguments.routes)?;
    let (samples, exhaustive) = (arguments.samples, arguments.exhaustive);
    let question = Question { routes, samples, exhaustive, ..question(&arguments.functions) };
    rayon::ThreadPoolBuilder::new()
        .num_threads(arguments.jobs.map_or(0, usize::from))
        .build_global()?;
    let mut checker = Checker::new(&question, &settings)?;
    report(&arguments.functions, &question, true, |path, bar| {
        checker.check(path, &FileProgress { bar, route: Default::default() })
    })
}

pub(crate) fn eval(arguments: &Eval) -> Result<ExitCode> {
    let question =
        Question { observed: arguments.observed.clone(), ..question(&arguments.functions) };
    let settings = setup::settings(USUAL_LIMITS)?;
    let mut checker = Checker::new(&question, &settings)?;
    report(&arguments.functions, &question, question.observed.is_some(), |path, _| {
        checker.eval(path)
    })
}

fn question(functions: &Functions) -> Question {
    let Functions { names, input, contract, .. } = functions;
    Question {
        functions: names.clone(),
        input: input.clone(),
        contract: *contract,
        ..Question::default()
    }
}

struct FileProgress<'a> {
    bar: &'a ProgressBar,
    /// Where the bar was when the present route began, that route's steps, and its chunks so far and in all.
    route: parking_lot::Mutex<[u64; 4]>,
}

impl Progress for FileProgress<'_> {
    fn expect(&self, chunks: u64, routes: usize) {
        *self.route.lock() = [self.bar.position(), STEPS / routes as u64, 0, chunks];
    }

    fn advance(&self, chunks: u64) {
        let [start, steps, done, all] = &mut *self.route.lock();
        *done += chunks;
        self.bar.set_position(*start + *steps * *done / *all);
    }
}

/// Prints what `assess` says of each file, and then the counts. Without an observed result, `eval`
/// has no verdicts.
fn report(
    options: &Functions,
    question: &Question,
    has_verdicts: bool,
    mut assess: impl FnMut(&Path, &ProgressBar) -> Result<Vec<Assessment>>,
) -> Result<ExitCode> {
    let files = users_files(&options.paths)?;
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {eta:>4} {wide_msg}")?;
    let bar = ProgressBar::new(files.len() as u64 * STEPS).with_style(style);
    let mut counts = Counts::default();
    for (done, path) in (0..).zip(&files) {
        bar.set_position(done * STEPS);
        bar.set_message(printable(&path.display().to_string()));
        match assess(path, &bar) {
            Ok(assessments) => {
                for text in file_report(&assessments, options, has_verdicts, files.len() == 1) {
                    print_beside(&bar, &text)?;
                }
                assessments.iter().for_each(|assessment| counts.add(assessment));
            }
            Err(error) => {
                let error: FileError = error.downcast()?;
                counts.errors += 1;
                if options.json {
                    print_beside(&bar, &json_line("error", &error))?;
                }
                bar.suspend(|| print_error(&error.into()));
            }
        }
    }
    bar.finish_and_clear();
    if !options.json && has_verdicts && counts.verdicts.values().sum::<u64>() > 1 {
        print_beside(&bar, &counts.describe())?;
    }
    counts.warn_if_untested();
    counts.exit_code(question)
}

/// A function is shown in full if it shows a bug, or if there is nothing else to show.
fn file_report(
    all: &[Assessment],
    options: &Functions,
    has_verdicts: bool,
    is_only_file: bool,
) -> Vec<String> {
    if options.json {
        return all.iter().map(|assessment| json_line("function", assessment)).collect();
    }
    let shows_all = |count_read: usize| options.verbose || is_only_file && count_read == 1;
    let in_full = shows_all(all.iter().filter(|one| one.read).count());
    let verdicts = all.iter().map(|one| describe(one, has_verdicts, in_full || one.is_fileable()));
    let functions = all.chunk_by(|a, b| a.function == b.function);
    let compares = shows_all(functions.clone().filter(|routes| routes[0].read).count());
    let compared = functions.filter(|on| compares || on.iter().any(Assessment::is_fileable));
    verdicts.chain(compared.filter_map(comparison)).collect()
}

#[derive(Default)]
struct Counts {
    verdicts: BTreeMap<Verdict, u64>,
    /// Of functions outside the subset, by reason.
    unread: BTreeMap<String, u64>,
    /// Of functions that the route left as they were, by reason.
    unchanged: BTreeMap<String, u64>,
    functions: BTreeSet<String>,
    judged: u64,
    is_fileable: bool,
    errors: u64,
}

impl Counts {
    /// The commonest reasons are listed.
    const REASONS: usize = 10;

    fn add(&mut self, assessment: &Assessment) {
        *self.verdicts.entry(assessment.verdict).or_default() += 1;
        self.judged += u64::from(assessment.is_judged());
        self.is_fileable |= assessment.is_fileable();
        self.functions.insert(assessment.function.clone());
        if assessment.verdict == Verdict::Unchanged {
            *self.unchanged.entry(assessment.rule.clone()).or_default() += 1;
        }
        if !assessment.read {
            *self.unread.entry(assessment.rule.clone()).or_default() += 1;
        }
    }

    fn describe(&self) -> String {
        let reasons = self
            .unread
            .iter()
            .sorted_by_key(|&(_, count)| std::cmp::Reverse(count))
            .take(Self::REASONS);
        let reasons = reasons.map(|(reason, &count)| {
            format!("\nSkipped    {}: {}", HumanCount(count), printable(reason))
        });
        format!("\nVerdicts   {}{}", verdict_counts(&self.verdicts), reasons.format(""))
    }

    fn warn_if_untested(&self) {
        if self.unchanged.values().sum::<u64>() == self.judged
            && let Some((reason, _)) = self.unchanged.iter().max_by_key(|&(_, count)| count)
        {
            eprintln!("Nothing was tested: no function was changed. {reason}");
        }
    }

    fn exit_code(&self, question: &Question) -> Result<ExitCode> {
        if self.errors > 0 {
            return Ok(ExitCode::from(FAILED));
        }
        question.require_named(self.functions.iter().map(String::as_str))?;
        ensure!(!self.verdicts.is_empty(), "nothing could be judged: no function is defined");
        ensure!(self.judged > 0, "nothing could be judged");
        Ok(ExitCode::from(u8::from(self.is_fileable)))
    }
}
