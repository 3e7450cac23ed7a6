//! `report.md`. Whatever came from a tool or a user is inside a code span or block.

use askama::Template;
use canonball_findings::Evidence;
use itertools::Itertools;

use canonball_amdgpu::Shown;

use super::{
    assembly, explorer,
    materials::{Materials, steps_to_run},
    shell::{radv_lines, shell_lines, versioned_name},
};
use crate::{Finding, PROPOSAL_NOTICE};

#[derive(Template)]
#[template(path = "report.md", escape = "none")]
struct Report<'a> {
    materials: &'a Materials<'a>,
    finding: &'a Finding,
    commands: String,
    link: Option<String>,
    has_listing: bool,
    code: Option<Shown<'a>>,
}

/// The shell commands that run the tools on the reproducer's files.
pub fn commands(finding: &Finding, evidence: &Evidence) -> String {
    let stages = &evidence.stages[steps_to_run(finding, evidence)];
    let commands = stages.iter().flat_map(|stage| &stage.commands);
    commands
        .flat_map(|run| radv_lines(run).unwrap_or_else(|| shell_lines(run, &versioned_name(run))))
        .join("\n")
}

pub(super) fn write(materials: &Materials) -> String {
    let Materials { finding, evidence, .. } = materials;
    Report {
        materials,
        finding,
        commands: commands(finding, evidence),
        link: explorer::link(materials),
        code: assembly::at_fault(materials),
        has_listing: evidence.follow_up.listing.is_some(),
    }
    .to_string()
}

/// Longer than any run of backticks in `text`, so that `text` cannot close it.
fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

/// `text` as inline code in Markdown.
pub fn code_span(text: impl ToString) -> String {
    let text = text.to_string();
    let (fence, space) =
        (fence(&text, 1), if text.is_empty() || text.contains('`') { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

fn code_block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}
