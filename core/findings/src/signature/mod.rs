//! Findings with one signature are taken to have one root cause. A signature is readable, and
//! leaves out what varies between sightings: versions, widths, predicates and constants.
//!
//! The program is reduced, so each flag and mode that it still has is needed for the fault.

mod belief;
mod names;
mod rewrite;
mod translation;

use belief::Belief;
use canonball_ir::{Inst, Literal, Op, Program};
use canonball_oracle::{Contract, Guarantee, Verdict};
use itertools::Itertools;
use names::{Mode, is_on_floats, list, operation, party_name, twinned};
use rewrite::wrong_rewrite;
pub use translation::dropped_mode;
use translation::{lost, wrong_translation};

use crate::{Charge, Party, Role, Run, change::Change};

/// Stored beside each signature, so that a later scheme can regroup old findings.
pub const SIGNATURE_VERSION: u32 = 1;

/// What the culprit was given.
pub(crate) struct Given<'a> {
    pub(crate) program: &'a Program,
    pub(crate) contract: Contract,
    pub(crate) input: &'a [Literal],
}

/// `after` is the culprit's output. A device has no output to read.
pub(crate) fn of_wrong_bits(
    run: &Run,
    charge: Charge,
    culprit: &Party,
    exposer: Option<&Party>,
    given: &Given,
    after: Option<&Program>,
) -> String {
    let (verdict, guarantee, name) = (charge.verdict(), charge.guarantee, party_name(run, culprit));
    let before = given.program;
    if charge.dropped_mode {
        return format!("{name} drops {}", dropped_mode(before, after));
    }
    let role = run.stages.get(culprit.step).map(|stage| stage.role);
    // A proposal is judged duty by duty, and by what it takes to expose each.
    if let Some(exposer) = exposer.filter(|_| role == Some(Role::Proposal)) {
        let (lost, exposer) = (list(&lost(before, after), operation), party_name(run, exposer));
        return format!("{verdict}: {name} breaks {guarantee} in {lost}, exposed by {exposer}");
    }

    let mode = Mode::of(before, given.contract.dialect());
    let Some(after) = after else {
        return format!("{verdict}: {name} {}{}", wrong_code(charge, before), mode.phrase());
    };
    let change = Change::between(before, after);
    let belief = Belief::behind(&change, given, after, guarantee).filter(|_| exposer.is_none());
    if let Some(belief) = belief {
        // A tool's passes share what they know of values.
        return format!("{verdict}: {} {}", run.route.step(culprit.step).tool, belief.phrase(mode));
    }
    if exposer.is_some() || role == Some(Role::Translation) {
        // One wrong translation is a miscompile on some inputs, and on others a gap that anyone may expose.
        return format!("{name} {}", wrong_translation(&change, given, after));
    }
    format!("{verdict}: {name} {}", wrong_rewrite(&change, before, mode))
}

/// What a code generator or a driver did, of which only the result can be seen.
fn wrong_code(Charge { guarantee, is_drivers, .. }: Charge, program: &Program) -> String {
    let all = program.insts().map(|(_, inst)| inst).collect_vec();
    let operations = list(&all, |inst| match inst.op {
        // Whatever makes one of them compute makes the others.
        Op::Sign(_) if all.len() == 1 && guarantee == Guarantee::NanBits => {
            "a sign operation".into()
        }
        _ if is_drivers => twinned(inst),
        _ => operation(inst),
    });
    // The guarantee tells a driver's faults apart. But one that needs a constant is a rewrite, and
    // breaks different ones on different inputs.
    let deed = match guarantee {
        _ if !is_drivers => "compiles".into(),
        _ if program.params().is_empty() => "folds".into(),
        _ if program.constants().next().is_some() => "simplifies".into(),
        Guarantee::Rounding => format!("breaks {} in", Guarantee::Value),
        _ => format!("breaks {guarantee} in"),
    };
    format!("{deed} {operations}")
}

/// An assertion names its cause. A release build says little when it dies, and then the operations
/// must tell its crashes apart.
pub(crate) fn of_failure(
    run: &Run,
    verdict: Verdict,
    culprit: &Party,
    message: Option<&str>,
) -> String {
    let is_telling =
        message.is_some_and(|text| text.contains("Assertion") || text.contains("UNREACHABLE"));
    let mut insts: Vec<&Inst> = run.source.insts().map(|(_, inst)| inst).collect();
    // Whatever uses a malformed value cannot be selected, and the message goes on about that user.
    let message = message.and_then(|text| text.split_inclusive("Cannot select").next());
    if message.is_some_and(|text| text.ends_with("Cannot select"))
        && let Some(&first) = insts.iter().find(|inst| is_on_floats(inst))
    {
        insts = vec![first];
    }
    let operations = list(&insts, operation);
    let subject = if is_telling { String::new() } else { format!(" on {operations}") };
    // Numbers are addresses, lines and names that differ from build to build.
    let without_numbers = |text: &str| {
        text.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty()).join("N")
    };
    let message =
        message.map(|text| format!(": {:.300}", without_numbers(text))).unwrap_or_default();
    format!("{verdict}: {}{subject}{message}", party_name(run, culprit))
}
