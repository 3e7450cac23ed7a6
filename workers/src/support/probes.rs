//! Programs that each try one feature, with the least scaffolding that a kernel needs: its
//! arguments and result cannot be booleans.

use canonball_ir::{
    BlockId, Builder, Classes, Def, DenormalMode, Denormals, Environment, Flags, Float, IntOp,
    IntPredicate, Literal, MAX_LANES, MathOp, Op, Program, Relations, Resize, Scalar, SignOp,
    Terminator, Type, Value, ValueId,
};
use strum::VariantArray;

/// Enough inputs to hold each class.
pub(super) const ROWS: usize = 16;

const FLOAT: Type = Type::float(Float::Single);
const FADD: Op = Op::Math(MathOp::FAdd);
const LESS: Op = Op::FCmp(Relations::LESS);

pub(super) fn plainest() -> Program {
    operation(FADD, Flags::empty(), FLOAT).expect("fadd takes floats")
}

pub(super) fn basic() -> Vec<Program> {
    let plain = |op| operation(op, Flags::empty(), FLOAT);
    let mut probes: Vec<_> = operations().map(plain).collect();
    probes.extend(Classes::all().iter().map(|class| plain(Op::IsFpClass(class))));
    probes.extend(other_types().map(|ty| operation(FADD, Flags::empty(), ty)));
    probes.extend(Flags::FAST_MATH.iter().map(|flag| operation(FADD, flag, FLOAT)));
    for &mode in DenormalMode::VARIANTS {
        let environment = Environment::uniform(Denormals::both(mode));
        let in_mode = |op| Some(plain(op)?.with_environment(environment));
        probes.extend([FADD, Op::Math(MathOp::Canonicalize)].map(in_mode));
    }
    for (_, bits, _) in Float::Single.class_ranges() {
        let constant = Def::Const(Literal::splat(FLOAT, bits));
        probes.push(with_second_operand(Op::Sign(SignOp::CopySign), constant));
    }
    let zero = Def::Const(Literal::splat(FLOAT.as_int(), 0));
    probes.push(with_second_operand(Op::Int(IntOp::Sub), zero));
    probes.push(with_second_operand(FADD, Def::Param { never: Classes::NAN }));
    probes.into_iter().flatten().collect()
}

fn with_second_operand(op: Op, def: Def) -> Option<Program> {
    let replace = |builder: &mut Builder, id: ValueId, value: Value| match id.index() {
        1 => builder.push(Value { def: def.clone(), ..value }),
        _ => builder.push(value),
    };
    operation(op, Flags::empty(), FLOAT)?.rewrite(replace).ok()
}

pub(super) fn in_other_types() -> Vec<Program> {
    let in_types =
        other_types().flat_map(|ty| operations().map(move |op| operation(op, Flags::empty(), ty)));
    in_types.chain(operations().map(|op| operation(op, Flags::NNAN, FLOAT))).flatten().collect()
}

fn other_types() -> impl Iterator<Item = Type> {
    [Type::float(Float::Half), Type::float(Float::Double), FLOAT.with_lanes(2)].into_iter()
}

fn operations() -> impl Iterator<Item = Op> {
    let mut swap = [None; MAX_LANES];
    swap[..2].copy_from_slice(&[Some(1), Some(2)]);
    let tests = [LESS, Op::IsFpClass(Classes::NAN), Op::ICmp(IntPredicate::Ult)];
    let others = [
        Op::Bitcast,
        Op::Select,
        Op::Phi,
        Op::ExtractLane(1),
        Op::InsertLane(1),
        Op::Shuffle(swap),
    ];
    (MathOp::VARIANTS.iter().map(|&op| Op::Math(op)))
        .chain(SignOp::VARIANTS.iter().map(|&op| Op::Sign(op)))
        .chain(IntOp::VARIANTS.iter().map(|&op| Op::Int(op)))
        .chain([Resize::ZExt, Resize::SExt].map(Op::Resize))
        .chain(tests)
        .chain(others)
}

/// `op` on `float`, or on the integer of that shape. `None` where it does not apply.
fn operation(op: Op, flags: Flags, float: Type) -> Option<Program> {
    let mut builder = Builder::new(Environment::IEEE);
    let (int, pair) = (float.as_int(), float.with_lanes(2));
    let (from, to) = match op {
        Op::Math(MathOp::FpExt) => (float, float.with_scalar(Scalar::Float(Float::Double))),
        Op::Math(MathOp::FpTrunc) => (float, float.with_scalar(Scalar::Float(Float::Half))),
        Op::FCmp(_) | Op::IsFpClass(_) => (float, float.as_bool()),
        Op::ICmp(_) => (int, float.as_bool()),
        Op::Int(_) => (int, int),
        Op::Bitcast | Op::Resize(_) => (float, int),
        Op::ExtractLane(_) => (pair, float),
        Op::InsertLane(_) | Op::Shuffle(_) => (pair, pair),
        _ => (float, float),
    };
    let [x, y] = [builder.param(from), builder.param(from)];
    let less = |builder: &mut Builder| builder.inst(LESS, float.as_bool(), &[x, y]);
    let args = match op {
        Op::Resize(_) => vec![less(&mut builder)],
        Op::Select => vec![less(&mut builder), x, y],
        Op::InsertLane(_) => vec![x, builder.param(float)],
        Op::Phi => {
            let condition = less(&mut builder);
            let [then, otherwise] = [builder.start_block(), builder.start_block()];
            builder.terminate(BlockId::ENTRY, Terminator::Branch { condition, then, otherwise });
            builder.terminate(then, Terminator::Jump(otherwise));
            vec![x, y]
        }
        _ => [x, y, x][..op.arity()?].to_vec(),
    };
    let mut result = builder.flagged(op, flags, to, &args);
    if to.scalar == Scalar::BOOL {
        result = builder.inst(Op::Select, from, &[result, x, y]);
    }
    builder.returning(result).ok()
}
