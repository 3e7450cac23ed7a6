//! Everything that is one step simpler than a case, or might be.

use canonball_ir::{
    Builder, Classes, Controls, Def, DenormalMode, Denormals, Dialect, Environment, Flags, Float,
    Inst, Literal, Op, Program, Promise, Value, ValueId,
};
use canonball_oracle::{Choices, Contract, Execution, Inputs, execute};

use super::{Case, cost::plainer, reshape};
use crate::values::specials;

/// How many of the plainest values a constant is tried as.
const PLAIN_CONSTANTS: usize = 6;

pub(super) fn of(case: &Case, contract: Contract) -> Vec<Case> {
    let program = &case.program;
    let trace = execute(program, contract, Choices::LENIENT, &Inputs::single(&case.input));
    let mut candidates = Vec::new();
    for (id, value) in program.values() {
        let replaced = replacements(program, &trace, id, value).into_iter();
        candidates.extend(replaced.filter_map(|replacement| replace(case, id, replacement)));
    }
    for (id, _) in program.insts() {
        candidates.extend(reshape::flattened(case, &trace, Some(id)));
    }
    candidates.extend(reshape::flattened(case, &trace, None));
    candidates.extend(reshape::fewer_lanes(case));
    candidates.extend(reshape::other_widths(case));
    candidates.extend(environments(program, contract.dialect()).into_iter().map(|environment| {
        Case { program: program.with_environment(environment), input: case.input.clone() }
    }));
    candidates
}

enum Replacement {
    /// An earlier value.
    Value(ValueId),
    /// A new argument, with its input.
    Argument(Literal),
    Constant(Literal),
    /// The same argument, with these classes ruled out.
    Never(Classes),
    /// Another operation on the same operands.
    Operation(Op, Flags),
}

fn replacements(
    program: &Program,
    trace: &Execution,
    id: ValueId,
    value: &Value,
) -> Vec<Replacement> {
    let traced = Literal::from_bits(value.ty, trace.value(id).row_bits(0));
    let earlier = program.values().take(id.index()).filter(|(_, other)| other.ty == value.ty);
    let mut all: Vec<_> = earlier.map(|(other, _)| Replacement::Value(other)).collect();
    match &value.def {
        Def::Param(promise) => all.extend(fewer(promise.never).map(Replacement::Never)),
        Def::Const(_) => {
            let plain = specials(value.ty.scalar).into_iter().take(PLAIN_CONSTANTS);
            all.extend(plain.map(|bits| Replacement::Constant(Literal::splat(value.ty, bits))));
            all.push(Replacement::Argument(traced));
        }
        Def::Inst(inst) => {
            let Inst { op, flags, .. } = *inst;
            all.extend(flags.iter().map(|flag| Replacement::Operation(op, flags - flag)));
            all.extend(plainer(op).map(|op| Replacement::Operation(op, flags)));
            if let Op::IsFpClass(classes) = op {
                all.extend(fewer(classes).map(|c| Replacement::Operation(Op::IsFpClass(c), flags)));
            }
            all.extend([Replacement::Argument(traced.clone()), Replacement::Constant(traced)]);
        }
    }
    all
}

/// None, each alone, and all but each.
fn fewer(classes: Classes) -> impl Iterator<Item = Classes> {
    let subsets = classes.iter().flat_map(move |class| [Classes::empty(), class, classes - class]);
    subsets.filter(move |&subset| subset != classes)
}

fn replace(case: &Case, site: ValueId, replacement: Replacement) -> Option<Case> {
    let (mut input, mut renamed) = (Vec::new(), Vec::new());
    let mut copy = |builder: &mut Builder, id: ValueId, mut value: Value, renamed: &[ValueId]| {
        match &replacement {
            _ if id != site => {}
            Replacement::Value(earlier) => return renamed[earlier.index()],
            Replacement::Constant(literal) => return builder.constant(literal.clone()),
            Replacement::Argument(literal) => {
                input.push(literal.clone());
                return builder.param(value.ty);
            }
            Replacement::Never(never) => value.def = Def::Param(Promise::never(*never)),
            Replacement::Operation(op, flags) => {
                if let Def::Inst(inst) = &mut value.def {
                    (inst.op, inst.flags) = (*op, *flags);
                }
            }
        }
        input.extend(case.input.get(id.index()).cloned());
        builder.push(value)
    };
    let program = case.program.rewrite(|builder, id, value| {
        let new = copy(builder, id, value, &renamed);
        renamed.push(new);
        new
    });
    Some(reshape::trimmed(program.ok()?, input))
}

fn environments(program: &Program, dialect: Dialect) -> Vec<Environment> {
    let (environment, plain) = (program.environment(), Environment::plain(dialect));
    let present = Float::ALL.map(|float| environment.of(float));
    let halves = present.into_iter().flat_map(|modes| [modes.input, modes.output]);
    let uniform = [DenormalMode::Ieee, DenormalMode::PreserveSign].into_iter().chain(halves);
    let denormals =
        uniform.map(Denormals::both).chain(present).map(Environment::uniform).chain([plain]);
    let with_fewer: [fn(Controls) -> Controls; 4] = [
        |controls| Controls { rounding: None, ..controls },
        |controls| Controls { preserves_specials: false, ..controls },
        |controls| Controls {
            default_flags: controls.default_flags.map(|_| Flags::empty()),
            ..controls
        },
        |controls| Controls {
            preserves_specials: controls.default_flags.is_some(),
            default_flags: None,
            ..controls
        },
    ];
    let controls = with_fewer.map(|fewer| {
        Float::ALL
            .into_iter()
            .fold(environment, |all, float| all.with_controls(float, fewer(all.controls(float))))
    });
    denormals.map(|other| environment.with_denormals_of(other)).chain(controls).collect()
}
