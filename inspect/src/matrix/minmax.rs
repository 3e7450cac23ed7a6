//! Whether min, max and clamp flush where they must, whatever feeds them. A GPU whose own do not flush
//! needs its compiler to know which operands can be subnormal, and that is easy to get wrong.

use anyhow::Result;
use canonball_findings::Cell;
use canonball_fuzzer::Strict;
use canonball_ir::{
    BlockId, Builder, Denormals, Dialect, Environment, Float, MathOp, Op, Program, Terminator, Type,
};
use canonball_oracle::{Choices, Outcome, Ruling, execute};
use itertools::{Itertools, iproduct};
use strum::VariantArray;

use super::{
    lab::{Lab, name_of_modes, strictest_modes},
    measurement::{Measurement, TestCase, in_words, inputs},
};

/// The first of AMD's does not flush in min and max, and the second does.
const ROUTES: [&str; 5] =
    ["vulkan", "radv(polaris10) | model", "radv(navi21) | model", "opencl", "cuda"];

const FLOAT: Type = Type::float(Float::Single);
const ONE: u64 = 0x3f80_0000;
const HALF: u64 = 0x3f00_0000;
const MINUS: u64 = 0x8000_0000;
const NAN: u64 = 0x7fc0_0000;
/// `x`, `y` and a condition that is true. First the subnormals, then the NaNs, then the zeros.
const ROWS: [[u64; 3]; 8] = [
    [1, HALF, 1],
    [MINUS | 1, HALF, 1],
    [1, MINUS | HALF, 1],
    [MINUS | 1, MINUS | HALF, 1],
    [NAN, HALF, 1],
    [ONE, NAN, 1],
    [0, MINUS, 1],
    [MINUS, 0, 1],
];
const MODES: [(&str, Denormals); 3] = [
    ("flush", Denormals::PRESERVE_SIGN),
    ("preserve", Denormals::IEEE),
    ("no mode", Denormals::DYNAMIC),
];

#[derive(Clone, Copy, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
enum Operation {
    Min,
    Max,
    Clamp,
}

#[derive(Clone, Copy, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
enum Feed {
    Load,
    Constant,
    Select,
    Phi,
    Arithmetic,
    Min,
}

pub(super) fn measure(lab: &Lab) -> Result<Vec<Cell>> {
    let routes = lab.routes(&ROUTES, &[Dialect::Shader, Dialect::Kernel, Dialect::Ptx])?;
    lab.on_each(&routes, |pipeline, bench| {
        let (dialect, strictest) =
            (pipeline.contract().dialect(), strictest_modes(pipeline, bench)?);
        let mut cells = Vec::new();
        for (mode, denormals) in MODES {
            let variants = iproduct!(Operation::VARIANTS, Feed::VARIANTS).collect_vec();
            let case = |&(&operation, &feed): &(&Operation, &Feed)| {
                let program =
                    program(operation, feed, dialect, strictest.with(Float::Single, denormals));
                TestCase::new(format!("{operation}_of_{feed}"), inputs(&program, &ROWS), program)
            };
            let (cases, stem) = (
                variants.iter().map(case).collect_vec(),
                format!("{}-{}", name_of_modes(dialect, strictest), mode.replace(' ', "-")),
            );
            for ((operation, feed), measured) in
                variants.iter().zip(lab.measure(pipeline, bench, &stem, &cases)?)
            {
                cells.push(lab.cell(
                    format!("{operation} of {feed}, {mode}"),
                    pipeline.route.to_string(),
                    &measured,
                    || describe(&measured),
                ));
            }
        }
        Ok(cells)
    })
}

/// The other operands are arithmetic, which a compiler knows to have flushed, so all rests on the `feed` of `x`.
fn program(
    operation: Operation,
    feed: Feed,
    dialect: Dialect,
    environment: Environment,
) -> Program {
    let mut builder = Builder::new(environment);
    let [x, y, condition] = [FLOAT, FLOAT, Type::BOOL].map(|ty| builder.param(ty));
    let [subnormal, half, minus_one] =
        [1, HALF, MINUS | ONE].map(|bits| builder.splat(FLOAT, bits));
    let [min, max] = if dialect == Dialect::Shader {
        [MathOp::FMin, MathOp::FMax]
    } else {
        [MathOp::MinNum, MathOp::MaxNum]
    };
    let mut strict = Strict { builder: &mut builder, dialect };
    let (square, twice) = (strict.math(MathOp::FMul, &[y, y]), strict.math(MathOp::FAdd, &[y, y]));
    let fed = match feed {
        Feed::Load => x,
        Feed::Constant => subnormal,
        Feed::Select => strict.builder.inst(Op::Select, FLOAT, &[condition, x, square]),
        Feed::Phi => {
            let otherwise = strict.builder.start_block();
            let product = strict.math(MathOp::FMul, &[y, half]);
            let then = strict.builder.start_block();
            strict
                .builder
                .terminate(BlockId::ENTRY, Terminator::Branch { condition, then, otherwise });
            strict.builder.terminate(otherwise, Terminator::Jump(then));
            strict.builder.inst(Op::Phi, FLOAT, &[x, product])
        }
        Feed::Arithmetic => strict.math(MathOp::FAdd, &[x, x]),
        Feed::Min => strict.math(min, &[x, square]),
    };
    let result = match operation {
        Operation::Min => strict.math(min, &[fed, twice]),
        Operation::Max => strict.math(max, &[fed, twice]),
        Operation::Clamp => {
            let low = strict.math(MathOp::FMul, &[square, minus_one]);
            strict.clamp([fed, low, square])
        }
    };
    builder.returning(result).expect("it is well typed")
}

fn describe(measured: &Measurement) -> String {
    let results = (0..ROWS.len()).flat_map(|row| measured.result(row)).collect_vec();
    let is_subnormal = |observed: &Outcome| matches!(observed, Outcome::Value(value) if value.bits().any(|bits| Float::Single.is_subnormal(bits)));
    let kept = results[..4]
        .iter()
        .filter(|(observed, _)| is_subnormal(observed))
        .map(|(_, ruling)| ruling.is_forbidden())
        .max();
    let subnormals = match kept {
        Some(true) => "a subnormal is not flushed, and must be",
        Some(false) => "a subnormal is kept",
        None => "a subnormal is flushed",
    };
    // The feed changes `x` and `y`, so show what the operation itself is given.
    let TestCase { program, inputs, .. } = measured.case;
    let reference = execute(program, measured.contract(), Choices::REFERENCE, inputs);
    let (_, last) = program.insts().last().expect("it has the operation");
    let shown = |(row, (observed, ruling)): (usize, &(Outcome, Ruling))| {
        let operands = last.args.iter().map(|&arg| in_words(&reference.value(arg).outcome(row)));
        let wrong = if ruling.is_forbidden() { " (wrong)" } else { "" };
        format!("({}) → {}{wrong}", operands.format(", "), in_words(observed))
    };
    format!("{subnormals}; {}", results.iter().enumerate().skip(4).map(shown).unique().join(", "))
}
