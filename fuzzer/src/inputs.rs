//! Run-time inputs for a program: special values, its own constants and their neighbours, rounding
//! ties, and arguments that are equal, opposite or nearly so.

use canonball_ir::{Float, Literal, Program, Scalar};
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
        let cell = |cell: usize| {
            let (noise, choice) = (random.u64(..), random.u32(..) as usize);
            let other = related.map(|(_, other)| other[cell % other.len()]);
            let bits = match (choice % 16, other, scalar) {
                _ if cell % rows < PLAIN_ROWS => pool[cell % rows % pool.len()],
                (0..2, Some(other), _) => other ^ noise & scalar.sign_bit(),
                (2, Some(other), Scalar::Float(float)) => awkward_beside(float, other, &mut random),
                (3, ..) => noise,
                // A full mantissa near one, where results round and do not overflow.
                (4..6, _, Scalar::Float(float)) => {
                    float.one() ^ noise & (float.sign_bit() | (4 * float.min_normal() - 1))
                }
                (6, _, Scalar::Float(float)) => near_a_tie(float, &mut random),
                (4..9, _, Scalar::Int(_)) => awkward_integer(scalar, &mut random),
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

/// The same, or a neighbour, and of either sign.
fn nudged(float: Float, bits: u64, random: &mut Rng) -> u64 {
    bits.wrapping_add_signed(random.i64(-1..=1)) ^ random.u64(..) & float.sign_bit()
}

/// What nearly cancels `other`, or makes a tie when added to it.
fn awkward_beside(float: Float, other: u64, random: &mut Rng) -> u64 {
    let half_a_unit = (other & float.infinity())
        .saturating_sub(u64::from(float.mantissa_width() + 1) * float.min_normal());
    nudged(float, if random.bool() { other } else { half_a_unit }, random)
}

/// Between two whole numbers, at the end of an integer type, or between two values of a narrower
/// format.
fn near_a_tie(float: Float, random: &mut Rng) -> u64 {
    let narrow = Float::ALL[random.usize(..(float as usize).max(1))];
    let tie = match random.u8(..3) {
        0 => (random.u64(..) >> random.u32(63 - float.mantissa_width()..64)) as f64 + 0.5,
        1 => 2f64.powi([7, 8, 15, 16, 31, 32, 63, 64][random.usize(..8)]),
        _ => {
            let below = [
                0,
                narrow.min_normal() - 1,
                narrow.infinity() - 1,
                random.u64(..narrow.infinity()),
            ][random.usize(..4)];
            let unit = narrow.to_f64(below | 1) - narrow.to_f64(below & !1);
            narrow.to_f64(below) + unit / 2.0
        }
    };
    nudged(float, float.nearest(tie), random)
}

/// One that some format must round at or beside a tie, or an exponent.
fn awkward_integer(scalar: Scalar, random: &mut Rng) -> u64 {
    let float = Float::ALL[random.usize(..3)];
    let leading = 1u64 << random.u32(..scalar.width());
    let magnitude: u64 = match random.u8(..4) {
        0 => random.u64(..8),
        1 => random.u64(..=2 * float.bias() as u64 + u64::from(float.mantissa_width())),
        _ => leading | (random.u64(1..4) * leading.unbounded_shr(float.mantissa_width() + 1)),
    };
    let value = magnitude.wrapping_add_signed(random.i64(-1..=1));
    if random.u8(..3) == 0 { value.wrapping_neg() } else { value }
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
