//! `canonball fuzz`: a campaign with no server.

use std::{env, fmt::Write, fs, path::Path, process::ExitCode, time::Duration};

use anyhow::{Result, anyhow, bail};
use canonball_findings::{Evidence, Finding, Note, PROPOSAL_NOTICE};
use canonball_server::write_reproducer;
use canonball_workers::{CpuTime, LocalOutlet, Plan, Tally};
use indicatif::HumanCount;
use serde::Serialize;

use crate::{
    arguments::Fuzz,
    setup,
    terminal::{Terminal, json_line},
};

const DEFAULT_TIME: Duration = Duration::from_secs(60);

#[derive(Serialize)]
struct Reported<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    /// With `--out`.
    reproducer: Option<String>,
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    tally: Tally,
    #[serde(flatten)]
    time: CpuTime,
    findings: usize,
    seed: u64,
    notes: Vec<Note>,
}

pub(crate) fn run(arguments: &Fuzz) -> Result<ExitCode> {
    let terminal = Terminal::new()?;
    let settings = setup::settings(env::temp_dir(), arguments.campaign.tool_timeout)?;
    let plan = Plan {
        time: arguments.time.or(arguments.programs.is_none().then_some(DEFAULT_TIME)),
        programs: arguments.programs,
        ..setup::plan(&arguments.campaign, &settings)?
    };
    if let Some(out) = &arguments.out {
        fs::create_dir_all(out)
            .map_err(|error| anyhow!("cannot create {out:?} ({error}); choose another --out"))?;
    }

    let report = |number, finding: &Finding, evidence: &Evidence| {
        let file = |out: &Path| write_reproducer(out, number, finding, evidence);
        let folder = arguments.out.as_deref().map(file).transpose()?;
        let reported =
            Reported { finding, reproducer: folder.map(|folder| folder.display().to_string()) };
        let text = if arguments.json {
            json_line("finding", &reported)
        } else {
            describe(number, &reported)?
        };
        Ok(terminal.print(&text)?)
    };
    let outlet = LocalOutlet::new(&report);
    let tally =
        terminal.run_campaign(&plan, &settings, &outlet, || Some(outlet.findings() as u64))?;

    let summary = Summary {
        tally,
        time: CpuTime::now(),
        findings: outlet.findings(),
        seed: plan.seed,
        notes: outlet.notes(),
    };
    terminal.print(&if arguments.json {
        json_line("summary", &summary)
    } else {
        summarize(&summary)?
    })?;
    if summary.findings == 0 && !summary.tally.has_judged() {
        bail!("nothing could be judged; give the campaign longer, or see what was skipped");
    }
    Ok(ExitCode::from(u8::from(summary.findings > 0)))
}

fn describe(number: usize, Reported { finding, reproducer }: &Reported) -> Result<String> {
    let mut text = format!("{number}. {}: {}\n", finding.verdict, finding.summary);
    let mut field = |name: &str, value: &str| writeln!(text, "   {name:<11}{value}");
    field("blame", &finding.blame)?;
    if finding.proposal {
        field("note", PROPOSAL_NOTICE)?;
    }
    if let Some(witness) = &finding.witness {
        for argument in &witness.input {
            field(
                "input",
                &format!("{} = {} ({})", argument.name, argument.bits, argument.meaning),
            )?;
        }
        for lane in witness.permitted.chunk_by(|a, b| a.lane == b.lane) {
            let ranges = lane
                .iter()
                .map(|r| format!("{}{}", r.bits, if r.disputed { " (disputed)" } else { "" }));
            field("permitted", &ranges.collect::<Vec<_>>().join(", "))?;
        }
        let observed = &witness.observed;
        field(
            "observed",
            &format!("{} ({}) on {}", observed.bits, observed.meaning, witness.seen_on),
        )?;
    }
    reproducer.iter().try_for_each(|folder| field("reproducer", folder))?;
    let function = finding.program.lines().take_while(|line| !line.is_empty());
    Ok(function.fold(text, |text, line| text + "   | " + line + "\n"))
}

fn summarize(Summary { tally, time, findings, notes, .. }: &Summary) -> Result<String> {
    let mut text = String::new();
    let rate = HumanCount((tally.programs as f64 / time.cpu_seconds) as u64);
    let (programs, evaluations) = (HumanCount(tally.programs), HumanCount(tally.evaluations));
    notes.iter().try_for_each(|note| writeln!(text, "Noted      {note}"))?;
    writeln!(text, "Programs   {programs}, with {evaluations} results judged")?;
    writeln!(
        text,
        "Speed      {rate} programs a CPU second; {:.1} s, {:.1} s of it in tools",
        time.cpu_seconds, time.tool_cpu_seconds
    )?;
    if tally.changed > 0 {
        let percent = 100.0 * tally.changed_judged as f64 / tally.changed as f64;
        writeln!(
            text,
            "Changed    {}, of which {percent:.2}% were read back and judged",
            HumanCount(tally.changed)
        )?;
    }
    let verdicts =
        tally.verdicts.iter().map(|(verdict, &count)| format!("{} {verdict}", HumanCount(count)));
    writeln!(text, "Verdicts   {}", verdicts.collect::<Vec<_>>().join(", "))?;
    if tally.restarts > 0 {
        writeln!(text, "Restarts   {} of a driver that failed", HumanCount(tally.restarts))?;
    }
    for (reason, &count) in &tally.skipped {
        writeln!(text, "Skipped    {}: {reason}", HumanCount(count))?;
    }
    Ok(text + &format!("Findings   {findings}"))
}
