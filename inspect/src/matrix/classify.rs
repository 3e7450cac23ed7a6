//! What becomes of `llvm.is.fpclass`. It tests bits, and a comparison in its place may see them flushed.

use anyhow::Result;
use canonball_findings::{Cell, Snapshot};
use canonball_ir::{
    Builder, Classes, DenormalMode, Denormals, Dialect, Environment, Float, Op, Program, Resize,
    Scalar, Type,
};
use canonball_oracle::{Choices, execute};
use itertools::Itertools;

use super::{
    lab::{Lab, check_command},
    measurement::{Measurement, TestCase, inputs},
};

const ROUTES: [&str; 5] = [
    "opt(-passes=instcombine) | model",
    "opt(-O2) | llc(-O2) | cpu",
    "llc(-O2 -mtriple=nvptx64-nvidia-cuda) | model",
    "llc(-O0 -mtriple=spirv64-unknown-unknown) | model",
    "opt(-O2) | emit | vulkan",
];
const MODES: [DenormalMode; 3] =
    [DenormalMode::Ieee, DenormalMode::PreserveSign, DenormalMode::Dynamic];
const NAMED: [(&str, Classes); 6] = [
    ("isnan", Classes::NAN),
    ("isinf", Classes::INFINITY),
    ("isfinite", Classes::FINITE),
    ("isnormal", Classes::NORMAL),
    ("issubnormal", Classes::SUBNORMAL),
    ("iszero", Classes::ZERO),
];

pub(super) fn measure(lab: &Lab) -> Result<Vec<Cell>> {
    lab.on_each(&lab.routes(&ROUTES, &[Dialect::Llvm])?, |pipeline, bench| {
        let mut cells = Vec::new();
        for mode in MODES {
            let [scalars, vectors] = [1, 2].map(|lanes| {
                (0..=Classes::all().bits()).map(|mask| case(mask, lanes, mode)).collect_vec()
            });
            let scalars = lab.measure(pipeline, bench, &format!("{mode}-scalar"), &scalars)?;
            let vectors = lab.measure(pipeline, bench, &format!("{mode}-vector"), &vectors)?;
            let named = NAMED.map(|(name, classes)| {
                (name, usize::from(classes.bits())..usize::from(classes.bits()) + 1)
            });
            for (name, masks) in [("all 1,024 masks", 0..scalars.len())].into_iter().chain(named) {
                let twins = &scalars[masks.clone()];
                for (shape, measurements, twins) in
                    [("scalar", twins, None), ("vector", &vectors[masks], Some(twins))]
                {
                    let worst = measurements
                        .iter()
                        .max_by_key(|measured| (!measured.results.is_empty(), measured.verdict))
                        .expect("there is a mask");
                    let cell = lab.cell(
                        format!("{name}, {shape}, {mode}"),
                        pipeline.route.to_string(),
                        worst,
                        || describe(measurements, twins),
                    );
                    let function = (measurements.len() == 1).then_some(worst.case.name.as_str());
                    cells.push(Cell {
                        command: check_command(&worst.file, function, &pipeline.route),
                        ..cell
                    });
                }
            }
        }
        Ok(cells)
    })
}

/// The answer is widened, since a kernel cannot give a boolean. The inputs are both ends of each class.
fn case(mask: u16, lanes: u8, mode: DenormalMode) -> TestCase {
    let (mut builder, ty) = (
        Builder::new(Environment::uniform(Denormals::both(mode))),
        Type::float(Float::Single).with_lanes(lanes),
    );
    let x = builder.param(ty);
    let test = builder.inst(Op::IsFpClass(Classes::from_bits_truncate(mask)), ty.as_bool(), &[x]);
    let result = builder.inst(Op::Resize(Resize::ZExt), ty.with_scalar(Scalar::Int(32)), &[test]);
    let program = builder.returning(result).expect("it is well typed");
    let rows = Float::Single
        .class_ranges()
        .into_iter()
        .flat_map(|(_, first, last)| [[first], [last]])
        .collect_vec();
    TestCase::new(format!("mask_{mask:03x}"), inputs(&program, &rows), program)
}

/// For vectors, the `twins` are the scalar forms of the same masks.
fn describe(measurements: &[Measurement], twins: Option<&[Measurement]>) -> String {
    let count = |what: &str, holds: &dyn Fn(usize, &Measurement) -> bool| {
        let names = measurements
            .iter()
            .enumerate()
            .filter(|&(at, measured)| holds(at, measured))
            .map(|(_, measured)| &measured.case.name)
            .collect_vec();
        match (&names[..], measurements.len()) {
            ([], _) => None,
            (_, 1) => Some(what.to_owned()),
            (_, all) if all == names.len() => Some(format!("{what}: all")),
            ([first, ..], _) => Some(format!("{what}: {}, such as {first}", names.len())),
        }
    };
    let lane = |measured: &Measurement, row| {
        measured.results.first().and_then(|column| column.row_bits(row).next())
    };
    let rows = 0..measurements[0].case.inputs.rows();
    let is_wrong = |measured: &Measurement| measured.wrong_rows().next().is_some();
    let is_read_back = measurements.iter().any(|one| one.outputs.iter().any(Option::is_some));
    let usual =
        if is_read_back { "nothing that flushing changes" } else { "only its results are seen" };
    let mut parts = vec![
        count("wrong", &|_, measured| measured.verdict.is_fileable() && is_wrong(measured)),
        count("no result", &|_, measured| measured.results.is_empty()),
        count("a comparison that flushing changes", &|_, measured| depends_on_flushing(measured))
            .or_else(|| Some(usual.into())),
    ];
    if let Some(twins) = twins {
        let differs = |at: usize, measured: &Measurement| {
            rows.clone().any(|row| {
                lane(measured, row).zip(lane(&twins[at], row)).is_some_and(|(a, b)| a != b)
            })
        };
        let is_split = |program: &Program| {
            program.insts().any(|(_, inst)| matches!(inst.op, Op::ExtractLane(_)))
        };
        parts.push(
            count("differs from the scalar form", &differs)
                .or_else(|| Some("agrees with the scalar form".into())),
        );
        let split = count("split into lanes", &|_, measured| {
            measured.outputs.iter().flatten().any(|output| is_split(&output.program))
        });
        parts.push(split.or_else(|| is_read_back.then(|| "stays a vector".into())));
    }
    parts.into_iter().flatten().join("; ")
}

/// Whether the last readable output would answer otherwise in another denormal mode than its own.
fn depends_on_flushing(measured: &Measurement) -> bool {
    measured.outputs.iter().flatten().next_back().is_some_and(|Snapshot { program, contract }| {
        let run = |denormals| {
            let in_mode =
                program.with_environment(program.environment().with(Float::Single, denormals));
            Choices::STRICT.map(|choices| {
                execute(&in_mode, *contract, choices, &measured.case.inputs).result()
            })
        };
        program.insts().any(|(_, inst)| matches!(inst.op, Op::FCmp(_)))
            && run(Denormals::IEEE) != run(Denormals::PRESERVE_SIGN)
    })
}
