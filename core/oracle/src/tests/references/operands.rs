//! Operands on which arithmetic is hard: ties, cancellation, and the ends of the formats.

use canonball_ir::{Float, MathOp, Op, Scalar, ToIntOp};
use fastrand::Rng;

use super::Question;

/// Few set bits or few clear ones, which is where ties are.
fn pattern(random: &mut Rng, width: u32) -> u64 {
    let sparse = (0..random.u8(..4)).fold(0, |bits, _| bits | 1 << random.u32(..width));
    [sparse, !sparse, random.u64(..), random.u64(..) << random.u32(..width)][random.usize(..4)]
        & (u64::MAX >> (64 - width))
}

fn float(random: &mut Rng, float: Float) -> u64 {
    let (bias, top) = (i64::from(float.bias()), 2 * i64::from(float.bias()) + 1);
    let field = match random.u8(..8) {
        0 => random.i64(0..3),
        1 => top - random.i64(0..3),
        2 => random.i64(0..=top),
        // Where half and float end, and where products leave the format.
        3 => {
            bias + [-150, -126, -25, -14, 15, 127, bias / 2, -bias / 2][random.usize(..8)]
                + random.i64(-2..=2)
        }
        _ => bias + random.i64(-12..=66),
    };
    (field.clamp(0, top) as u64 * float.min_normal())
        | pattern(random, float.mantissa_width())
        | random.u64(..) & float.sign_bit()
}

pub(super) fn hard(question: Question, rows: usize, seed: u64) -> Vec<[u64; 3]> {
    let random = &mut Rng::with_seed(seed);
    let row = |_| {
        let Scalar::Float(format) = question.from else {
            let magnitude =
                pattern(random, question.from.width()) >> random.u32(..question.from.width());
            return [
                if random.bool() {
                    magnitude
                } else {
                    magnitude.wrapping_neg() & question.from.mask()
                },
                0,
                0,
            ];
        };
        let [a, mut b, mut c] = [(); 3].map(|()| float(random, format));
        let (x, y) = (format.to_f64(a), format.to_f64(b));
        let near = |value: f64, random: &mut Rng| {
            format.nearest(value).wrapping_add_signed(random.i64(-2..=2)) & question.from.mask()
        };
        match question.op {
            Op::Math(MathOp::Ldexp) => {
                let reach = 3 * i64::from(format.bias());
                b = [random.i64(-reach..=reach), random.i64(..)][usize::from(random.u8(..16) == 0)]
                    as u64
                    & 0xffff_ffff;
            }
            _ if random.bool() => {}
            Op::Math(MathOp::Fma) => c = near(-(x * y), random),
            Op::Math(MathOp::Sqrt) => return [near(x * x, random), 0, 0],
            Op::Math(MathOp::FDiv | MathOp::FRem | MathOp::FMod | MathOp::Remainder)
            | Op::ToInt(ToIntOp::RemQuo) => {
                return [near(y * f64::from(random.u16(..)) / 2.0, random), b, 0];
            }
            _ => {
                b = near(
                    [x, -x, x * 0.5f64.powi(format.mantissa_width() as i32 + 1)][random.usize(..3)],
                    random,
                )
            }
        }
        [a, b, c]
    };
    (0..rows).map(row).collect()
}
