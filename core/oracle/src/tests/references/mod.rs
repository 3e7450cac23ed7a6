//! Both tiers against two references that share no code with them: the processor and MPFR.
//! `CANONBALL_SAMPLES` sets the inputs for each operation and width; `./x references` runs ten million.

mod functions;
#[cfg(target_arch = "x86_64")]
mod hardware;
mod mpfr;
mod operands;

use std::io::Write;

use canonball_ir::{
    Builder, Denormals, Dialect, Environment, Flags, Float, MathOp, Op, Program, Relations,
    Rounding, Scalar, ToIntOp, Type, Typing, elementary,
};
use itertools::Itertools;
use rayon::prelude::*;
use strum::VariantArray;

use crate::{
    Choices, Column, Contract, Freedom, Inputs, Outcome, Permitted, Standing, arithmetic,
    contract::Site, execute,
};

const LLVM: Contract = Contract::of(Dialect::Llvm);
const CHUNK: u64 = 1 << 10;
/// An exact set costs far more than a result, so only one row in so many has one made.
const ROWS_PER_SET: usize = 64;

/// One operation in one mode.
#[derive(Clone, Copy, Debug)]
struct Question {
    op: Op,
    from: Scalar,
    to: Scalar,
    rounding: Rounding,
    /// With FTZ and DAZ.
    flushes: bool,
}

/// `None` is a NaN, or an integer that is not fixed.
type Reference = fn(Question, [u64; 3]) -> Option<u64>;

impl Question {
    fn program(self) -> Program {
        let modes = if self.flushes { Denormals::PRESERVE_SIGN } else { Denormals::IEEE };
        let mut builder = Builder::new(Environment::uniform(modes));
        let scalar = |position| {
            if position == 1 && self.op == Op::Math(MathOp::Ldexp) {
                Scalar::Int(32)
            } else {
                self.from
            }
        };
        let args = (0..self.op.arity().unwrap())
            .map(|n| builder.param(Type { scalar: scalar(n), lanes: 1 }))
            .collect_vec();
        let flags = self.rounding.flag() | Flags::SAT.when(matches!(self.op, Op::ToInt(_)));
        let result = builder.flagged(self.op, flags, Type { scalar: self.to, lanes: 1 }, &args);
        builder.returning(result).unwrap()
    }

    /// Each operation on each width, rounding to nearest.
    fn all(formats: &[Float]) -> Vec<Self> {
        use MathOp::*;
        // These are made of the others, or depend on the contract. Quantize is on float only.
        let left_out = [
            FMulAdd,
            FMulLegacy,
            FmaLegacy,
            Rsqrt,
            FMed3,
            Rint,
            NearbyInt,
            MinNum,
            MaxNum,
            FMin,
            FMax,
            FClamp,
            NClamp,
            Quantize,
            Canonicalize,
            FDim,
            Step,
        ];
        let uniform = MathOp::VARIANTS.iter().copied().filter(|op| {
            matches!(op.row().typing, Typing::Floats | Typing::FloatAndInt)
                && !left_out.contains(op)
                && !matches!(op, elementary!())
        });
        let mut all =
            vec![(Op::Math(Quantize), Scalar::Float(Float::Single), Scalar::Float(Float::Single))];
        let formats = formats.iter().copied().map(Scalar::Float);
        for float in formats.clone() {
            all.extend(uniform.clone().map(|op| (Op::Math(op), float, float)));
            all.extend(
                [ToIntOp::FrexpExponent, ToIntOp::RemQuo]
                    .map(|op| (Op::ToInt(op), float, Scalar::Int(32))),
            );
            all.extend(
                [Relations::LESS, Relations::EQUAL | Relations::UNORDERED]
                    .map(|holds| (Op::FCmp(holds), float, Scalar::BOOL)),
            );
            for other in formats.clone().filter(|other| other.width() != float.width()) {
                all.push((
                    Op::Math(if other.width() > float.width() { FpExt } else { FpTrunc }),
                    float,
                    other,
                ));
            }
            for int in [16, 32, 64].map(Scalar::Int) {
                all.extend([SiToFp, UiToFp].map(|op| (Op::Math(op), int, float)));
                all.extend(
                    [ToIntOp::FpToSi, ToIntOp::FpToUi].map(|op| (Op::ToInt(op), float, int)),
                );
            }
        }
        all.into_iter()
            .map(|(op, from, to)| Self {
                op,
                from,
                to,
                rounding: Rounding::Nearest,
                flushes: false,
            })
            .collect()
    }

    fn roundings(self) -> &'static [Rounding] {
        use MathOp::*;
        match self.op {
            Op::Math(
                FAdd | FSub | FMul | FDiv | Fma | Sqrt | Rcp | Ldexp | FpTrunc | SiToFp | UiToFp,
            )
            | Op::ToInt(ToIntOp::FpToSi | ToIntOp::FpToUi) => &Rounding::ALL,
            _ => &[Rounding::Nearest],
        }
    }

    /// Whether it takes a single value of 16 bits, and so can be given them all.
    fn is_exhaustible(self) -> bool {
        self.op.arity() == Some(1) && self.from.width() == 16
    }

    /// Checks one chunk of inputs, and returns how many.
    fn compare(self, reference: Reference, rows: &[[u64; 3]]) -> usize {
        let program = self.program();
        let column = |(n, param): (usize, &canonball_ir::Value)| {
            Column::new(param.ty, rows.iter().map(|row| row[n]).collect())
        };
        let inputs = Inputs::new(program.params().iter().enumerate().map(column).collect());
        let fast = execute(&program, LLVM, Choices::REFERENCE, &inputs).result();
        let (id, inst) = program.insts().next().unwrap();
        let site = Site::of(&program, inst, program.type_of(id));
        let rules = LLVM.rules(site, program.environment()).unwrap();
        let number = |bits: u64| {
            Some(bits).filter(|&bits| !self.to.format().is_some_and(|float| float.is_nan(bits)))
        };

        for (row, &operands) in rows.iter().enumerate() {
            let expected = reference(self, operands);
            let software = match self.op {
                _ if self.flushes => None,
                Op::Math(
                    MathOp::MinimumNum | MathOp::MaximumNum | MathOp::Minimum | MathOp::Maximum,
                ) => None,
                Op::Math(op) => Some(arithmetic::rounded(op, site, &rules, operands)),
                Op::ToInt(op) => Some(arithmetic::whole(op, site, &rules, operands)),
                _ => None,
            };
            assert_eq!(
                software.unwrap_or(expected),
                expected,
                "software: {self:?} on {operands:x?}"
            );

            let is_open = expected.is_none() && self.to.format().is_none();
            let is_same = is_open || number(fast.bits[row]) == expected;
            if !is_same || row % ROWS_PER_SET == 0 || self.is_exhaustible() {
                let bits = expected.unwrap_or(fast.bits[row]);
                let observed = Outcome::Value(canonball_ir::Literal::splat(fast.ty(), bits));
                let ruling = Permitted::of(&program, LLVM, &inputs.row(row)).judge(&observed);
                // x86 tests for tininess with an unbounded exponent, and so flushes a little more.
                let is_early = self.flushes
                    && ruling.standing == Standing::Legal
                    && ruling.freedoms.contains(Freedom::EarlyTininess);
                let is_right =
                    is_same && (is_open || ruling.standing == Standing::Agree) || is_early;
                assert!(
                    is_right,
                    "{self:?} on {operands:x?}: {:x} against {expected:x?}, {ruling:?}",
                    fast.bits[row]
                );
            }
        }
        rows.len()
    }
}

fn samples() -> u64 {
    std::env::var("CANONBALL_SAMPLES").map_or(8 * CHUNK, |count| count.parse().unwrap())
}

/// `can_flush` says whether a question is also asked with flushing.
fn agree_with(
    name: &str,
    formats: &[Float],
    reference: Reference,
    can_flush: fn(Question) -> bool,
) {
    let questions = Question::all(formats);
    let chunks = questions.iter().zip(0..).flat_map(|(&question, seed): (_, u64)| {
        let count = if question.is_exhaustible() { 1 << 16 } else { samples() };
        (0..count.div_ceil(CHUNK)).map(move |chunk| (question, seed << 32 | chunk))
    });
    let compare = |(question, seed): (Question, u64)| {
        let rows = match question.is_exhaustible() {
            true => (0..CHUNK).map(|row| [(seed as u32 as u64) * CHUNK + row, 0, 0]).collect(),
            false => operands::hard(question, CHUNK as usize, seed),
        };
        let flushing = [false, true].into_iter().filter(|&flushes| !flushes || can_flush(question));
        let mut modes = question.roundings().iter().cartesian_product(flushing).collect_vec();
        // There is a conversion for each integer width, so they take their modes in turn.
        if !question.is_exhaustible()
            && question.from.format().is_some() != question.to.format().is_some()
        {
            modes = vec![modes[seed as usize % modes.len()]];
        }
        modes
            .into_iter()
            .map(|(&rounding, flushes)| {
                Question { rounding, flushes, ..question }.compare(reference, &rows)
            })
            .sum::<usize>()
    };
    let compared: usize = chunks.collect_vec().into_par_iter().map(compare).sum();
    writeln!(
        std::io::stderr(),
        "{name}: {compared} results of {} operations and widths agree",
        questions.len()
    )
    .unwrap();
}

#[test]
fn arithmetic_agrees_with_mpfr() {
    agree_with("MPFR", &Float::ALL, mpfr::answer, |_| false);
}

#[test]
fn arithmetic_agrees_with_the_hardware() {
    #[cfg(target_arch = "x86_64")]
    if hardware::is_available() {
        return agree_with("The hardware", &Float::IEEE, hardware::answer, hardware::can_flush);
    }
    writeln!(std::io::stderr(), "SKIPPED: the hardware reference needs x86 with FMA and F16C")
        .unwrap();
}
