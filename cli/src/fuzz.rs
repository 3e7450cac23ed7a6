//! `canonball fuzz`: a campaign with no server.

use std::{
    fmt::Write,
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use canonball_findings::{ConfirmedCase, Note};
use canonball_fuzzer::{ShapeCounts, Tally};
use canonball_report::Finding;
use canonball_workers::{LocalSink, Plan};
use indicatif::HumanCount;
use parking_lot::Mutex;
use serde::Serialize;

use crate::{
    arguments::Fuzz,
    findings::Reporter,
    output::{json_line, printable, verdict_counts},
    setup,
    terminal::Terminal,
    usage::Usage,
};

const DEFAULT_TIME: Duration = Duration::from_secs(60);

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    tally: Tally,
    #[serde(flatten)]
    time: Usage,
    findings: usize,
    seed: u64,
    notes: Vec<Note>,
}

pub(crate) fn run(arguments: &Fuzz) -> Result<ExitCode> {
    let (started, terminal) = (Instant::now(), Terminal::new()?);
    let settings = setup::settings(arguments.campaign.effort.limits)?;
    let plan = setup::plan(&arguments.campaign, arguments.baseline.as_deref(), &settings)?;
    let time = arguments.time.or(arguments.programs.is_none().then_some(DEFAULT_TIME));
    let plan = Plan {
        time: time.map(|time| time.saturating_sub(started.elapsed())),
        programs: arguments.programs,
        corpus: arguments.corpus.clone(),
        blind: arguments.blind,
        search_only: arguments.search_only,
        ..plan
    };
    let reporter = Reporter::new(arguments.out.as_deref(), arguments.json)?;
    let found = Mutex::new(Vec::new());
    let report = |number, case: &ConfirmedCase| {
        let finding = Finding::of(case);
        terminal.print(&reporter.report(number, &finding, case)?)?;
        found.lock().push((number, finding));
        Ok(())
    };
    plan.announce();
    let sink = LocalSink::new(&report);
    let tally = terminal.watch(
        |tally| canonball_workers::run(&plan, &sink, tally),
        || Some(sink.findings() as u64),
    )?;

    let mut ranked = std::mem::take(&mut *found.lock());
    ranked.sort_by_key(|(number, finding)| (finding.rank, *number));
    let summary = Summary {
        tally,
        time: Usage::now(),
        findings: sink.findings(),
        seed: plan.seed,
        notes: sink.notes(),
    };
    terminal.print(&if arguments.json {
        json_line("summary", &summary)
    } else {
        summarize(&summary)? + &ranking(&ranked)
    })?;
    if summary.tally.is_all_unchanged() {
        eprintln!(
            "Nothing was tested: no program was changed. Name the passes to run, as in 'opt(-O2) | model'."
        );
    }
    if summary.findings == 0 && !summary.tally.has_judged() {
        bail!(
            "nothing could be judged; raise --time or --programs, or see why programs were skipped"
        );
    }
    Ok(ExitCode::from(u8::from(summary.findings > 0)))
}

fn summarize(Summary { tally, time, findings, notes, .. }: &Summary) -> Result<String> {
    let mut text = String::new();
    let rate = HumanCount((tally.programs as f64 / time.cpu_seconds) as u64);
    let (programs, evaluations) = (HumanCount(tally.programs), HumanCount(tally.evaluations));
    notes.iter().try_for_each(|note| writeln!(text, "Noted      {note}"))?;
    writeln!(text, "Programs   {programs}, with {evaluations} results judged")?;
    writeln!(
        text,
        "Speed      {rate} programs per CPU second; {:.1} CPU seconds in all, {:.1} of them in tools",
        time.cpu_seconds, time.tool_cpu_seconds
    )?;
    let ShapeCounts { pairs, triples, operands, conditions } = tally.shapes;
    let [pairs, triples, operands, conditions] =
        [pairs, triples, operands, conditions].map(HumanCount);
    writeln!(
        text,
        "Shapes     {pairs} pairs and {triples} triples of operations, {operands} forms of operands, {conditions} types, flags and modes"
    )?;
    if tally.evaluations > 0 {
        let [poison, unjudged] = [tally.poison_evaluations, tally.unjudged_evaluations]
            .map(|count| 100.0 * count as f64 / tally.evaluations as f64);
        writeln!(
            text,
            "Inputs     {poison:.1}% gave poison, and {unjudged:.1}% could not be judged"
        )?;
    }
    if tally.changed > 0 {
        let percent = 100.0 * tally.changed_judged as f64 / tally.changed as f64;
        writeln!(
            text,
            "Changed    {} programs, of which {percent:.2}% could be parsed and judged",
            HumanCount(tally.changed)
        )?;
    }
    if tally.fast_math > 0 {
        let [judged, bounded] = [tally.fast_math_judged, tally.fast_math_bounded]
            .map(|count| 100.0 * count as f64 / tally.fast_math as f64);
        writeln!(
            text,
            "Fast math  {} changed or compiled programs, of which {judged:.1}% were judged and {bounded:.1}% had a bound",
            HumanCount(tally.fast_math)
        )?;
    }
    writeln!(text, "Verdicts   {}", verdict_counts(&tally.verdicts))?;
    if tally.divergences > 0 {
        writeln!(
            text,
            "Reduced    {} of {} divergences; the others resemble known findings",
            HumanCount(tally.reduced),
            HumanCount(tally.divergences)
        )?;
    }
    if tally.withheld > 0 {
        writeln!(
            text,
            "Withheld   {} programs that resemble ones on which a tool crashed or hung",
            HumanCount(tally.withheld)
        )?;
    }
    if tally.model_checks > 0 {
        writeln!(
            text,
            "Model      {} results of an AMD card were compared with the model's, and {} differ",
            HumanCount(tally.model_checks),
            HumanCount(tally.model_faults)
        )?;
    }
    if tally.restarts > 0 {
        writeln!(text, "Restarts   {}, each after a driver failed", HumanCount(tally.restarts))?;
    }
    for route in &tally.untried_routes {
        writeln!(text, "Not run    {}", printable(route))?;
    }
    for (reason, &count) in &tally.skipped {
        writeln!(text, "Skipped    {}: {reason}", HumanCount(count))?;
    }
    Ok(text + &format!("Findings   {findings}"))
}

/// Each finding with its number, in their order of rank.
fn ranking(ranked: &[(usize, Finding)]) -> String {
    let line = |(number, Finding { severity, title, .. }): &(usize, Finding)| {
        format!("\n   {:<8}{number}. {}", severity.to_string(), printable(title))
    };
    let (proposed, shipped): (Vec<_>, Vec<_>) = ranked.iter().partition(|(_, one)| one.proposal);
    let heading = (!proposed.is_empty())
        .then(|| "\nThese are about proposed lowerings, and not shipped code:".into());
    shipped.into_iter().map(line).chain(heading).chain(proposed.into_iter().map(line)).collect()
}
