//! A version history, as a report tells it.

use canonball_findings::{Status, VersionHistory};
use canonball_route::{Executor, Subject, Tool};
use itertools::Itertools;

use super::fences::code_span;
use crate::{Finding, title::driver};

/// Of one tool.
const MAX_VERSIONS: usize = 24;

/// Where it fails and where it does not, in sentences.
pub(super) fn versions(history: &VersionHistory, finding: &Finding) -> String {
    let is_at_fault =
        finding.culprit.steps().any(|step| finding.route.step(step).tool == history.subject.tool);
    let [fails, is_right] = match is_at_fault {
        true => ["fails in", "is right in"],
        false => ["is not at fault, but shows it in", "hides it in"],
    };
    let named =
        |full: &str| version(full).map_or("a build that tells no version".into(), code_span);
    let listed = |is_listed: fn(&Status) -> bool| {
        let attempts = history.attempts.iter().rev().take(MAX_VERSIONS).rev();
        let attempts = attempts.filter(|attempt| is_listed(&attempt.status));
        attempts.map(|attempt| named(&attempt.version)).join(", ")
    };
    let parts = [
        (fails, listed(|status| *status == Status::Failing)),
        (is_right, listed(|status| *status == Status::Good)),
        ("goes wrong in another way in", listed(|status| matches!(status, Status::Changed(_)))),
        (
            "cannot be given this program in",
            listed(|status| matches!(status, Status::NotApplicable(_))),
        ),
    ];
    let parts =
        parts.iter().filter(|(_, all)| !all.is_empty()).map(|(verb, all)| format!("{verb} {all}"));
    let subject = match &history.subject {
        Subject { tool: Tool::Executor(Executor::Driver(api)), device: Some(device) } => {
            format!("{} ({})", driver(*api, device, None), code_span(format!("{device:.80}")))
        }
        other => code_span(format!("{:.80}", other.to_string())),
    };
    let mut text = format!("{subject} {}.", parts.format("; "));
    if let Some((good, bad)) = history.last_good.as_ref().zip(history.first_bad.as_ref())
        && is_at_fault
    {
        text += &format!(" It is a regression between {} and {}.", named(good), named(bad));
    }
    text
}

/// `None` for a build that tells none. A build's label means something only to its owner.
pub(super) fn version(full: &str) -> Option<String> {
    match full.split_once('+') {
        _ if full.starts_with("build-") => None,
        Some((number, _)) => Some(format!("{number:.24} (a local build)")),
        None => Some(format!("{full:.24}")),
    }
}
