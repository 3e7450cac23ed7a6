//! The elementary functions. Their reference is the `libm` crate's, in double, which the tests hold to
//! `REFERENCE_ULPS` of MPFR's.

use canonball_ir::{Float, MathOp, Rounding, Scalar};

use crate::{contract::Site, real::Real};

/// One function at one point.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub(crate) op: MathOp,
    pub(crate) x: f64,
    /// `x` again for a function of one operand.
    pub(crate) y: f64,
    pub(crate) value: f64,
}

impl Point {
    pub(crate) fn new(op: MathOp, site: Site, [a, b, _]: [u64; 3]) -> Self {
        use MathOp::*;
        let number = |scalar: Scalar, bits| match scalar {
            Scalar::Float(float) => float.to_f64(bits),
            Scalar::Int(_) => scalar.signed(bits) as f64,
        };
        let x = number(site.from, a);
        let y = if op.row().arity == Some(2) { number(site.last, b) } else { x };
        let value = match op {
            Pow | PowI => libm::pow(x, y),
            Exp => libm::exp(x),
            Exp2 => libm::exp2(x),
            Exp10 => libm::pow(10.0, x),
            Expm1 => libm::expm1(x),
            Log => libm::log(x),
            Log2 => libm::log2(x),
            Log10 => libm::log10(x),
            Log1p => libm::log1p(x),
            Sin => libm::sin(x),
            Cos => libm::cos(x),
            Tan => libm::tan(x),
            Asin => libm::asin(x),
            Acos => libm::acos(x),
            Atan => libm::atan(x),
            Atan2 => libm::atan2(x, y),
            Sinh => libm::sinh(x),
            Cosh => libm::cosh(x),
            Tanh => libm::tanh(x),
            Asinh => libm::asinh(x),
            Acosh if x < 1.0 => f64::NAN,
            Acosh => libm::acosh(x),
            Atanh => libm::atanh(x),
            Cbrt => libm::cbrt(x),
            Hypot => libm::hypot(x, y),
            Erf => libm::erf(x),
            _ => unreachable!("{} is no elementary function", op.row().name),
        };
        Self { op, x, y, value }
    }

    /// Whether C17, F.10, gives the result exactly, as OpenCL's "Edge Case Behavior" then does too.
    pub(crate) fn is_special(self) -> bool {
        let Self { op, x, y, value } = self;
        let is_edge = |number: f64| number == 0.0 || !number.is_finite();
        let is_root_or_pole = op.row().arity == Some(1) && x.abs() == 1.0 && is_edge(value);
        value.is_nan()
            || (is_edge(x) || is_edge(y)) && (is_edge(value) || value.abs() == 1.0)
            || is_root_or_pole
            || op == MathOp::Pow && x == 1.0
    }

    /// A result that is beyond double's range is still no zero and no infinity.
    pub(crate) fn real(self) -> Real {
        let beyond =
            |power| Real::integer(1).scaled(power).with_sign(self.value.is_sign_negative());
        match self.value.abs() {
            0.0 if !self.is_special() => beyond(-1200),
            f64::INFINITY if !self.is_special() => beyond(1200),
            _ => Real::of(self.value),
        }
    }

    /// The least and greatest magnitude that `powi` can have. LangRef, "llvm.powi", leaves its order of
    /// multiplications open, and each factor may be rounded twice: as a reciprocal, and in its product.
    pub(crate) fn repeated_product(self, float: Float, rounding: Rounding) -> [f64; 2] {
        let (unit, least) = (epsilon(float), float.to_f64(float.min_normal()));
        let [a, b] =
            [-2.0, 2.0].map(|units| libm::pow(self.x.abs() * (1.0 + units * unit), self.y));
        let (low, high) = (a.min(b).min(self.value.abs()), a.max(b).max(self.value.abs()));
        // A negative power is the reciprocal of a positive one, which may overflow or be flushed.
        let is_inverted = self.y < 0.0;
        // IEEE 754, 7.4: in a directed mode an overflow may stop at the largest number.
        let high =
            if is_inverted && rounding != Rounding::Nearest { high.max(least) } else { high };
        [
            if is_inverted && low < least { 0.0 } else { low },
            if is_inverted && high * least >= 1.0 { f64::INFINITY } else { high },
        ]
    }

    /// The error that Vulkan's "Precision of Individual Operations" allows, or `None` where it has no
    /// bound. A relative error and an absolute one are added, which keeps the bound monotonic.
    pub(crate) fn shader_error(self, float: Float) -> Option<f64> {
        use MathOp::*;
        let (Self { op, x, y, value }, is_half) = (self, float == Float::Half);
        let (unit, least) = (epsilon(float), float.to_f64(float.min_normal()));
        let of_exp = |power: f64| (3.0 + 2.0 * power.abs().min(4096.0)) * unit;
        let of_log =
            |value: f64| 3.0 * unit * value.abs() + libm::exp2(if is_half { -7.0 } else { -21.0 });
        let relative =
            |error: f64| error * value.abs().clamp(least, 2.0 * float.to_f64(float.infinity() - 1));
        Some(match op {
            Exp | Exp2 => relative(of_exp(x)),
            Log | Log2 => of_log(value),
            Sin | Cos if x.abs() <= std::f64::consts::PI => {
                libm::exp2(if is_half { -7.0 } else { -11.0 })
            }
            // Inherited from exp2(y * log2(x)).
            Pow => {
                let (logarithm, power) = (libm::log2(x), y * libm::log2(x));
                let drift = y.abs() * of_log(logarithm) + 2.0 * unit * power.abs();
                (drift < 0.5).then(|| relative(2.0 * (libm::exp2(drift) - 1.0 + of_exp(power))))?
            }
            // Inherited from sinh(x) / cosh(x), and those from exp, which must not overflow even of 2x.
            Tanh if x.abs() < f64::from(float.bias()) / 3.0 => 4.0 * of_exp(2.0 * x) + 16.0 * unit,
            _ => return None,
        })
    }
}

/// The gap above 1.
pub(crate) fn epsilon(float: Float) -> f64 {
    float.to_f64(float.one() + 1) - 1.0
}
