//! Prints findings, and files their reproducers.

use std::{fmt::Write, fs, path::Path};

use anyhow::{Result, anyhow};
use canonball_findings::{ConfirmedCase, Evidence};
use canonball_report::{Finding, PROPOSAL_NOTICE, Shown};
use canonball_server::write_reproducer;
use serde::Serialize;

use crate::output::{json_line, printable, severity};

#[derive(Serialize)]
struct Reported<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    /// With `--out`.
    reproducer: Option<String>,
}

pub(crate) struct Reporter<'a> {
    out: Option<&'a Path>,
    json: bool,
}

impl<'a> Reporter<'a> {
    pub(crate) fn new(out: Option<&'a Path>, json: bool) -> Result<Self> {
        out.map(create_out).transpose()?;
        Ok(Self { out, json })
    }

    /// Files it, and gives the text to print.
    pub(crate) fn report(
        &self,
        number: usize,
        finding: &Finding,
        case: &ConfirmedCase,
    ) -> Result<String> {
        let folder = self
            .out
            .map(|out| write_reproducer(out, number, finding, &Evidence::of(case)))
            .transpose()?;
        let reported =
            Reported { finding, reproducer: folder.map(|folder| folder.display().to_string()) };
        if self.json { Ok(json_line("finding", &reported)) } else { describe(number, &reported) }
    }
}

pub(crate) fn create_out(out: &Path) -> Result<()> {
    fs::create_dir_all(out)
        .map_err(|error| anyhow!("cannot create {out:?} ({error}); choose another --out"))
}

fn describe(number: usize, Reported { finding, reproducer }: &Reported) -> Result<String> {
    let mut text = format!("{number}. {}: {}\n", finding.verdict, finding.title);
    let mut field = |name: &str, value: &str| writeln!(text, "   {name:<11}{value}");
    field("severity", &severity(finding.severity, &finding.preconditions))?;
    if finding.summary_tells_the_cause() {
        field("cause", &finding.summary)?;
    }
    field("blame", &finding.blame)?;
    if finding.proposal {
        field("note", PROPOSAL_NOTICE)?;
    }
    if let Some(witness) = &finding.witness {
        for Shown { name, bits, meaning, .. } in &witness.input {
            field("input", &format!("{name} = {bits} ({meaning})"))?;
        }
        for lane in witness.permitted.chunk_by(|a, b| a.lane == b.lane) {
            let ranges = lane
                .iter()
                .map(|r| format!("{}{}", r.bits, if r.disputed { " (disputed)" } else { "" }));
            field("permitted", &ranges.collect::<Vec<_>>().join(", "))?;
        }
        let Shown { bits, meaning, .. } = &witness.observed;
        field("observed", &format!("{bits} ({meaning}) on {}", witness.seen_on))?;
    }
    finding.driver_part.iter().try_for_each(|part| field("in driver", &part.to_string()))?;
    finding.history.iter().try_for_each(|history| field("versions", &history.to_string()))?;
    reproducer.iter().try_for_each(|folder| field("reproducer", folder))?;
    let shown = finding.text.as_ref().unwrap_or(&finding.source).lines();
    let said = finding.printed.iter().flat_map(|printed| printed.lines());
    let lines = shown.map(|line| ("|", line)).chain(said.map(|line| (">", line)));
    Ok(lines.fold(text, |text, (mark, line)| text + &format!("   {mark} {}\n", printable(line))))
}
