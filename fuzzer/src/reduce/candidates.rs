//! Everything that is one step simpler than a case, or might be.

use canonball_inputs::inputs_for;
use canonball_inputs::values::specials;
use canonball_ir::{
    Builder, Classes, Controls, Def, DenormalMode, Denormals, Dialect, Environment, Flags, Float,
    Inst, Lane, Literal, MathOp, Op, Program, Promise, Relations, SignOp, Value, ValueId,
};
use canonball_oracle::{Choices, Contract, Execution, execute};
use itertools::Itertools;

use super::{Case, case::traced, reshape, text};

/// How many of the plainest values a constant is tried as.
const PLAIN_CONSTANTS: usize = 6;
/// How many earlier values are tried in place of one, besides its operands.
const EARLIER_VALUES: usize = 4;

/// Without `simplifies`, only candidates that remove instructions or change the whole program.
pub(super) fn of(
    case: &Case,
    trace: &Execution,
    contract: Contract,
    simplifies: bool,
) -> Vec<Case> {
    let program = &case.program;
    let in_modes = |environment| Case {
        program: program.with_environment(environment),
        input: case.input.clone(),
    };
    let in_other_modes = environments(program, contract.dialect()).into_iter().map(in_modes);
    if let Some(text) = program.text() {
        return text::of(case, text)
            .into_iter()
            .chain(reshape::flattened(case, trace, None))
            .chain(in_other_modes)
            .collect();
    }
    let mut candidates = Vec::new();
    let mut offer = |id, all: Vec<Replacement>| {
        candidates.extend(all.into_iter().filter_map(|one| replace(case, id, one)))
    };
    for (id, value) in
        program.values().filter(|(_, value)| simplifies || matches!(value.def, Def::Inst(_)))
    {
        offer(id, removals(program, trace, id, value));
        if simplifies {
            offer(id, respellings(value).into_iter().map(Replacement::Def).collect());
            offer(id, comparisons(value));
        }
    }
    // `nofpclass` came with LLVM 17.
    if simplifies && matches!(contract, Contract::Llvm { version: 17.., .. }) {
        promising_arguments(program, trace, contract).for_each(|(id, one)| offer(id, vec![one]));
    }
    candidates
        .extend(program.insts().filter_map(|(id, _)| reshape::flattened(case, trace, Some(id))));
    candidates.extend(reshape::flattened(case, trace, None));
    candidates.extend(reshape::retyped(case));
    candidates.extend(reshape::less_constrained(case).chain(in_other_modes));
    candidates
}

enum Replacement {
    /// An earlier value.
    Value(ValueId),
    /// A new argument that is never of these classes, with its input.
    Argument(Classes, Literal),
    /// Another definition of the same type, whose operands are values of the old program.
    Def(Def),
    /// A comparison of that earlier value with 0.
    Comparison(Relations, ValueId),
}

/// Tools turn a class test into a comparison where they can, and that is what people write.
fn comparisons(value: &Value) -> Vec<Replacement> {
    let Def::Inst(Inst { op: Op::IsFpClass(_), args, .. }) = &value.def else { return Vec::new() };
    let relations = (1..Relations::all().bits()).map(Relations::from_bits_truncate);
    relations.map(|relations| Replacement::Comparison(relations, args[0])).collect()
}

/// With the flags of `inst`, and in its place.
fn with_operation(inst: &Inst, op: Op, args: impl IntoIterator<Item = ValueId>) -> Def {
    Def::Inst(Inst { op, args: args.into_iter().collect(), ..*inst })
}

fn removals(program: &Program, trace: &Execution, id: ValueId, value: &Value) -> Vec<Replacement> {
    let earlier: Vec<_> = program
        .values()
        .take(id.index())
        .filter(|(_, other)| other.ty == value.ty)
        .map(|(id, _)| id)
        .collect();
    let operands = program
        .inst(id)
        .into_iter()
        .flat_map(|inst| &inst.args)
        .filter(|arg| earlier.contains(arg));
    let others = operands.chain(earlier.first()).chain(earlier.iter().rev().take(EARLIER_VALUES));
    let mut all: Vec<_> = others.unique().copied().map(Replacement::Value).collect();
    // Tools make a difference of adding a negation.
    if let Some(sum @ Inst { op: Op::Math(MathOp::FAdd), args, .. }) = program.inst(id) {
        let negated = |arg| {
            program
                .inst(arg)
                .filter(|inst| inst.op == Op::Sign(SignOp::FNeg))
                .map(|inst| inst.args[0])
        };
        let orders = [[args[0], args[1]], [args[1], args[0]]].into_iter();
        let difference =
            |[a, b]: [_; 2]| Some(with_operation(sum, Op::Math(MathOp::FSub), [a, negated(b)?]));
        all.extend(orders.filter_map(difference).map(Replacement::Def));
    }
    if !matches!(value.def, Def::Param(_)) {
        all.extend([
            Replacement::Argument(Classes::empty(), traced(trace, id)),
            Replacement::Def(Def::Const(traced(trace, id))),
        ]);
    }
    if program.inst(id).is_some_and(|inst| inst.args.iter().any(|&arg| program.is_unset(arg))) {
        all.push(Replacement::Def(Def::Const(Literal::filled(value.ty, Lane::Undef))));
    }
    all
}

fn respellings(value: &Value) -> Vec<Def> {
    match value.def {
        Def::Param(promise) => fewer(promise.never).map(Promise::never).map(Def::Param).collect(),
        Def::Const(_) => {
            let plain = specials(value.ty.scalar).iter().take(PLAIN_CONSTANTS);
            plain.map(|&bits| Def::Const(Literal::splat(value.ty, bits))).collect()
        }
        Def::Inst(ref inst @ Inst { op, flags, .. }) => {
            let (others, mirrored): (Vec<_>, _) = match op {
                Op::IsFpClass(classes) => (fewer(classes).map(Op::IsFpClass).collect(), None),
                Op::FCmp(relations) => {
                    let swapped = relations.bits() & 9
                        | relations.bits() << 1 & 4
                        | relations.bits() >> 1 & 2;
                    let lower = (1..relations.bits())
                        .map(|bits| Op::FCmp(Relations::from_bits_truncate(bits)));
                    (lower.collect(), Some(Op::FCmp(Relations::from_bits_truncate(swapped))))
                }
                _ => (
                    op.plainer().into_iter().collect(),
                    matches!(op, Op::Math(_) | Op::Int(_) if op.arity() == Some(2)).then_some(op),
                ),
            };
            let args = || inst.args.iter().copied();
            // Most fast-math flags are not needed, and a round for each would be slow.
            let (fast_math, modifiers) = (flags & Flags::FAST_MATH, flags - Flags::FAST_MATH);
            let few =
                fast_math.iter().chain([Flags::empty(), fast_math & (Flags::REASSOC | Flags::NSZ)]);
            let fewer_flags = (flags.iter().map(|flag| flags - flag))
                .chain(few.map(|few| modifiers | few))
                .map(|flags| Def::Inst(Inst { flags, ..inst.clone() }));
            let others = others.into_iter().map(|op| with_operation(inst, op, args()));
            let mirrored = mirrored.map(|op| with_operation(inst, op, args().rev()));
            // On the operands at these positions. Tools make them of `x * -1.0` and the like.
            let narrower: &[(Op, &[usize])] = match op {
                Op::Sign(SignOp::CopySign) | Op::Math(MathOp::MinNum | MathOp::MaxNum) => &[
                    (Op::Sign(SignOp::FAbs), &[0]),
                    (Op::Sign(SignOp::FAbs), &[1]),
                    (Op::Sign(SignOp::FNeg), &[0]),
                    (Op::Sign(SignOp::FNeg), &[1]),
                ],
                Op::Math(MathOp::FSub) => &[(Op::Sign(SignOp::FNeg), &[1])],
                Op::Math(MathOp::FMul | MathOp::FDiv) => {
                    &[(Op::Sign(SignOp::FNeg), &[0]), (Op::Sign(SignOp::FNeg), &[1])]
                }
                Op::Math(MathOp::Fma) => &[
                    (Op::Math(MathOp::FMul), &[0, 1]),
                    (Op::Math(MathOp::FAdd), &[0, 2]),
                    (Op::Math(MathOp::FAdd), &[1, 2]),
                ],
                _ => &[],
            };
            let narrower = narrower.iter().map(|&(op, positions)| {
                with_operation(inst, op, positions.iter().map(|&at| inst.args[at]))
            });
            fewer_flags.chain(others).chain(mirrored).chain(narrower).collect()
        }
    }
}

/// An instruction that only tells the compiler which classes a value cannot have can be an argument
/// that says so, and then it no longer matters which instruction that was.
fn promising_arguments(
    program: &Program,
    trace: &Execution,
    contract: Contract,
) -> impl Iterator<Item = (ValueId, Replacement)> {
    let inputs = inputs_for(program, 256, 0);
    let runs =
        Choices::STRICT.map(|choices| execute(program, contract, choices, &inputs).classes());
    program.insts().filter_map(move |(id, _)| {
        let (float, input) = (program.type_of(id).format()?, traced(trace, id));
        let had = runs
            .iter()
            .map(|classes| classes[id.index()])
            .chain(input.bits().map(|bits| float.classify(bits)));
        let never = !had.collect::<Classes>();
        Some((id, Replacement::Argument(never, input)))
    })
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
            Replacement::Argument(never, literal) => {
                input.push(literal.clone());
                return builder.push(Value { def: Def::Param(Promise::never(*never)), ..value });
            }
            &Replacement::Comparison(relations, tested) => {
                let tested = renamed[tested.index()];
                let zero = builder.splat(builder.type_of(tested), 0);
                return builder.inst(Op::FCmp(relations), value.ty, &[tested, zero]);
            }
            Replacement::Def(def) => {
                value.def = def.clone();
                if let Def::Inst(inst) = &mut value.def {
                    inst.args.iter_mut().for_each(|arg| *arg = renamed[arg.index()]);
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
    Some(Case::trimmed(program.ok()?, input))
}

fn environments(program: &Program, dialect: Dialect) -> Vec<Environment> {
    let (environment, plain) = (program.environment(), Environment::plain(dialect));
    let present = Float::IEEE.map(|float| environment.of(float));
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
    let controls = with_fewer.map(|fewer| environment.map_controls(fewer));
    denormals.map(|other| environment.with_denormals_of(other)).chain(controls).collect()
}
