//! Hides a program among other live instructions.

use canonball_ir::{Builder, Flags, Float, MathOp, Op, Program, Relations, SignOp, Type};
use fastrand::Rng;

pub(crate) const INSTRUCTIONS: usize = 40;

/// A chain of arithmetic on new arguments and on the `bug`'s own decides whether its result is returned.
/// `None` for a program with branches.
pub(crate) fn bury(bug: &Program, is_shader: bool, seed: u64) -> Option<Program> {
    use MathOp::{FAdd, FDiv, FMul, FSub, Floor, Sqrt};
    // Where only finite values are defined, the chain must keep to them.
    let (unary, binary): (&[_], &[_]) = if is_shader {
        (&[Floor], &[FAdd, FSub])
    } else {
        (&[Floor, Sqrt], &[FAdd, FSub, FMul, FDiv])
    };
    let (float, result) = (Type::float(Float::Single), bug.result_type());
    let modes = bug.linked().environment();
    // Without NoContraction the chain could be reassociated, and nothing could be judged.
    let strict = Flags::PRECISE.when(is_shader && !modes.has_default_flags());
    let (mut builder, mut random) = (Builder::new(modes), Rng::with_seed(seed));
    let own: Vec<_> = bug.params().iter().map(|param| builder.push(param.clone())).collect();
    let (mut pool, other) =
        (vec![builder.param(float), builder.param(float)], builder.param(result));
    pool.extend(own.iter().filter(|&&param| builder.type_of(param) == float));

    let noise = INSTRUCTIONS
        .checked_sub(bug.instruction_count() + 2)
        .filter(|_| bug.blocks().len() == 1)?;
    let (mut last, mut buried) = (pool[0], None);
    for at in 0..noise {
        if at == noise / 2 {
            buried = Some(builder.inline(bug, &own));
        }
        let constant = builder.splat(float, (random.i8(2..) as f32 / 4.0).to_bits().into());
        let operand = if random.u8(..4) == 0 { constant } else { pool[random.usize(..pool.len())] };
        last = match random.u8(..10) {
            0 => builder.flagged(
                Op::Sign(random.choice([SignOp::FAbs, SignOp::FNeg])?),
                strict,
                float,
                &[last],
            ),
            1 => builder.flagged(Op::Math(*random.choice(unary)?), strict, float, &[last]),
            _ => {
                builder.flagged(Op::Math(*random.choice(binary)?), strict, float, &[last, operand])
            }
        };
        pool.push(last);
    }
    let condition = builder.flagged(
        Op::FCmp(Relations::LESS | Relations::UNORDERED),
        strict,
        Type::BOOL,
        &[last, pool[1]],
    );
    let chosen = builder.inst(Op::Select, result, &[condition, buried?, other]);
    builder.returning(chosen).ok()
}
