//! The words that signatures are made of.

use canonball_ir::{
    DenormalMode, Denormals, Dialect, Environment, Flags, Float, Inst, MathOp, Op, Program, ToIntOp,
};
use itertools::Itertools;

use crate::{Party, Run, flag_value};

/// The denormal mode that a fault needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Plain,
    Flushing,
    /// The fault does not show where a flushed zero keeps its sign.
    PositiveZero,
}

impl Mode {
    pub(super) fn of(program: &Program, dialect: Dialect) -> Self {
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

    pub(super) const fn phrase(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Flushing | Self::PositiveZero => " when flushing",
        }
    }
}

pub(super) const fn is_on_floats(inst: &Inst) -> bool {
    matches!(inst.op, Op::Math(_) | Op::Sign(_) | Op::ToInt(_) | Op::FCmp(_) | Op::IsFpClass(_))
}

/// Optimizers have one piece of code for all kinds of min and max.
pub(super) fn twinned(inst: &Inst) -> String {
    let name = operation(inst);
    if !name.contains('+')
        && ["min", "max", "fmin", "fmax"].iter().any(|kind| name.starts_with(kind))
    {
        "min-or-max".into()
    } else {
        name
    }
}

/// With the modifiers that make it another operation.
pub(super) fn operation(inst: &Inst) -> String {
    let flags = inst.flags - Flags::FAST_MATH - Flags::INTEGER - Flags::PRECISE - Flags::EXPLICIT;
    let op = match inst.op {
        // The two results of `frexp` come of one call.
        Op::ToInt(ToIntOp::FrexpExponent) => Op::Math(MathOp::Frexp),
        // Compilers turn a short branch into a select before they do anything else with it.
        Op::Phi => Op::Select,
        // A clamp's rule for NaNs is that of its min and max.
        Op::Math(MathOp::NClamp) => Op::Math(MathOp::FClamp),
        op => op,
    };
    Inst { op, flags, ..inst.clone() }.mnemonic("+")
}

pub(super) fn list(insts: &[&Inst], name: impl Fn(&Inst) -> String) -> String {
    let names = insts.iter().map(|inst| name(inst)).sorted().dedup().join(" ");
    if names.is_empty() { "no operation".into() } else { names }
}

/// A pass is the same pass in whichever pipeline. Without one, the target, the device and the
/// direction say what the tool was doing; its level and features only say what it took to get there.
pub(super) fn party_name(run: &Run, party: &Party) -> String {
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
