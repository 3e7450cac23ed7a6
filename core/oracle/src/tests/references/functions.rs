//! The references of the elementary functions, against MPFR's correctly rounded results.

use std::io::Write;

use canonball_ir::{Flags, Float, MathOp, Op, Rounding, Scalar, elementary};
use itertools::Itertools;
use rayon::prelude::*;
use rug::{Float as Big, ops::Pow};
use strum::VariantArray;

use super::{Question, operands, samples};
use crate::{
    contract::{Site, opencl::REFERENCE_ULPS},
    elementary::Point,
};

const DOUBLE: Scalar = Scalar::Float(Float::Double);

fn by_mpfr(op: MathOp, x: f64, y: f64) -> f64 {
    use MathOp::*;
    let [x, y] = [x, y].map(|value| Big::with_val(64, value));
    let value = match op {
        Pow => x.pow(y),
        Exp => x.exp(),
        Exp2 => x.exp2(),
        Exp10 => x.exp10(),
        Expm1 => x.exp_m1(),
        Log => x.ln(),
        Log2 => x.log2(),
        Log10 => x.log10(),
        Log1p => x.ln_1p(),
        Sin => x.sin(),
        Cos => x.cos(),
        Tan => x.tan(),
        Asin => x.asin(),
        Acos => x.acos(),
        Atan => x.atan(),
        Atan2 => x.atan2(&y),
        Sinh => x.sinh(),
        Cosh => x.cosh(),
        Tanh => x.tanh(),
        Asinh => x.asinh(),
        Acosh => x.acosh(),
        Atanh => x.atanh(),
        Cbrt => x.cbrt(),
        Hypot => x.hypot(&y),
        Erf => x.erf(),
        _ => unreachable!("{op:?}"),
    };
    value.to_f64()
}

/// Each pair of special values, then operands from all over the format, and as many from where results
/// neither vanish nor overflow.
fn points(op: MathOp, count: usize) -> impl Iterator<Item = [f64; 2]> {
    let sizes = [0.0, 5e-324, 0.5, 1.0, 2.0, 3.0, f64::MAX, f64::INFINITY, f64::NAN];
    let special = sizes.into_iter().flat_map(|size| [size, -size]);
    let question = Question {
        op: Op::Math(op),
        from: DOUBLE,
        to: DOUBLE,
        rounding: Rounding::Nearest,
        flushes: false,
    };
    let hard = operands::hard(question, count / 2, op as u64);
    let mut random = fastrand::Rng::with_seed(op as u64);
    let mut moderate = move || (random.f64() - 0.5) * libm::exp2(random.i32(-4..12).into());
    (special.clone().cartesian_product(special).map(Into::into))
        .chain(hard.into_iter().map(|[a, b, _]| [a, b].map(f64::from_bits)))
        .chain((0..count / 2).map(move |_| [moderate(), moderate()]))
}

/// In units in the last place. A special value must be exact, with its sign.
fn error(op: MathOp, [x, y]: [f64; 2]) -> u64 {
    let site = Site::uniform(Op::Math(op), Flags::empty(), DOUBLE);
    let (point, exact) = (Point::new(op, site, [x, y, 0.0].map(f64::to_bits)), by_mpfr(op, x, y));
    let is_nan = exact.is_nan() && point.value.is_nan();
    let error = if is_nan { 0 } else { point.value.to_bits().abs_diff(exact.to_bits()) };
    // One unit is left for the rounding of MPFR's own result.
    let bound = if point.is_special() { 0 } else { REFERENCE_ULPS - 1 };
    assert!(error <= bound, "{op:?} of {x:e} and {y:e}: {:e} against {exact:e}", point.value);
    error
}

#[test]
fn elementary_functions_agree_with_mpfr() {
    // The reference of `powi` is that of `pow`.
    let ops =
        MathOp::VARIANTS.iter().filter(|&&op| matches!(op, elementary!()) && op != MathOp::PowI);
    let (ops, count) = (ops.collect_vec(), samples() as usize / 4);
    let errors =
        ops.par_iter().flat_map_iter(|&&op| points(op, count).map(move |point| error(op, point)));
    let (functions, worst) = (ops.len(), errors.max().unwrap());
    writeln!(
        std::io::stderr(),
        "MPFR: {functions} functions are within {worst} ULP on {count} inputs each"
    )
    .unwrap();
}
