//! Run-time inputs for a program: special values, its own constants and their neighbours, and
//! arguments that are equal or opposite.

use canonball_ir::{Literal, Program, Scalar};
use canonball_oracle::{Column, Inputs};
use fastrand::Rng;

use crate::values::{rank, specials};

/// The first rows give every argument the same special value, so that each class is certain to meet
/// each program.
const PLAIN_ROWS: usize = 16;

pub fn inputs_for(program: &Program, rows: usize, seed: u64) -> Inputs {
    let mut random = Rng::with_seed(seed);
    let mut columns: Vec<(Scalar, Vec<u64>)> = Vec::new();
    for param in program.params() {
        let (scalar, pool) = (param.ty.scalar, pool(program, param.ty.scalar));
        let related = columns.iter().rev().find(|(earlier, _)| *earlier == scalar);
        let sign = scalar.sign_bit();
        let cell = |cell: usize| {
            let (noise, choice) = (random.u64(..), random.u32(..) as usize);
            let bits = match (choice % 16, related, scalar) {
                _ if cell % rows < PLAIN_ROWS => pool[cell % rows % pool.len()],
                (0..2, Some((_, other)), _) => other[cell % other.len()] ^ noise & sign,
                (2, ..) => noise,
                // A full mantissa near one, where results round and do not overflow.
                (3..5, _, Scalar::Float(float)) => {
                    float.one() ^ noise & (sign | (4 * float.min_normal() - 1))
                }
                _ => pool[choice / 16 % pool.len()],
            };
            bits & scalar.mask()
        };
        let bits = (0..rows * param.ty.lane_count()).map(cell).collect();
        columns.push((scalar, bits));
    }
    let typed = program.params().iter().zip(columns);
    Inputs::new(typed.map(|(param, (_, bits))| Column::new(param.ty, bits)).collect())
}

fn pool(program: &Program, scalar: Scalar) -> Vec<u64> {
    let mut pool = specials(scalar);
    // The plainest values are the likeliest to matter, zeros above all.
    pool.extend_from_within(..pool.len().min(12));
    pool.extend([pool[0], pool[1]].repeat(2));
    for (_, constant) in program.constants() {
        for bits in constant.bits() {
            let bits = match (constant.ty.scalar, scalar) {
                (Scalar::Float(from), Scalar::Float(to)) => from.convert(bits, to),
                _ => bits,
            };
            pool.extend([
                bits,
                bits ^ scalar.sign_bit(),
                bits.wrapping_add(1),
                bits.wrapping_sub(1),
            ]);
        }
    }
    pool
}

/// Lower for an input that is easier to read in a report.
pub fn obscurity(input: &[Literal]) -> usize {
    input.iter().flat_map(|value| value.bits().map(|bits| rank(value.ty.scalar, bits))).sum()
}
