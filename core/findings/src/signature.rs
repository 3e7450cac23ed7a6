//! Findings with one signature are taken to have one root cause. A signature is readable, and
//! leaves out what varies between sightings: versions, widths, predicates and constants.

use canonball_ir::{Denormals, Program};
use canonball_oracle::Verdict;
use itertools::Itertools;

use crate::{Charge, Party, Route};

/// Stored beside each signature, so that a later scheme can regroup old findings.
pub const SIGNATURE_VERSION: u32 = 1;

/// `before` and `after` are the culprit's input and output. A device has no output to read.
pub(crate) fn of_wrong_bits(
    route: &Route,
    charge: Charge,
    culprit: &Party,
    exposer: Option<&Party>,
    before: &Program,
    after: Option<&Program>,
) -> String {
    let culprit = party_name(route, culprit);
    let (verdict, guarantee) = (charge.verdict(), charge.guarantee);
    if charge.dropped_mode {
        return format!("{verdict}: {culprit} drops the denormal mode");
    }
    let (old, new) = (operations(before), after.map(operations).unwrap_or_default());
    if let Some(exposer) = exposer.map(|party| party_name(route, party)) {
        // What the translation left alone is only the setting in which the gap showed.
        let lost = old.iter().filter(|operation| !new.contains(operation)).join(" ");
        let lost = if lost.is_empty() { old.join(" ") } else { lost };
        return format!("{verdict}: {culprit} breaks {guarantee} in {lost}, exposed by {exposer}");
    }
    let ieee = before.formats().all(|float| before.environment().of(float) == Denormals::IEEE);
    let mode = if ieee { "" } else { " when flushing" };
    let list =
        |all: &[String]| if all.is_empty() { "no operation".to_owned() } else { all.join(" ") };
    // The guarantee is left out: one wrong rewrite breaks different ones on different inputs.
    match after {
        Some(_) => format!("{verdict}: {culprit} rewrites {} to {}{mode}", list(&old), list(&new)),
        None => format!("{verdict}: {culprit} compiles {}{mode}", list(&old)),
    }
}

/// `what` is a tool's message or, for a hang, the operations that cause it.
pub(crate) fn of_failure(route: &Route, verdict: Verdict, culprit: &Party, what: &str) -> String {
    // Numbers are addresses, lines and names that differ from build to build.
    let what = what.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty()).join("N");
    format!("{verdict}: {}: {what:.300}", party_name(route, culprit))
}

pub(crate) fn operations(program: &Program) -> Vec<String> {
    program.insts().map(|(_, inst)| inst.mnemonic("+")).sorted().dedup().collect()
}

/// A pass is the same pass in whichever pipeline; without one, the flags say what the tool was
/// doing.
fn party_name(route: &Route, party: &Party) -> String {
    let step = route.step(party.step);
    match &party.pass {
        Some(pass) => format!("{}/{pass}", step.tool),
        None => format!("{:.300}", step.without_version().to_string()),
    }
}
