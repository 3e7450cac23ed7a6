//! Says how far fast math has moved a result, which for application code is the answer.

use canonball_formats::fast_math_names;
use canonball_ir::{Def, Dialect, Flags, Lane, Literal, Program, Scalar};
use canonball_oracle::{Contract, Outcome, Permitted};
use itertools::Itertools;

use crate::notation;

/// Beyond so many, a count of steps says less than the two numbers do.
const MOST_ULPS: u64 = 1000;

/// For an `observed` result that is legal only because the program allows rewrites.
pub(crate) fn drift(
    program: &Program,
    contract: Contract,
    input: &[Literal],
    [reference, observed]: [&Literal; 2],
) -> Option<String> {
    let scalar = reference.ty.scalar;
    let (&before, &after) =
        reference.lanes.iter().zip(&observed.lanes).max_by_key(|(a, b)| steps(scalar, **a, **b))?;
    let is_plain_shader = contract.dialect() == Dialect::Shader
        && !program.environment().has_default_flags()
        && !program.carries(Flags::EXPLICIT);
    let permission = match fast_math_names(contract.rewriting_flags(program), contract.dialect()) {
        _ if is_plain_shader => "without NoContraction".to_owned(),
        names if names.is_empty() => return None,
        names => format!("under {}", names.iter().join(", ")),
    };
    let [old, new] = [before, after].map(|lane| notation::lane(scalar, lane));
    let mut text = format!("Legal {permission}, but {old} became {new}");
    if let distance @ 1..=MOST_ULPS = steps(scalar, before, after)
        && scalar.format().is_some()
    {
        text += &format!(", which is {distance} ULP away");
    }
    let is_forbidden = |precise: Program| {
        Permitted::of(&precise, contract, input)
            .judge(&Outcome::Value(observed.clone()))
            .is_forbidden()
    };
    text += match is_plain_shader && is_forbidden(precise(program)) {
        true => ". GLSL's precise, which gives NoContraction, would forbid it.",
        false => ".",
    };
    Some(text)
}

/// The number of patterns between two values of one sign, and more than that for any others.
fn steps(scalar: Scalar, a: Lane, b: Lane) -> u64 {
    match (a.bits().zip(b.bits()), scalar.format()) {
        (Some((a, b)), Some(float)) if float.is_nan(a) && float.is_nan(b) => 0,
        (Some((a, b)), Some(float)) if float.magnitude(a | b) == 0 => 0,
        (Some((a, b)), _) => a.abs_diff(b),
        (None, _) => 0,
    }
}

fn precise(program: &Program) -> Program {
    let copy = program.rewrite(|builder, _, mut value| {
        if let Def::Inst(inst) = &mut value.def {
            inst.flags |= Flags::PRECISE.when(inst.op.row().computes_on_floats);
        }
        builder.push(value)
    });
    copy.expect("any operation on floats can have NoContraction")
}
