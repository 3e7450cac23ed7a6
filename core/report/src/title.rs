//! A finding's title: where it goes wrong, on what, how, and under which condition.

use canonball_findings::{
    BlamedStep, ConfirmedCase, Ending, Failure, FailureKind, Precondition, Problem, WrongBits,
};
use canonball_ir::{Dialect, Float, Lane, Literal, Op, Program, Scalar, ToIntOp};
use canonball_oracle::{Choices, Inputs, Outcome, Permitted, execute};
use canonball_route::{Api, Binary, Executor, Tool};
use itertools::Itertools;

use crate::{culprit::blamed_pass, notation};

/// Code is between backticks.
pub(crate) fn title(case: &ConfirmedCase) -> String {
    let diagnosis = &case.diagnosis;
    let (program, dialect) = match (&diagnosis.problem, &diagnosis.culprit.given) {
        (Problem::WrongBits(_), Some(given)) => (&*given.program, given.contract.dialect()),
        _ => (&case.program, case.contracts.source.dialect()),
    };
    let (formula, input) = match case.program.has_loop() {
        true => {
            let operations = notation::operations(case.own_instructions(program), dialect);
            (
                if operations.is_empty() {
                    "a loop".into()
                } else {
                    format!("a loop of `{operations}`")
                },
                &[][..],
            )
        }
        false => (format!("`{}`", notation::formula(program, dialect)), &diagnosis.input[..]),
    };
    let what = match &diagnosis.problem {
        Problem::WrongBits(wrong) => {
            format!("{formula} {}{}", difference(case, wrong), for_input(input, dialect))
        }
        Problem::Failure(failure) => {
            format!("{} on {formula}{}", failing(failure), of_type(program))
        }
    };
    let exposer = diagnosis.exposer.iter().map(|exposer| component(case, exposer));
    let components = [component(case, &diagnosis.culprit)].into_iter().chain(exposer);
    format!("{}: {what}{}", components.dedup().join(", then "), conditions(case))
}

/// What its maintainers call the blamed part.
pub(crate) fn component(case: &ConfirmedCase, blamed: &BlamedStep) -> String {
    let step = case.route.step(blamed.step);
    let command = case.stages.get(blamed.step).and_then(|stage| stage.commands.first());
    let target = command.and_then(|command| command.triple()).map(target);
    match (&step.tool, blamed_pass(case, blamed)) {
        _ if blamed.through.is_some() => {
            blamed.steps().map(|step| &case.route.step(step).tool).join(" or ")
        }
        _ if command.is_some_and(|command| command.tool == Binary::Llc) => {
            target.unwrap_or("llc").into()
        }
        (Tool::Opt, pass) => {
            let name = match pass.as_deref() {
                Some("instcombine") => "InstCombine",
                Some("instsimplify") => "InstSimplify",
                other => other.unwrap_or("opt"),
            };
            [name].into_iter().chain(target).join(" for ")
        }
        (Tool::Radv, _) => format!("Mesa RADV on {}", plain(&step.arguments().concat())),
        (Tool::Executor(Executor::Driver(api)), _) => {
            driver(*api, step.device().unwrap_or_default(), case.follow_up.device.as_deref())
        }
        (Tool::Lower, _) => format!("The lowering {}", plain(&step.arguments().join(" "))),
        (tool, _) => tool.to_string(),
    }
}

fn target(triple: &str) -> &'static str {
    let names = [
        ("aarch64", "AArch64"),
        ("arm64", "AArch64"),
        ("arm", "ARM"),
        ("thumb", "ARM"),
        ("x86", "X86"),
        ("amd64", "X86"),
        ("riscv", "RISC-V"),
        ("nvptx", "NVPTX"),
        ("amdgcn", "AMDGPU"),
        ("spir", "SPIR-V back end"),
    ];
    names.into_iter().find(|(start, _)| triple.starts_with(start)).map_or("llc", |(_, name)| name)
}

/// `description` is the device's own, which evidence from the first release lacks.
pub(crate) fn driver(api: Api, device: &str, description: Option<&str>) -> String {
    let (says, device) = (|word| description.is_some_and(|own| own.contains(word)), plain(device));
    match api {
        Api::Vulkan if device == "llvmpipe" => "Mesa lavapipe".into(),
        Api::Vulkan if says("RADV") => format!("Mesa RADV on {device}"),
        Api::Vulkan if says("Mesa") => format!("Mesa on {device}"),
        Api::Vulkan => format!("Vulkan on {device}"),
        Api::OpenCl if device.starts_with("cpu-") || device.starts_with("pthread-") => {
            "PoCL".into()
        }
        Api::OpenCl => format!("OpenCL on {device}"),
        Api::Cuda => format!("CUDA on {device}"),
    }
}

/// A name from outside, without what Markdown or a tracker would act on.
fn plain(name: &str) -> String {
    name.chars().filter(|&c| c.is_ascii_alphanumeric() || " -".contains(c)).take(60).collect()
}

const fn failing(failure: &Failure) -> &'static str {
    match failure.ending {
        _ if matches!(failure.kind, FailureKind::Timeout) => "hang",
        Ending::Death => "crash",
        Ending::Diagnostic => "new error",
        Ending::Output(_) => "endless output",
        Ending::Memory(_) => "memory blowup",
    }
}

/// Of the first lane that is wrong.
fn difference(case: &ConfirmedCase, WrongBits { observed, reference, .. }: &WrongBits) -> String {
    let Outcome::Value(observed) = observed else { return "gets undefined behaviour".into() };
    let (program, input) = (&reference.program, &case.diagnosis.input);
    let permitted = Permitted::of(program, reference.contract, input);
    let lane = permitted.forbidden_lanes(observed).next().unwrap_or(0);
    let scalar = observed.ty.scalar;
    let expected =
        permitted.ranges(lane).first().map_or(Lane::Poison, |best| Lane::Bits(best.first));
    let is_unsigned =
        program.insts().last().is_some_and(|(_, last)| last.op == Op::ToInt(ToIntOp::FpToUi));
    let word = |one: Lane| match one {
        Lane::Bits(bits) if is_unsigned => bits.to_string(),
        _ => notation::lane(scalar, one),
    };
    let lanes = [observed.lanes[lane], expected];
    let [given, expected] = match lanes.map(word) {
        [given, expected] if given == expected => {
            lanes.map(|one| Literal::filled(observed.ty.with_lanes(1), one).to_string())
        }
        [_, expected] if lanes[0] == Lane::Poison && !reference.contract.has_poison() => {
            ["an undefined value".into(), expected]
        }
        words => words,
    };
    let verb = if takes_a_freedom(case, observed) { "can give" } else { "gives" };
    let lane = if observed.ty.is_vector() { format!(" in lane {lane}") } else { String::new() };
    format!("{verb} {given} instead of {expected}{lane}")
}

/// Whether the culprit's output merely allows the bits, and nothing that ran it gave them.
fn takes_a_freedom(case: &ConfirmedCase, observed: &Literal) -> bool {
    let (culprit, inputs) = (&case.diagnosis.culprit, Inputs::single(&case.diagnosis.input));
    let is_last = case.route.is_modelled() && case.diagnosis.exposer.is_none();
    culprit.made.as_ref().filter(|_| is_last).is_some_and(|made| {
        let run = execute(&made.program, made.contract, Choices::REFERENCE, &inputs);
        run.result().literal(0) != *observed
    })
}

fn for_input(input: &[Literal], dialect: Dialect) -> String {
    let argument = |(index, value): (usize, &Literal)| {
        let ty = match value.ty.scalar {
            Scalar::Float(Float::Single) | Scalar::BOOL => String::new(),
            Scalar::Int(width) if dialect != Dialect::Llvm => format!("{width}-bit "),
            other => format!("{other} "),
        };
        format!("{ty}{} = {}", Program::param_name(index), notation::value(value))
    };
    match input.iter().enumerate().map(argument).join(", ") {
        all if all.is_empty() => all,
        all => format!(" for {all}"),
    }
}

/// A tool often fails on one type alone, which the formula does not show.
fn of_type(program: &Program) -> String {
    format!(" with `{}`", program.param_types().next().unwrap_or(program.result_type()))
}

/// The modes and the flags. The input shows the other preconditions.
fn conditions(case: &ConfirmedCase) -> String {
    let short = |precondition| match precondition {
        Precondition::Flushing => Some("flushing".to_owned()),
        Precondition::RareMode(name) | Precondition::FastMath(name) => Some(name),
        Precondition::MixedFlags
        | Precondition::PoisonArgument
        | Precondition::SignallingNan
        | Precondition::Subnormal
        | Precondition::Undef => None,
    };
    match case.impact().preconditions.into_iter().filter_map(short).join(", ") {
        all if all.is_empty() => all,
        all => format!(" (with {all})"),
    }
}
