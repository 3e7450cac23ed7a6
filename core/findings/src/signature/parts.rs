//! A signature: confirmed cases that have the same one are one finding. It leaves out what varies between
//! sightings of any bug, which is versions, inputs, predicates and the values of constants. It knows
//! nothing of particular bugs, so one bug may have several.

use std::{collections::BTreeSet, fmt};

use canonball_ir::{Flags, Inst, MathOp, Op, Program, ToIntOp};
use canonball_oracle::{Guarantee, Verdict};
use canonball_route::Binary;
use itertools::Itertools;

use super::{
    change::Change,
    qualifiers::{ExecutionMode, Qualifier},
};
use crate::{BlamedStep, ConfirmedCase, Diagnosis, Failure, Problem, Role, Snapshot, WrongBits};

/// Stored beside each signature, so that a later scheme can regroup old findings.
pub const SIGNATURE_VERSION: u32 = 2;

/// Its text is what is stored and sent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The culprit, with its target or its device.
    pub(super) stage: String,
    pass: Option<String>,
    /// Those of its input that the fault involves.
    operations: BTreeSet<String>,
    pub(super) qualifiers: BTreeSet<Qualifier>,
    effect: Effect,
}

/// What the culprit did to the operations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Effect {
    /// It wrote these in their place. Which guarantee that breaks depends on the input.
    Rewrite(BTreeSet<String>),
    /// That is a miscompile on some inputs, and on others a gap that any later step may expose.
    Mistranslation,
    /// It wrote a fast-math flag as others that allow more, which shows in any operation.
    WidenedFlags,
    /// Its output cannot be read, or was a loop, or is a proposal, which is judged by what it takes to expose each gap.
    Breach {
        guarantee: Guarantee,
        exposer: Option<String>,
    },
    DroppedMode(ExecutionMode),
    /// With its message.
    Failure(Verdict, String),
}

impl Signature {
    pub fn of(case: &ConfirmedCase) -> Self {
        let Diagnosis { culprit, problem, .. } = &case.diagnosis;
        let source = Snapshot::new(case.program.clone(), case.contracts.source);
        let given = culprit.given.as_ref().filter(|_| case.diagnosis.failure().is_none());
        let given = given.unwrap_or(&source);
        let (involved, effect) = match problem {
            Problem::WrongBits(wrong) => of_wrong_bits(case, wrong, &given.program),
            Problem::Failure(failure) => {
                of_failure(failure, case.own_instructions(&given.program).collect())
            }
        };
        let (mut operations, mut qualifiers) = (BTreeSet::new(), BTreeSet::new());
        if let Some(Involved { named, operand_flags }) = involved {
            let words = |flags: Flags| (flags & Flags::FAST_MATH).words();
            qualifiers = Qualifier::of(given);
            // A buffer is read as a vector, and a counter as constants.
            if case.program.has_loop() {
                qualifiers.retain(|own| ![Qualifier::Vectors, Qualifier::Constants].contains(own));
                qualifiers.insert(Qualifier::Loop);
            }
            qualifiers.extend(words(operand_flags).map(Qualifier::OperandFlag));
            for inst in named {
                let name = operation(inst);
                qualifiers.extend(
                    words(inst.flags)
                        .map(|flag| Qualifier::FastMath { flag, operation: name.clone() }),
                );
                operations.insert(name);
            }
        }
        let (stage, pass) = (stage_name(case, culprit), culprit.pass.clone());
        Self { stage, pass, operations, qualifiers, effect }
    }
}

impl ConfirmedCase {
    /// Of its program in some `form`. Most of an unrolled loop only stands for its control and its memory.
    pub fn own_instructions<'p>(
        &self,
        form: &'p Program,
    ) -> impl Iterator<Item = &'p Inst> + use<'p> {
        let has_loop = self.program.has_loop();
        form.insts()
            .map(|(_, inst)| inst)
            .filter(move |inst| !has_loop || inst.op.row().computes_on_floats)
    }
}

/// What a fault involves. One whose effect alone names its cause has none.
struct Involved<'p> {
    named: Vec<&'p Inst>,
    /// Those of the instructions that a rewrite left alone. It reasoned from the flags, whatever had them.
    operand_flags: Flags,
}

fn involving(named: Vec<&Inst>) -> Option<Involved<'_>> {
    Some(Involved { named, operand_flags: Flags::empty() })
}

fn instructions(program: &Program) -> Vec<&Inst> {
    program.insts().map(|(_, inst)| inst).collect()
}

fn fast_math_of(program: &Program) -> Flags {
    program.insts().map(|(_, inst)| inst.flags & Flags::FAST_MATH).collect()
}

fn of_wrong_bits<'p>(
    case: &'p ConfirmedCase,
    &WrongBits { guarantee, dropped_mode, .. }: &WrongBits,
    before: &'p Program,
) -> (Option<Involved<'p>>, Effect) {
    let Diagnosis { culprit, exposer, .. } = &case.diagnosis;
    let after = culprit.made_program();
    // How far off a value is depends on the input.
    let guarantee = if guarantee == Guarantee::Rounding { Guarantee::Value } else { guarantee };
    if dropped_mode {
        return (None, Effect::DroppedMode(ExecutionMode::dropped(before, after)));
    }
    let Some(after) = after.filter(|_| !case.program.has_loop()) else {
        return (
            involving(case.own_instructions(before).collect()),
            Effect::Breach { guarantee, exposer: None },
        );
    };
    // What a translation left alone is only the setting in which its fault showed.
    let lost = || {
        let is_lost = |old: &&Inst| {
            after.insts().all(|(_, new)| new.op != old.op || operation(new) != operation(old))
        };
        let (lost, kept): (Vec<_>, _) = instructions(before).into_iter().partition(is_lost);
        involving(if lost.is_empty() { kept } else { lost })
    };
    let (given, widened) = (fast_math_of(before), fast_math_of(after) & Flags::VALUE);
    match (case.stages[culprit.step].role, exposer) {
        // The program is reduced, so it has a flag only if the fault needs that.
        (Role::Translation, _) if !given.is_empty() && !given.contains(widened) => {
            (None, Effect::WidenedFlags)
        }
        (Role::Proposal, Some(exposer)) => {
            let name =
                [stage_name(case, exposer)].into_iter().chain(exposer.pass.clone()).join("/");
            (lost(), Effect::Breach { guarantee, exposer: Some(name) })
        }
        (Role::Translation, _) | (_, Some(_)) => (lost(), Effect::Mistranslation),
        (Role::Rewrite | Role::Proposal | Role::Emit, None) => {
            let Change { old, new, mut kept } = Change::between(before, after);
            let is_flagged =
                |inst: &mut &Inst| !old.is_empty() && inst.flags.intersects(Flags::FAST_MATH);
            let operand_flags = kept.extract_if(.., is_flagged).map(|inst| inst.flags).collect();
            // Which twin comes out depends on a predicate or a constant.
            let plainer = |inst: &Inst| {
                operation(&Inst { op: inst.op.plainer().unwrap_or(inst.op), ..inst.clone() })
            };
            let involved = Involved { named: [old, kept].concat(), operand_flags };
            (Some(involved), Effect::Rewrite(new.into_iter().map(plainer).collect()))
        }
    }
}

/// An assertion names its cause. A release build says little when it dies, and then the operations
/// must tell its crashes apart.
fn of_failure<'p>(failure: &Failure, source: Vec<&'p Inst>) -> (Option<Involved<'p>>, Effect) {
    let is_assertion =
        ["Assertion", "UNREACHABLE"].iter().any(|word| failure.message.contains(word));
    // Numbers are addresses, lines and names that differ from build to build.
    let letters = failure.message.chars().dedup_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    let message = letters.map(|c| if c.is_ascii_digit() { 'N' } else { c }).take(300).collect();
    (involving(source).filter(|_| !is_assertion), Effect::Failure(failure.kind.verdict(), message))
}

/// With the modifiers that make it another operation.
fn operation(inst: &Inst) -> String {
    let op = match inst.op {
        // The two results of `frexp` come of one call.
        Op::ToInt(ToIntOp::FrexpExponent) => Op::Math(MathOp::Frexp),
        // Compilers turn a short branch into a select before they do anything else with it.
        Op::Phi => Op::Select,
        // A maximum is handled by the code for its minimum.
        op @ Op::Math(MathOp::MaxNum | MathOp::Maximum | MathOp::MaximumNum | MathOp::FMax) => {
            op.plainer().unwrap_or(op)
        }
        op => op,
    };
    Inst { op, flags: inst.flags.modifiers(), ..inst.clone() }.mnemonic("+")
}

/// The target, the language, the device and the direction say what a tool was doing. Its level and its features only
/// say what it took to get there.
fn stage_name(case: &ConfirmedCase, blamed: &BlamedStep) -> String {
    let name = |at: usize| {
        let command = case.stages.get(at).and_then(|stage| stage.commands.first());
        if let Some(llc) = command.filter(|command| command.tool == Binary::Llc) {
            return format!(
                "llc({})",
                llc.triple().unwrap_or_default().split('-').next().unwrap_or_default()
            );
        }
        let step = case.route.step(at).without_version();
        step.keeping(|flag| flag.kind().identifies_stage()).to_string()
    };
    format!("{:.300}", blamed.steps().map(name).join(" or "))
}

/// As in `opt/instcombine: fmul fneg -> fmul [ninf on fneg]`.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.stage)?;
        self.pass.iter().try_for_each(|pass| write!(f, "/{pass}"))?;
        f.write_str(":")?;
        // A database's index holds only so much.
        let list = |items: String| format!("{items:.600}");
        if !self.operations.is_empty() {
            write!(f, " {}", list(self.operations.iter().join(" ")))?;
        }
        match &self.effect {
            Effect::Rewrite(new) if new.is_empty() => write!(f, " -> no new operation"),
            Effect::Rewrite(new) => write!(f, " -> {}", list(new.iter().join(" "))),
            Effect::Mistranslation => write!(f, " -> mistranslated"),
            Effect::WidenedFlags => f.write_str(" widens fast-math flags"),
            Effect::Breach { guarantee, exposer: None } => write!(f, " -> breaks {guarantee}"),
            Effect::Breach { guarantee, exposer: Some(exposer) } => {
                write!(f, " -> breaks {guarantee}, exposed by {exposer}")
            }
            Effect::DroppedMode(mode) => write!(f, " drops {mode}"),
            Effect::Failure(verdict, message) => write!(f, " -> {verdict} ({message})"),
        }?;
        match self.qualifiers.iter().join(", ") {
            all if all.is_empty() => Ok(()),
            all => write!(f, " [{}]", list(all)),
        }
    }
}
