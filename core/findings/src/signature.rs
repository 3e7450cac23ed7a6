//! Findings with one signature are taken to have one root cause. A signature is readable, and
//! leaves out what varies between sightings: versions, widths, predicates and constants.
//!
//! The program is reduced, so each flag and mode that it still has is needed for the fault.

use canonball_ir::{
    Controls, DenormalMode, Denormals, Dialect, Environment, Flags, Float, Inst, MathOp, Op,
    Program, ToIntOp,
};
use canonball_oracle::{Guarantee, Verdict};
use itertools::Itertools;

use crate::{
    Charge, Party, Role, Run,
    belief::{Belief, Given},
    change::Change,
    flag_value,
};

/// Stored beside each signature, so that a later scheme can regroup old findings.
pub const SIGNATURE_VERSION: u32 = 1;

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
        return format!("{verdict}: {name} drops {}", dropped_mode(before, after));
    }
    let all = before.insts().map(|(_, inst)| inst).collect_vec();
    let role = run.stages.get(culprit.step).map(|stage| stage.role);
    // A proposal is judged duty by duty, and by what it takes to expose each.
    if let Some(exposer) = exposer.filter(|_| role == Some(Role::Proposal)) {
        let (lost, exposer) = (list(&lost(before, after), operation), party_name(run, exposer));
        return format!("{verdict}: {name} breaks {guarantee} in {lost}, exposed by {exposer}");
    }

    let mode = Mode::of(before, given.contract.dialect());
    let Some(after) = after else {
        let operations = list(&all, |inst| match inst.op {
            // Whatever makes one of them compute makes the others.
            Op::Sign(_) if all.len() == 1 && guarantee == Guarantee::NanBits => {
                "a sign operation".into()
            }
            _ => operation(inst),
        });
        // What a driver made of the program is unseen, so only the guarantee tells its faults apart.
        let deed =
            if charge.is_drivers { format!("breaks {guarantee} in") } else { "compiles".into() };
        return format!("{verdict}: {name} {deed} {operations}{}", mode.phrase());
    };
    let change = Change::between(before, after);
    let belief = Belief::behind(&change, given, after, guarantee).filter(|_| exposer.is_none());
    if let Some(belief) = belief {
        let belief = match belief {
            Belief::ZeroSign => "trusts the sign of a zero under nsz".into(),
            Belief::NanSign => "trusts the sign of a computed NaN".into(),
            Belief::Comparison => {
                "trusts a comparison with a subnormal constant when flushing".into()
            }
            Belief::Class(inst) => {
                format!("misjudges what {} can give{}", twinned(inst), mode.phrase())
            }
        };
        // A tool's passes share what they know of values.
        return format!("{verdict}: {} {belief}", run.route.step(culprit.step).tool);
    }
    if exposer.is_some() || role == Some(Role::Translation) {
        // One wrong translation is a miscompile on some inputs, and on others a gap that anyone may expose.
        return format!("{name} {}", wrong_translation(&change, before, after));
    }
    format!("{verdict}: {name} {}", wrong_rewrite(&change, before, mode))
}

/// What a translation left alone is only the setting in which its fault showed.
fn lost<'p>(before: &'p Program, after: Option<&Program>) -> Vec<&'p Inst> {
    let all = before.insts().map(|(_, inst)| inst).collect_vec();
    let is_lost = |inst: &&Inst| {
        after.is_none_or(|after| after.insts().all(|(_, new)| operation(new) != operation(inst)))
    };
    let lost = all.iter().copied().filter(is_lost).collect_vec();
    if lost.is_empty() { all } else { lost }
}

fn wrong_translation(change: &Change, before: &Program, after: &Program) -> String {
    if let Some((inst, _)) = change.reflagged.iter().find(|(_, gained)| gained.contains(Flags::FTZ))
    {
        let flushes = |&arg| {
            before
                .type_of(arg)
                .format()
                .is_some_and(|float| before.environment().of(float).flushes())
        };
        return match inst.op {
            Op::Sign(_) => "flushes in a sign operation",
            _ if inst.args.iter().any(flushes) => "flushes more than the mode allows",
            _ => "flushes a format by another's mode",
        }
        .into();
    }
    // Had an inner operation been at fault, reduction would have cut the program there.
    let lost = lost(before, Some(after));
    let is_on_floats = |inst: &&&Inst| {
        matches!(inst.op, Op::Math(_) | Op::Sign(_) | Op::ToInt(_) | Op::FCmp(_) | Op::IsFpClass(_))
    };
    let subject = lost.iter().rfind(is_on_floats).or(lost.last());
    let deed =
        if before.params().is_empty() && change.new.is_empty() { "folds" } else { "mistranslates" };
    format!("{deed} {}", list(subject.copied().as_slice(), operation))
}

/// The denormal mode that a fault needs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Plain,
    Flushing,
    /// The fault does not show where a flushed zero keeps its sign.
    PositiveZero,
}

impl Mode {
    fn of(program: &Program, dialect: Dialect) -> Self {
        let modes = program.formats().map(|float| program.environment().of(float)).collect_vec();
        let plain = [Denormals::IEEE, Environment::plain(dialect).of(Float::Single)];
        if modes.iter().any(|mode| [mode.input, mode.output].contains(&DenormalMode::PositiveZero))
        {
            Self::PositiveZero
        } else if modes.iter().all(|mode| plain.contains(mode)) {
            Self::Plain
        } else {
            Self::Flushing
        }
    }

    const fn phrase(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Flushing | Self::PositiveZero => " when flushing",
        }
    }
}

/// The guarantee is left out: one wrong rewrite breaks different ones on different inputs.
fn wrong_rewrite(change: &Change, before: &Program, mode: Mode) -> String {
    let Change { old, new, kept, reflagged } = change;
    if before.params().is_empty() && new.is_empty() && !old.is_empty() {
        return format!("folds {}{}", list(old, operation), mode.phrase());
    }
    if mode == Mode::PositiveZero {
        return "moves a sign across a flush to positive zero".into();
    }
    // What a fold moves something across, it moves it across whichever of the four that is.
    let is_arithmetic = |inst: &&Inst| {
        use MathOp::*;
        matches!(inst.op, Op::Math(FAdd | FSub | FMul | FDiv)) && !inst.flags.contains(Flags::NVVM)
    };
    let crosses = !old.iter().all(is_arithmetic)
        && old.iter().any(is_arithmetic)
        && new.iter().any(is_arithmetic);
    let family = |inst: &Inst| {
        if crosses && is_arithmetic(&inst) { "arithmetic".into() } else { twinned(inst) }
    };
    // Which twin comes out depends on a predicate or a constant.
    let plainer =
        |inst: &Inst| family(&Inst { op: inst.op.plainer().unwrap_or(inst.op), ..inst.clone() });
    // Two folds of one pattern differ in whose flags they take as leave.
    let flagged = old
        .iter()
        .chain(kept)
        .copied()
        .filter(|inst| inst.flags.intersects(Flags::FAST_MATH))
        .collect_vec();
    let condition = match mode {
        Mode::Plain if !flagged.is_empty() => {
            format!(" with fast-math flags on {}", list(&flagged, family))
        }
        _ => mode.phrase().into(),
    };
    match (&old[..], &new[..]) {
        ([], _) => {
            let gainers = reflagged.iter().map(|&(inst, _)| inst).collect_vec();
            let subjects = list(if gainers.is_empty() { kept } else { &gainers }, twinned);
            format!("changes the flags of {subjects}{}", mode.phrase())
        }
        // A fold of one instruction gives now one thing and now another, as its constants have it.
        ([only], _) if kept.is_empty() || !new.is_empty() => {
            format!("rewrites {}{}", operation(only), mode.phrase())
        }
        _ => format!("rewrites {} to {}{condition}", list(old, family), list(new, plainer)),
    }
}

/// Optimizers have one piece of code for all kinds of min and max.
fn twinned(inst: &Inst) -> String {
    let name = operation(inst);
    if !name.contains('+') && (name.starts_with("min") || name.starts_with("max")) {
        "min-or-max".into()
    } else {
        name
    }
}

/// With the modifiers that make it another operation.
fn operation(inst: &Inst) -> String {
    let flags = inst.flags - Flags::FAST_MATH - Flags::INTEGER - Flags::PRECISE - Flags::EXPLICIT;
    let op = match inst.op {
        // The two results of `frexp` come of one call.
        Op::ToInt(ToIntOp::FrexpExponent) => Op::Math(MathOp::Frexp),
        op => op,
    };
    Inst { op, flags, ..inst.clone() }.mnemonic("+")
}

fn list(insts: &[&Inst], name: impl Fn(&Inst) -> String) -> String {
    let names = insts.iter().map(|inst| name(inst)).sorted().dedup().join(" ");
    if names.is_empty() { "no operation".into() } else { names }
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
    let operations = list(&run.source.insts().map(|(_, inst)| inst).collect_vec(), operation);
    let subject = if is_telling { String::new() } else { format!(" on {operations}") };
    // Numbers are addresses, lines and names that differ from build to build.
    let without_numbers = |text: &str| {
        text.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty()).join("N")
    };
    let message =
        message.map(|text| format!(": {:.300}", without_numbers(text))).unwrap_or_default();
    format!("{verdict}: {}{subject}{message}", party_name(run, culprit))
}

/// A pass is the same pass in whichever pipeline. Without one, the target, the device and the
/// direction say what the tool was doing; its level and features only say what it took to get there.
fn party_name(run: &Run, party: &Party) -> String {
    if let Some(pass) = &party.pass {
        return format!("{}/{pass}", run.route.step(party.step).tool);
    }
    let name = |at: usize| {
        let command = run.stages.get(at).and_then(|stage| stage.commands.first());
        if let Some(llc) = command.filter(|command| command.tool == "llc") {
            let triple = flag_value(&llc.flags, "mtriple").unwrap_or_default();
            return format!("llc({})", triple.split('-').next().unwrap_or_default());
        }
        let mut step = run.route.step(at).without_version().split_environment().0;
        step.flags.retain(|flag| flag == "-r" || !flag.starts_with('-') && flag != "mix");
        step.to_string()
    };
    format!("{:.300}", party.steps().map(name).join(" or "))
}
