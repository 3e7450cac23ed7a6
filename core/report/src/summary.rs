//! What went wrong, in one sentence. Code is between backticks.

use canonball_findings::{
    BlamedStep, Diagnosis, Ending, ExecutionMode, Failure, FailureKind, Problem, WrongBits,
};
use canonball_ir::{Dialect, Lane, Program};
use canonball_oracle::Outcome;
use canonball_route::{Route, is_plain_name};
use itertools::Itertools;

use crate::notation::{expression, operations};

/// For a `diagnosis` of the `source` on that route.
pub fn summary(route: &Route, source: &Program, diagnosis: &Diagnosis) -> String {
    let Diagnosis { culprit, exposer, problem, .. } = diagnosis;
    let WrongBits { observed, guarantee, dropped_mode, .. } = match problem {
        Problem::Failure(failure) => {
            return failed(&name(route, culprit), &given_to(culprit, source), failure);
        }
        Problem::WrongBits(wrong) => wrong,
    };
    let is_unwritten =
        matches!(observed, Outcome::Value(value) if value.lanes.contains(&Lane::Undef));
    let clause = |blamed: &BlamedStep, drops_a_mode: bool| {
        let given = blamed.given.as_ref().map_or(source, |given| &given.program);
        let (name, old, made) =
            (name(route, blamed), given_to(blamed, source), blamed.made_program());
        match blamed.made.as_ref().map(|made| written(&made.program, made.contract.dialect())) {
            _ if drops_a_mode => format!("{name} drops {}", ExecutionMode::dropped(given, made)),
            Some(None) => format!("{name} rewrites {old}"),
            Some(_) if made.is_some_and(|made| made.expression() == given.expression()) => {
                format!("{name} keeps {old} under weaker rules")
            }
            Some(Some(new)) => format!("{name} turns {old} into {new}"),
            None if is_unwritten => format!("{name} never writes the result of {old}"),
            None => format!("{name} compiles {old} to code that gives `{observed}`"),
        }
    };
    let then = exposer.iter().map(|exposer| clause(exposer, false));
    let clauses = [clause(culprit, *dropped_mode)].into_iter().chain(then).join(", then ");
    format!("{clauses}, which {}", guarantee.consequence())
}

/// `None` if it is too long to write out.
fn written(program: &Program, dialect: Dialect) -> Option<String> {
    Some(format!("`{}`", expression(program, dialect))).filter(|code| !code.ends_with("…`"))
}

fn given_to(blamed: &BlamedStep, source: &Program) -> String {
    let (program, dialect) = (blamed.given.as_ref())
        .map_or((source, Dialect::Llvm), |given| (&given.program, given.contract.dialect()));
    written(program, dialect).unwrap_or_else(|| {
        let on_floats =
            program.insts().map(|(_, inst)| inst).filter(|inst| inst.op.row().computes_on_floats);
        match operations(on_floats, dialect) {
            none if none.is_empty() => "the function".to_owned(),
            names => format!("a function of `{names}`"),
        }
    })
}

fn failed(name: &str, function: &str, failure: &Failure) -> String {
    let message = failure.message.replace('`', "'");
    match failure.ending {
        _ if failure.kind == FailureKind::Timeout => {
            format!("{name} does not finish on {function}")
        }
        Ending::Death => format!("{name} dies on {function} with `{message}`"),
        Ending::Diagnostic => {
            format!("{name} no longer accepts {function}, and says `{message}`")
        }
        Ending::Output(_) | Ending::Memory(_) => {
            format!("{name} is stopped on {function}, since `{message}`")
        }
    }
}

/// As the subject of a sentence.
fn name(route: &Route, blamed: &BlamedStep) -> String {
    let step = route.step(blamed.step);
    match (&blamed.pass, &step.flags[..]) {
        (Some(pass), _) => pass.clone(),
        _ if route.is_driver(blamed.step) && blamed.through.is_none() => "the driver".into(),
        // One plain word, such as a lowering's name, is short enough to keep.
        (None, [flag])
            if blamed.through.is_none() && is_plain_name(flag.text().trim_start_matches('-')) =>
        {
            step.without_version().to_string()
        }
        (None, _) => blamed.steps().map(|step| &route.step(step).tool).join(" or "),
    }
}
