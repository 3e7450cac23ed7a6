//! Findings with one signature are taken to have one root cause. A signature is readable, and
//! leaves out what varies between sightings: versions, widths, predicates and constants.

use canonball_ir::{Controls, Denormals, Dialect, Environment, Float, Program};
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
    (before, dialect): (&Program, Dialect),
    after: Option<&Program>,
) -> String {
    let culprit = party_name(route, culprit);
    let (verdict, guarantee) = (charge.verdict(), charge.guarantee);
    if charge.dropped_mode {
        return format!("{verdict}: {culprit} drops {}", dropped_mode(before, after));
    }
    let (old, new) = (operations(before), after.map(operations).unwrap_or_default());
    if let Some(exposer) = exposer.map(|party| party_name(route, party)) {
        // What the translation left alone is only the setting in which the gap showed.
        let lost = old.iter().filter(|operation| !new.contains(operation)).join(" ");
        let lost = if lost.is_empty() { old.join(" ") } else { lost };
        return format!("{verdict}: {culprit} breaks {guarantee} in {lost}, exposed by {exposer}");
    }
    let is_plain =
        |modes| [Denormals::IEEE, Environment::plain(dialect).of(Float::Single)].contains(&modes);
    let mode = if before.formats().all(|float| is_plain(before.environment().of(float))) {
        ""
    } else {
        " when flushing"
    };
    let list =
        |all: &[String]| if all.is_empty() { "no operation".to_owned() } else { all.join(" ") };
    // The guarantee is mostly left out: one wrong rewrite breaks different ones on different inputs.
    match after {
        Some(_) => format!("{verdict}: {culprit} rewrites {} to {}{mode}", list(&old), list(&new)),
        None if charge.is_drivers => {
            format!("{verdict}: {culprit} breaks {guarantee} in {}{mode}", list(&old))
        }
        None => format!("{verdict}: {culprit} compiles {}{mode}", list(&old)),
    }
}

/// The first mode that `before` has and `after` lacks. Reduction leaves only those that matter.
pub fn dropped_mode(before: &Program, after: Option<&Program>) -> &'static str {
    let lacks = |has: fn(Controls) -> bool| {
        let declares = |program: &Program| {
            before.formats().any(|float| has(program.environment().controls(float)))
        };
        declares(before) && !after.is_some_and(declares)
    };
    if lacks(|controls| controls.default_flags.is_some()) {
        "FPFastMathDefault"
    } else if lacks(|controls| controls.preserves_specials) {
        "SignedZeroInfNanPreserve"
    } else if lacks(|controls| controls.rounding.is_some()) {
        "the rounding mode"
    } else {
        "the denormal mode"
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
        None => {
            let steps = party.step..=party.through.unwrap_or(party.step);
            format!("{:.300}", steps.map(|step| route.step(step).without_version()).join(" or "))
        }
    }
}
