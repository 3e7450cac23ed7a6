//! The tables of `bugs/README.md`, which are made from each bug's evidence, `causes.toml` and `hunt.tsv`.

use std::{collections::BTreeMap, fs, path::Path};

use canonball_findings::{Severity, Status};
use canonball_inspect::Reproducer;
use canonball_report::{Finding, RootCause};
use itertools::Itertools;

use crate::{manual::assert_has_tables, support::ROOT};

const SEVERITIES: [Severity; 3] = [Severity::High, Severity::Medium, Severity::Low];

struct Bug {
    name: String,
    finding: Finding,
    root: RootCause,
}

fn read(name: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join("bugs").join(name)).unwrap()
}

/// In the order that `bugs/README.md` explains.
fn bugs() -> Vec<Bug> {
    let mut causes: toml::Table = read("causes.toml").parse().unwrap();
    causes.remove("credit");
    let bug = |reproducer: anyhow::Result<Reproducer>| {
        let Reproducer { path, case, .. } = reproducer.unwrap();
        let name = path.file_name().unwrap().display().to_string();
        let root = causes.remove(&name).unwrap_or_else(|| panic!("{name} has no cause"));
        Bug { name, finding: Finding::of(&case), root: root.try_into().unwrap() }
    };
    let all = Reproducer::all(&[Path::new(ROOT).join("bugs")]).unwrap().into_iter().map(bug);
    let order = |Bug { finding, root, .. }: &Bug| {
        (finding.severity, root.doubt.is_some(), finding.witness.is_none(), finding.rank)
    };
    let all = all.sorted_by_key(order).collect();
    assert_eq!(causes.keys().collect_vec(), Vec::<&String>::new(), "these have no folder");
    all
}

impl Bug {
    /// The versions of each blamed tool that have its operations, oldest first, and whether each fails. PoCL's
    /// versions have a history each, since they name their devices differently.
    fn trials(&self) -> impl Iterator<Item = (String, Vec<(&str, bool)>)> {
        self.finding.history.chunk_by(|a, b| a.subject.tool == b.subject.tool).map(|histories| {
            let attempts = histories.iter().flat_map(|history| history.applicable());
            let fails = attempts.map(|one| (&*one.version, one.status == Status::Failing));
            (histories[0].subject.tool.to_string(), fails.collect())
        })
    }

    fn is_live(&self) -> bool {
        self.trials().all(|(_, versions)| matches!(versions.last(), Some((_, true))))
    }

    fn component(&self) -> &'static str {
        let components = [
            ("llc(amdgcn)", "LLVM's AMDGPU back end"),
            ("llc(nvptx", "LLVM's NVPTX back end"),
            ("llc", "LLVM's other back ends"),
            ("opt", "LLVM's optimizer"),
            ("radv", "Mesa's RADV"),
            ("vulkan", "Mesa's lavapipe"),
            ("opencl", "PoCL"),
        ];
        let own = components.iter().find(|(start, _)| self.finding.signature.starts_with(start));
        own.map_or("The SPIR-V tools", |(_, name)| name)
    }

    fn row(&self) -> String {
        let Self { name, root, .. } = self;
        let mark = if root.doubt.is_some() { "*Arguable.* " } else { "" };
        let (cause, upstream) = (root.cause.replace('|', "\\|"), root.upstream.as_deref());
        let versions = self.trials().map(failing_versions).join("; ");
        format!(
            "| [{name}]({name}/report.md) | {versions} | {mark}{cause} | {} |\n",
            upstream.unwrap_or("")
        )
    }
}

/// Such as `opt 14, 19 to 23`. A build that tells no version is left out.
fn failing_versions((tool, versions): (String, Vec<(&str, bool)>)) -> String {
    let release = |version: &str| {
        let is_a_year = version.starts_with("202");
        version.split('.').take(1 + usize::from(is_a_year)).join(".")
    };
    let ends = versions.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1).map(|run| {
        let ends = [run[0], run[run.len() - 1]].map(|(version, _)| release(version));
        ends.iter().filter(|end| !end.starts_with("build-")).dedup().join(" to ")
    });
    format!("{tool} {}", ends.format(", ")).trim_end().to_owned()
}

fn list<'b>(bugs: impl Iterator<Item = &'b Bug>) -> String {
    format!(
        "| Bug | Fails in | Cause | Upstream |\n|---|---|---|---|\n{}",
        bugs.map(Bug::row).join("")
    )
}

fn by_severity(bugs: &[&Bug]) -> [usize; 3] {
    SEVERITIES.map(|severity| bugs.iter().filter(|bug| bug.finding.severity == severity).count())
}

fn counts(live: &[&Bug]) -> String {
    let row = |name: &str, bugs: &[&Bug]| {
        let wrong_values = bugs
            .iter()
            .filter(|bug| bug.finding.severity == Severity::High && bug.finding.witness.is_some());
        let [high, medium, low] = by_severity(bugs);
        format!(
            "| {name} | {high} | {} | {medium} | {low} | {} |\n",
            wrong_values.count(),
            bugs.len()
        )
    };
    let components = live.iter().copied().into_group_map_by(|bug| bug.component());
    let rows = BTreeMap::from_iter(components).iter().map(|(name, bugs)| row(name, bugs)).join("");
    let heading = "| Seen in | High | Of those, wrong results | Medium | Low | All |\n|---|---|---|---|---|---|";
    format!("{heading}\n{rows}{}", row("All", live))
}

/// Each line of `hunt.tsv` has a finding's number, severity, labels and signature.
fn hunt() -> String {
    let text = read("hunt.tsv");
    let lines = text.lines().skip(1).map(|line| line.split('\t').collect_vec()).collect_vec();
    let row = |name: &str, severities: &[&str]| {
        let own = lines.iter().filter(|line| severities.contains(&line[1]));
        let labels = own.map(|line| line[2].split(' ').collect_vec()).collect_vec();
        let is_false = |label: &str| label.starts_with("false:");
        let false_ones = labels.iter().filter(|labels| is_false(labels[0])).count();
        let real = labels.iter().flatten().filter(|label| !is_false(label)).collect_vec();
        let causes = real.iter().unique().count();
        format!(
            "| {name} | {} | {false_ones} ({:.1}%) | {causes} | {:.1} | {} |\n",
            labels.len(),
            100.0 * false_ones as f64 / labels.len() as f64,
            real.len() as f64 / causes as f64,
            labels.iter().filter(|labels| labels.len() > 1).count(),
        )
    };
    let heading = "| Severity | Findings | False | Causes | Signatures for each cause | Signatures that hold several causes |";
    let rows = [
        row("`high`", &["high"]),
        row("`high` or `medium`", &["high", "medium"]),
        row("Any", &["high", "medium", "low"]),
    ];
    format!("{heading}\n|---|---|---|---|---|---|\n{}", rows.concat())
}

#[test]
fn the_tables_of_bugs_are_what_their_files_say() {
    let bugs = bugs();
    let (live, fixed): (Vec<_>, Vec<_>) = bugs.iter().partition(|bug| bug.is_live());
    let of = |severity| list(live.iter().copied().filter(|bug| bug.finding.severity == severity));
    let [high, medium, low] = SEVERITIES.map(of);
    let fixed = list(fixed.into_iter());
    let tables = [
        ("counts", counts(&live)),
        ("high", high),
        ("medium", medium),
        ("low", low),
        ("fixed", fixed),
    ];
    assert_has_tables("bugs/README.md", &tables);
    assert_has_tables("docs/benchmarks.md", &[("hunt", hunt())]);

    let [high, medium, low] = by_severity(&live);
    let headline = format!("{high} of high severity, {medium} of medium and {low} of low");
    assert!(read("../README.md").contains(&headline), "README.md must say {headline}");

    for Bug { name, root, .. } in &bugs {
        let report = read(&format!("{name}/report.md"));
        let mut parts = [&root.cause].into_iter().chain(&root.upstream).chain(&root.doubt);
        assert!(parts.all(|part| report.contains(part)), "{name} is out of date; run ./x bugs");
    }
}
