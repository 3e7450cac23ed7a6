//! Programs that each try one feature, with the least scaffolding that a kernel needs: its
//! arguments and result cannot be booleans.

use canonball_formats::{expresses, llvm::has_constrained_form};
use canonball_ir::{
    BlockId, Builder, Classes, Controls, Def, DenormalMode, Denormals, Dialect, Environment, Flags,
    Float, Inst, InstructionSet, IntOp, Literal, MathOp, Op, Program, Promise, Relations, Rounding,
    Scalar, Terminator, ToIntOp, Type, Value, ValueId, elementary,
};
use itertools::Itertools;
use strum::VariantArray;

/// Enough inputs to hold each class.
pub(super) const ROWS: usize = 16;

const FLOAT: Type = Type::float(Float::Single);
const FADD: Op = Op::Math(MathOp::FAdd);
const LESS: Op = Op::FCmp(Relations::LESS);

pub(super) fn basic(language: InstructionSet) -> Vec<Program> {
    let plain = |op| operation(op, Flags::empty(), FLOAT);
    let mut probes: Vec<_> = operations().map(|(op, flags)| operation(op, flags, FLOAT)).collect();
    probes.extend(Classes::all().iter().map(|class| plain(Op::IsFpClass(class))));
    if language == InstructionSet::LLVM {
        let constrained = operations().filter(|&(op, _)| has_constrained_form(op).is_some());
        probes.extend(
            constrained.map(|(op, flags)| operation(op, flags | Flags::CONSTRAINED, FLOAT)),
        );
    }
    probes.extend(other_types().map(|ty| operation(FADD, Flags::empty(), ty)));
    probes.extend(Flags::FAST_MATH.iter().map(|flag| operation(FADD, flag, FLOAT)));
    for (_, bits, _) in Float::Single.class_ranges() {
        let constant = Def::Const(Literal::splat(FLOAT, bits));
        probes.push(with_second_operand(FADD, constant));
    }
    let zero = Def::Const(Literal::splat(FLOAT.as_int(), 0));
    probes.push(with_second_operand(Op::Int(IntOp::Sub), zero));
    probes.push(with_second_operand(FADD, Def::Param(Promise::never(Classes::NAN))));
    let mut probes = in_language(language, probes.into_iter().flatten());

    let in_any_mode =
        in_language(language, [FADD, Op::Math(MathOp::Canonicalize)].into_iter().flat_map(plain));
    for (probe, environment) in
        in_any_mode.iter().cartesian_product(environments(language.dialect()))
    {
        // FPFastMathDefault takes the place of NoContraction.
        let probe = if environment.has_default_flags() {
            reflagged(probe, |_, _| Flags::empty())
        } else {
            Some(probe.clone())
        };
        probes.extend(probe.map(|probe| probe.with_environment(environment)));
    }
    probes
}

/// Each with one mode.
fn environments(dialect: Dialect) -> Vec<Environment> {
    let denormals =
        DenormalMode::VARIANTS.iter().map(|&mode| Environment::uniform(Denormals::both(mode)));
    let controls = [
        Controls { preserves_specials: true, ..Controls::NONE },
        Controls { rounding: Some(Rounding::Nearest), ..Controls::NONE },
        Controls { rounding: Some(Rounding::TowardZero), ..Controls::NONE },
        Controls { default_flags: Some(Flags::empty()), ..Controls::NONE },
    ];
    denormals
        .chain(
            controls
                .map(|controls| Environment::plain(dialect).with_controls(Float::Single, controls)),
        )
        .collect()
}

/// The probes that the language has, flagged as it needs them and in no mode.
fn in_language(
    language: InstructionSet,
    probes: impl IntoIterator<Item = Program>,
) -> Vec<Program> {
    let dialect = language.dialect();
    let ways: &[Flags] = match language {
        InstructionSet::Plain(Dialect::Shader) => &[Flags::PRECISE, Flags::empty()],
        InstructionSet::Plain(Dialect::Ptx) => &[Flags::RN, Flags::empty()],
        InstructionSet::Nvvm => &[Flags::empty(), Flags::NVVM.union(Flags::RN), Flags::NVVM],
        InstructionSet::Amdgcn => &[Flags::empty(), Flags::AMDGCN],
        InstructionSet::Plain(Dialect::Llvm | Dialect::Kernel) => &[Flags::empty()],
    };
    let spelled = |probe: Program| {
        let is_tried = |inst: &Inst| matches!(inst.op, Op::Math(_) | Op::Sign(_) | Op::ToInt(_));
        let flagged = ways
            .iter()
            .filter_map(|&way| reflagged(&probe, |inst, own| own | way.when(is_tried(inst))));
        let expressed = flagged
            .map(|probe| probe.with_environment(Environment::plain(dialect)))
            .filter(|probe| expresses(probe, dialect));
        // An intrinsic is another operation to a tool than the instruction that it is named for.
        expressed.take(if language == InstructionSet::Plain(dialect) { 1 } else { 2 }).collect_vec()
    };
    // A GPU's back end has no library for the elementary functions, and campaigns leave them out.
    let is_generated = |probe: &Program| {
        language == InstructionSet::Plain(dialect)
            || probe.insts().all(|(_, inst)| !matches!(inst.op, Op::Math(elementary!())))
    };
    probes.into_iter().filter(is_generated).flat_map(spelled).unique().collect()
}

fn reflagged(probe: &Program, flags: impl Fn(&Inst, Flags) -> Flags) -> Option<Program> {
    let replace = |builder: &mut Builder, _, mut value: Value| {
        if let Def::Inst(inst) = &mut value.def {
            inst.flags = flags(inst, inst.flags);
        }
        builder.push(value)
    };
    probe.rewrite(replace).ok()
}

fn with_second_operand(op: Op, def: Def) -> Option<Program> {
    let replace = |builder: &mut Builder, id: ValueId, value: Value| match id.index() {
        1 => builder.push(Value { def: def.clone(), ..value }),
        _ => builder.push(value),
    };
    operation(op, Flags::empty(), FLOAT)?.rewrite(replace).ok()
}

pub(super) fn in_other_types(language: InstructionSet) -> Vec<Program> {
    // Tools treat the elementary functions much alike, so one stands for all.
    let operations = || {
        operations().filter(|&(op, _)| {
            !matches!(op, Op::Math(elementary!())) || op == Op::Math(MathOp::Pow)
        })
    };
    let in_types = other_types()
        .cartesian_product(operations())
        .map(|(ty, (op, flags))| operation(op, flags, ty));
    let with_flags = operations().map(|(op, flags)| operation(op, flags | Flags::NNAN, FLOAT));
    let with_integers =
        [1, 8, 16, 64].into_iter().cartesian_product(operations()).map(|(width, (op, flags))| {
            let (mut operands, result) = op.usual_types(FLOAT);
            let integer = operands.iter().chain([&result]).position(|ty| !ty.is_float());
            let integer = integer.filter(|_| {
                matches!(op, Op::Math(_) | Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi))
            })?;
            let result = operands.get_mut(integer).map_or(Type::int(width), |operand| {
                *operand = Type::int(width);
                result
            });
            wrapped(op, flags, &operands, result, FLOAT)
        });
    in_language(language, in_types.chain(with_flags).chain(with_integers).flatten())
}

fn other_types() -> impl Iterator<Item = Type> {
    [Float::Half, Float::Double, Float::BFloat]
        .map(Type::float)
        .into_iter()
        .chain([FLOAT.with_lanes(2)])
}

/// Those that campaigns generate. The rarer integer ones come only from optimizers.
fn operations() -> impl Iterator<Item = (Op, Flags)> + Clone {
    let is_generated = |op: &Op| match op {
        Op::Int(int) => !op.can_trap() && (*int as u8) <= IntOp::UMax as u8,
        _ => !matches!(op, Op::Freeze | Op::Within),
    };
    let saturating = [ToIntOp::FpToSi, ToIntOp::FpToUi].map(|op| (Op::ToInt(op), Flags::SAT));
    Op::all().filter(is_generated).map(|op| (op, Flags::empty())).chain(saturating)
}

/// `op` on `float`, or on the integer of that shape. `None` where it does not apply.
fn operation(op: Op, flags: Flags, float: Type) -> Option<Program> {
    let (operands, result) = op.usual_types(float);
    wrapped(op, flags, &operands, result, float)
}

/// One instruction. A boolean comes from comparing two values of type `float`, and chooses between them.
fn wrapped(op: Op, flags: Flags, operands: &[Type], result: Type, float: Type) -> Option<Program> {
    let mut builder = Builder::new(Environment::IEEE);
    let args = operands
        .iter()
        .map(|&ty| (ty.scalar != Scalar::BOOL).then(|| builder.param(ty)))
        .collect_vec();
    let pair = |builder: &mut Builder, shape: Type| {
        [(); 2].map(|()| builder.param(float.with_lanes(shape.lanes)))
    };
    let less = |builder: &mut Builder, shape: Type| {
        let operands = pair(builder, shape);
        builder.inst(LESS, shape, &operands)
    };
    let args = args
        .into_iter()
        .zip(operands)
        .map(|(arg, &ty)| arg.unwrap_or_else(|| less(&mut builder, ty)))
        .collect_vec();
    if op == Op::Phi {
        let condition = less(&mut builder, Type::BOOL);
        let [then, otherwise] = [builder.start_block(), builder.start_block()];
        builder.terminate(BlockId::ENTRY, Terminator::Branch { condition, then, otherwise });
        builder.terminate(then, Terminator::Jump(otherwise));
    }
    let mut value = builder.flagged(op, flags, result, &args);
    if result.scalar == Scalar::BOOL {
        let [x, y] = pair(&mut builder, result);
        value = builder.inst(Op::Select, builder.type_of(x), &[value, x, y]);
    }
    builder.returning(value).ok()
}
