//! Run-time inputs for a program: special values, its own constants and their neighbours, the points
//! at which its comparisons turn, rounding ties, and arguments that are equal, opposite or nearly so.

use canonball_ir::{
    Classes, Def, Flags, Float, Literal, MAX_LANES, MathOp, Op, Program, Scalar, SignOp, Type,
    ValueId,
};
use canonball_oracle::{Choices, Column, Contract, Inputs, execute};
use fastrand::Rng;

use crate::values::{awkward, awkward_beside, rank, specials};

/// The first rows give every argument the same special value, so that each class is certain to meet
/// each program.
const PLAIN_ROWS: usize = 16;
/// Bounds the work on a large function.
const MOST_TURNING_POINTS: usize = 64;

pub fn inputs_for(program: &Program, rows: usize, seed: u64) -> Inputs {
    let (mut random, turning_points) = (Rng::with_seed(seed), turning_points(program));
    let (has_limits, lanes) =
        (program.has_limits(), program.param_types().map(Type::lane_count).sum::<usize>());
    // Among many special values some NaN decides every result, and fast math has bounds only away from them.
    let needs_ordinary = has_limits || lanes > MAX_LANES || program.carries(Flags::REWRITING);
    let ordinary_period = if needs_ordinary { 2 } else { 8 };
    let mut columns: Vec<(Scalar, Vec<u64>)> = Vec::new();
    for (id, param) in program.values().take(program.params().len()) {
        let (scalar, poisonous) = (param.ty.scalar, poisonous(program, id));
        let own = turning_points.iter().filter(|point| point.0 == id).map(|point| point.1);
        let pool = pool(program, scalar, own);
        let related = columns.iter().rev().find(|(earlier, _)| *earlier == scalar);
        let mut draw = |cell: usize| {
            let (noise, choice) = (random.u64(..), random.u64(..));
            let is_ordinary = (cell % rows).is_multiple_of(ordinary_period);
            let bits = match (choice % 16, related, scalar) {
                // A count or an index must be small, or the input is not judged.
                (2.., _, Scalar::Int(2..)) if has_limits => noise % (MAX_LANES as u64 + 1),
                (1.., _, Scalar::Float(float)) if is_ordinary => near_one(float, noise),
                (2.., _, Scalar::Int(2..)) if is_ordinary => (noise % 24).wrapping_sub(4),
                (0..2, Some((_, other)), _) => {
                    other[cell % other.len()] ^ noise & scalar.sign_bit()
                }
                (2, Some((_, other)), Scalar::Float(float)) => {
                    awkward_beside(float, other[cell % other.len()], &mut random)
                }
                (3..5, _, Scalar::Float(float)) => near_one(float, noise),
                (5..8, ..) | (3..10, _, Scalar::Int(_)) => awkward(scalar, &mut random),
                _ => pool[(((choice >> 32) * pool.len() as u64) >> 32) as usize],
            };
            bits & scalar.mask()
        };
        let is_wasted = |bits| {
            !poisonous.is_empty()
                && scalar.format().is_some_and(|float| poisonous.contains(float.classify(bits)))
        };
        let mut bits = Vec::with_capacity(rows * param.ty.lane_count());
        for _ in 0..param.ty.lanes {
            bits.extend(pool.iter().cycle().take(PLAIN_ROWS.min(rows)));
            for _ in PLAIN_ROWS..rows {
                let useful = (0..4).map(|_| draw(bits.len())).find(|&bits| !is_wasted(bits));
                bits.push(useful.unwrap_or(pool[0]));
            }
        }
        columns.push((scalar, bits));
    }
    let typed = program.params().iter().zip(columns);
    Inputs::new(typed.map(|(param, (_, bits))| Column::new(param.ty, bits)).collect())
}

/// A full mantissa, where results round and do not overflow.
const fn near_one(float: Float, noise: u64) -> u64 {
    float.one() ^ noise & (float.sign_bit() | (4 * float.min_normal() - 1))
}

/// The `inputs` for which the program says what its function does. `None` if there are none.
pub fn within_limits(program: &Program, contract: Contract, inputs: Inputs) -> Option<Inputs> {
    if !program.has_limits() {
        return Some(inputs);
    }
    // Where a loop ends can depend on a free choice, such as whether to flush.
    let beyond =
        Choices::STRICT.map(|choices| execute(program, contract, choices, &inputs).beyond_limits());
    inputs.filtered(|row| beyond.iter().all(|rows| !rows[row]))
}

/// The classes of an argument that make poison at once, after which anything is permitted.
fn poisonous(program: &Program, argument: ValueId) -> Classes {
    let users = program.insts().filter(|(_, inst)| {
        inst.args.contains(&argument) && !matches!(inst.op, Op::Select | Op::Phi)
    });
    let flags = users.fold(Flags::empty(), |all, (_, inst)| all | inst.flags);
    let mut classes = match program.value(argument).def {
        Def::Param(promise) => promise.never,
        Def::Const(_) | Def::Inst(_) => Classes::empty(),
    };
    classes |= if flags.contains(Flags::NNAN) { Classes::NAN } else { Classes::empty() };
    classes | if flags.contains(Flags::NINF) { Classes::INFINITY } else { Classes::empty() }
}

/// Values of arguments at which some comparison or class test changes its answer, or nearly.
fn turning_points(program: &Program) -> Vec<(ValueId, f64)> {
    let mut points = Vec::new();
    for (_, inst) in program.insts() {
        match (inst.op, &inst.args[..]) {
            (Op::FCmp(_), &[a, b]) => {
                points.extend(
                    [(a, b), (b, a)].into_iter().filter_map(|(value, bound)| {
                        solve(program, value, constant(program, bound)?)
                    }),
                );
            }
            (Op::IsFpClass(_), &[value]) if let Some(float) = program.type_of(value).format() => {
                let bounds = [0, float.min_normal(), float.infinity() - 1];
                points.extend(
                    bounds
                        .into_iter()
                        .filter_map(|bound| solve(program, value, float.to_f64(bound))),
                );
            }
            _ => {}
        }
        if points.len() >= MOST_TURNING_POINTS {
            break;
        }
    }
    points
}

fn constant(program: &Program, id: ValueId) -> Option<f64> {
    let Def::Const(literal) = &program.value(id).def else { return None };
    Some(literal.ty.format()?.to_f64(literal.bits().next()?))
}

/// The argument that `value` is a simple function of, and what it must be for that to be `wanted`.
fn solve(program: &Program, mut value: ValueId, mut wanted: f64) -> Option<(ValueId, f64)> {
    use MathOp::*;
    for _ in 0..8 {
        let Some(inst) = program.inst(value) else { return Some((value, wanted)) };
        let [left, right] = [0, inst.args.len() - 1].map(|at| constant(program, inst.args[at]));
        wanted = match (inst.op, left, right) {
            (Op::Math(FAdd), Some(c), _) | (Op::Math(FAdd), _, Some(c)) => wanted - c,
            (Op::Math(FMul), Some(c), _) | (Op::Math(FMul), _, Some(c)) => wanted / c,
            (Op::Math(FSub), Some(c), _) => c - wanted,
            (Op::Math(FSub), _, Some(c)) => wanted + c,
            (Op::Math(FDiv), Some(c), _) => c / wanted,
            (Op::Math(FDiv), _, Some(c)) => wanted * c,
            (Op::Math(Sqrt), ..) => wanted * wanted,
            (Op::Sign(SignOp::FNeg), ..) => -wanted,
            (Op::Math(_) | Op::Sign(_), ..) => wanted,
            _ => return None,
        };
        value = inst.args[if left.is_some() { inst.args.len() - 1 } else { 0 }];
    }
    None
}

fn pool(program: &Program, scalar: Scalar, turning_points: impl Iterator<Item = f64>) -> Vec<u64> {
    let mut pool = Vec::with_capacity(96);
    pool.extend(specials(scalar));
    // The plainest values are the likeliest to matter, zeros above all.
    pool.extend_from_within(..pool.len().min(12));
    pool.extend([pool[0], pool[1], pool[0], pool[1]]);
    let constants = program.constants().flat_map(|(_, constant)| {
        constant.bits().map(|bits| match (constant.ty.scalar, scalar) {
            (Scalar::Float(from), Scalar::Float(to)) => from.convert(bits, to),
            _ => bits,
        })
    });
    let points = turning_points.filter(|point| !point.is_nan());
    let points = points
        .map(|point| scalar.format().map_or(point as i64 as u64, |float| float.nearest(point)));
    for bits in constants.chain(points) {
        let around = [bits, bits ^ scalar.sign_bit(), bits.wrapping_add(1), bits.wrapping_sub(1)];
        pool.extend(around.map(|bits| bits & scalar.mask()));
    }
    pool
}

/// Lower for an input that is easier to read in a report.
pub fn obscurity(input: &[Literal]) -> usize {
    // Poison comes after any bits, so that a fault is shown with it only if it needs it.
    const OF_POISON: usize = 1 << 16;
    let lanes = input
        .iter()
        .flat_map(|value| value.lanes.iter().map(|lane| (value.ty.scalar, lane.bits())));
    lanes.map(|(scalar, bits)| bits.map_or(OF_POISON, |bits| rank(scalar, bits))).sum()
}

#[cfg(test)]
mod tests {
    use canonball_formats::llvm::read_program;

    use super::*;

    fn first_arguments(body: &str) -> Vec<f32> {
        let program =
            read_program(&format!("define i1 @f0(float %x) {{ {body}\n ret i1 %r }}")).unwrap();
        let inputs = inputs_for(&program, 256, 1);
        (0..256)
            .flat_map(|row| inputs.columns()[0].row_bits(row))
            .map(|bits| f32::from_bits(bits as u32))
            .collect()
    }

    #[test]
    fn a_comparison_is_tried_where_it_turns() {
        let tried = first_arguments(
            "%a = fmul float %x, 8.0\n %b = fsub float 100.0, %a\n %r = fcmp oeq float %b, 26.0",
        );
        assert!(tried.contains(&9.25));
    }

    #[test]
    fn few_rows_are_spent_on_poison() {
        let nans = |flag| {
            let tried = first_arguments(&format!("%r = fcmp {flag} olt float %x, 1.0"));
            tried[PLAIN_ROWS..].iter().filter(|x| x.is_nan()).count()
        };
        assert!(nans("") > 10 && nans("nnan") == 0);
    }
}
