//! Each operation by an x86's own instructions, in the mode that the question names.

#![allow(unsafe_code, reason = "Rust has no other way to run an instruction in another mode")]

use std::arch::{
    asm,
    x86_64::{_mm_cvtph_ps, _mm_cvtsi32_si128, _mm_cvtss_f32},
};

use canonball_ir::{Float, MathOp, Op, Relations, Rounding, Scalar, ToIntOp};

use super::Question;

const DEFAULT_MXCSR: u32 = 0x1f80;
const FTZ_AND_DAZ: u32 = 0x8040;
const INEXACT: u32 = 0x20;

pub(super) fn is_available() -> bool {
    is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c")
}

/// The processor has no such mode for half, and OpQuantizeToF16 passes through half.
pub(super) fn can_flush(question: Question) -> bool {
    ![question.from, question.to].contains(&Scalar::Float(Float::Half))
        && question.op != Op::Math(MathOp::Quantize)
}

#[derive(Clone, Copy)]
struct Mode {
    rounding: Rounding,
    flushes: bool,
}

impl Mode {
    const PLAIN: Self = Self { rounding: Rounding::Nearest, flushes: false };

    /// The same two bits serve SSE and the x87.
    const fn rounding_bits(self) -> u32 {
        [0, 3, 2, 1][self.rounding as usize]
    }
}

/// Runs one instruction on xmm0, xmm1 and xmm2, or on rax. Gives xmm0 and whether it was rounded.
macro_rules! sse {
    ($mode:expr, $instruction:expr, $operands:expr) => {{
        let (mode, [mut a, b, c]): (Mode, [u64; 3]) = ($mode, $operands);
        let mut control = [DEFAULT_MXCSR | mode.rounding_bits() << 13 | u32::from(mode.flushes) * FTZ_AND_DAZ, DEFAULT_MXCSR];
        // SAFETY: `is_available` was asked, only `control` is written, and the mode is restored.
        unsafe {
            asm!(
                "ldmxcsr [{0}]", $instruction, "stmxcsr [{0}]", "ldmxcsr [{0} + 4]",
                in(reg) control.as_mut_ptr(), in("rax") a, inout("xmm0") a, in("xmm1") b, in("xmm2") c,
            );
        }
        (a, control[0] & INEXACT != 0)
    }};
}

/// The instruction for float or for double, whose names differ in their last letter.
macro_rules! scalar {
    ($float:expr, $mode:expr, $name:literal, $registers:literal, $operands:expr) => {
        match $float {
            Float::Single => {
                let (bits, inexact) = sse!($mode, concat!($name, "s ", $registers), $operands);
                (bits & 0xffff_ffff, inexact)
            }
            _ => sse!($mode, concat!($name, "d ", $registers), $operands),
        }
    };
}

/// Runs x87 code with `x` on top of `y`, and stores the top as a double and as a float, each rounded
/// once. Also gives the status word, as `fnstsw ax` in the code left it.
macro_rules! x87 {
    ($mode:expr, $x:expr, $y:expr, $($line:literal),*) => {{
        let mut memory: [u64; 4] = [$x, $y, u64::from(0x37f | $mode.rounding_bits() << 10), 0];
        let status: u32;
        // SAFETY: only `memory` is written, and `fninit` restores the stack and the mode.
        unsafe {
            asm!(
                "fldcw [{0} + 16]", "fld qword ptr [{0} + 8]", "fld qword ptr [{0}]", $($line,)*
                "fst qword ptr [{0}]", "fst dword ptr [{0} + 24]", "fninit",
                in(reg) memory.as_mut_ptr(), out("eax") status, out("st(0)") _, out("st(1)") _, out("st(2)") _,
                out("st(3)") _, out("st(4)") _, out("st(5)") _, out("st(6)") _, out("st(7)") _,
            );
        }
        ([memory[3], memory[0]], status)
    }};
}

/// To a double, exactly, or with DAZ to zero.
fn widened(float: Float, mode: Mode, bits: u64) -> u64 {
    match float {
        Float::Half => {
            // SAFETY: `is_available` was asked.
            let single = unsafe { _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128(bits as i32))) };
            f64::from(single).to_bits()
        }
        Float::BFloat => widened(Float::Single, mode, bits << 16),
        Float::Single => sse!(mode, "cvtss2sd xmm0, xmm0", [bits, 0, 0]).0,
        Float::Double => sse!(mode, "mulsd xmm0, xmm1", [bits, 1f64.to_bits(), 0]).0,
    }
}

/// An inexact result is truncated and made odd, so that it can be rounded again as if for the first time.
fn to_odd(mode: Mode, compute: impl Fn(Mode) -> (u64, bool)) -> u64 {
    match compute(mode) {
        (exact, false) => exact,
        _ => compute(Mode { rounding: Rounding::TowardZero, ..mode }).0 | 1,
    }
}

fn narrowed(float: Float, mode: Mode, double: u64) -> u64 {
    let single = |mode| sse!(mode, "cvtsd2ss xmm0, xmm0", [double, 0, 0]);
    match float {
        Float::Half => {
            sse!(mode, "vcvtps2ph xmm0, xmm0, 4", [to_odd(mode, single), 0, 0]).0 & 0xffff
        }
        Float::BFloat => unreachable!("the processor cannot round to bfloat"),
        Float::Single => single(mode).0 & 0xffff_ffff,
        Float::Double => widened(float, mode, double),
    }
}

/// The operations that SSE has an instruction for.
fn basic(op: MathOp, float: Float, mode: Mode, [a, b, c]: [u64; 3]) -> Option<(u64, bool)> {
    let whole =
        |rounding| scalar!(float, Mode { rounding, ..mode }, "rounds", "xmm0, xmm0, 4", [a, b, c]);
    Some(match op {
        MathOp::FAdd => scalar!(float, mode, "adds", "xmm0, xmm1", [a, b, c]),
        MathOp::FSub => scalar!(float, mode, "subs", "xmm0, xmm1", [a, b, c]),
        MathOp::FMul => scalar!(float, mode, "muls", "xmm0, xmm1", [a, b, c]),
        MathOp::FDiv => scalar!(float, mode, "divs", "xmm0, xmm1", [a, b, c]),
        MathOp::Rcp => scalar!(float, mode, "divs", "xmm0, xmm1", [float.one(), a, c]),
        MathOp::Fma => scalar!(float, mode, "vfmadd213s", "xmm0, xmm1, xmm2", [a, b, c]),
        MathOp::Sqrt => scalar!(float, mode, "sqrts", "xmm0, xmm0", [a, b, c]),
        MathOp::Fract => {
            scalar!(float, mode, "subs", "xmm0, xmm1", [a, whole(Rounding::Down).0, c])
        }
        MathOp::Floor => (whole(Rounding::Down).0, false),
        MathOp::Ceil => (whole(Rounding::Up).0, false),
        MathOp::FTrunc => (whole(Rounding::TowardZero).0, false),
        MathOp::RoundEven => (whole(Rounding::Nearest).0, false),
        _ => return None,
    })
}

pub(super) fn answer(question: Question, operands: [u64; 3]) -> Option<u64> {
    let Question { op, from, to, rounding, flushes } = question;
    let mode = Mode { rounding, flushes };
    let doubles = operands.map(|bits| from.format().map_or(0, |float| widened(float, mode, bits)));
    let (Op::Math(op), Scalar::Float(to)) = (op, to) else { return integer(question, doubles) };
    let bits = match basic(op, Float::Double, mode, doubles) {
        Some(_) if to == Float::Half => narrowed(
            to,
            mode,
            to_odd(mode, |mode| basic(op, Float::Double, mode, doubles).unwrap()),
        ),
        Some(_) => basic(op, to, mode, operands)?.0,
        None if from.format().is_none() => {
            from_integer(op == MathOp::SiToFp, from, to, mode, operands[0])
        }
        None => composed(op, to, mode, doubles, operands[1] as i32),
    };
    Some(bits).filter(|&bits| !to.is_nan(bits))
}

fn from_integer(is_signed: bool, from: Scalar, to: Float, mode: Mode, bits: u64) -> u64 {
    let integer = if is_signed { from.signed(bits) as u64 } else { bits };
    // The x87 loads a signed integer exactly, and adding 2^64 makes it unsigned.
    let offset: f64 =
        if !is_signed && (integer as i64) < 0 { 18_446_744_073_709_551_616.0 } else { -0.0 };
    let (stored, _) =
        x87!(mode, integer, offset.to_bits(), "fstp st(0)", "fild qword ptr [{0}]", "faddp");
    match to {
        _ if integer == 0 => 0,
        // Whatever a double cannot hold is far beyond half.
        Float::Half => narrowed(to, mode, stored[1]),
        _ => stored[to as usize - 1],
    }
}

fn remainder(to_nearest: bool, x: u64, y: u64) -> (f64, u32) {
    let ([_, rest], status) = match to_nearest {
        true => x87!(Mode::PLAIN, x, y, "2:", "fprem1", "fnstsw ax", "test ah, 4", "jnz 2b"),
        false => x87!(Mode::PLAIN, x, y, "2:", "fprem", "fnstsw ax", "test ah, 4", "jnz 2b"),
    };
    (f64::from_bits(rest), (status >> 8 & 1) << 2 | (status >> 14 & 1) << 1 | status >> 9 & 1)
}

/// As `frexp` counts it, for a finite number that is not zero.
fn exponent(x: u64) -> f64 {
    f64::from_bits(x87!(Mode::PLAIN, x, 0, "fxtract", "fstp st(0)").0[1]) + 1.0
}

/// The operations that take the x87, or several instructions.
fn composed(op: MathOp, to: Float, mode: Mode, [a, b, _]: [u64; 3], power: i32) -> u64 {
    let (x, y) = (f64::from_bits(a), f64::from_bits(b));
    let scaled = |power: f64| {
        let (stored, _) = x87!(mode, a, power.to_bits(), "fscale");
        if to == Float::Half {
            narrowed(to, mode, stored[1])
        } else {
            narrowed(to, mode, widened(to, mode, stored[to as usize - 1]))
        }
    };
    let lesser = |x: f64, y: f64| x < y || x == y && x.is_sign_negative();
    let value = match op {
        MathOp::Ldexp => return scaled(power.clamp(-5000, 5000).into()),
        MathOp::Frexp if x.is_finite() && x != 0.0 => return scaled(-exponent(a)),
        MathOp::FRem => remainder(false, a, b).0,
        MathOp::Remainder => remainder(true, a, b).0,
        MathOp::FMod => match remainder(false, a, b).0 {
            rest if rest == 0.0 || x.is_sign_negative() == y.is_sign_negative() => rest,
            rest => rest + y,
        },
        // Extended precision has room for the half, and truncating the sum cannot carry.
        MathOp::Round => {
            let truncating = Mode { rounding: Rounding::TowardZero, ..mode };
            f64::from_bits(
                x87!(truncating, a, 0.5f64.copysign(x).to_bits(), "faddp", "frndint").0[1],
            )
        }
        MathOp::Minimum | MathOp::Maximum if x.is_nan() || y.is_nan() => f64::NAN,
        MathOp::Minimum | MathOp::MinimumNum => {
            if y.is_nan() || lesser(x, y) {
                x
            } else {
                y
            }
        }
        MathOp::Maximum | MathOp::MaximumNum => {
            if y.is_nan() || lesser(y, x) {
                x
            } else {
                y
            }
        }
        MathOp::Sign if x == 0.0 => x,
        MathOp::Sign => f64::from(x > 0.0) - f64::from(x < 0.0),
        MathOp::Saturate => f64::from_bits(
            sse!(mode, "maxsd xmm0, xmm1; minsd xmm0, xmm2", [a, 0, 1f64.to_bits()]).0,
        ),
        MathOp::Quantize if x.abs() < 1.0 / 16384.0 => 0f64.copysign(x),
        MathOp::Quantize => {
            f64::from_bits(widened(Float::Half, mode, narrowed(Float::Half, mode, a)))
        }
        _ => x,
    };
    narrowed(to, mode, value.to_bits())
}

fn integer(Question { op, to, rounding, .. }: Question, [a, b, _]: [u64; 3]) -> Option<u64> {
    let (x, y) = (f64::from_bits(a), f64::from_bits(b));
    let value = match op {
        Op::FCmp(holds) => {
            let relations = [
                (Relations::LESS, x < y),
                (Relations::EQUAL, x == y),
                (Relations::UNORDERED, x.is_nan() || y.is_nan()),
            ];
            relations.iter().any(|&(relation, is_so)| is_so && holds.contains(relation)).into()
        }
        Op::ToInt(ToIntOp::FrexpExponent) => {
            x.is_finite().then(|| if x == 0.0 { 0 } else { exponent(a) as i128 })?
        }
        Op::ToInt(ToIntOp::RemQuo) => {
            let (rest, quotient) = remainder(true, a, b);
            let sign = if x.is_sign_negative() == y.is_sign_negative() { 1 } else { -1 };
            (!rest.is_nan()).then(|| sign * i128::from(quotient))?
        }
        _ => {
            let whole = f64::from_bits(
                sse!(Mode { rounding, flushes: false }, "roundsd xmm0, xmm0, 4", [a, 0, 0]).0,
            );
            let least =
                if op == Op::ToInt(ToIntOp::FpToSi) { -i128::from(to.sign_bit()) } else { 0 };
            (whole as i128).clamp(least, least + i128::from(to.mask()))
        }
    };
    Some(value as u64 & to.mask())
}
