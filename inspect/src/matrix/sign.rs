//! What each driver and translator makes of `sign` and its idioms, at run time and folded.

use anyhow::Result;
use canonball_findings::Cell;
use canonball_fuzzer::{SignIdiom, Strict};
use canonball_ir::{Builder, Dialect, Float, Type};
use canonball_oracle::{Inputs, Standing};
use itertools::Itertools;
use strum::VariantArray;

use super::{
    lab::{Lab, check_command, name_of_modes, strictest_modes},
    measurement::{Measurement, TestCase, in_words, inputs},
};

const ROUTES: [&str; 7] = [
    "vulkan",
    "spirv-opt(-O) | vulkan",
    "spirv-cross | glslang | vulkan",
    "naga | vulkan",
    "radv(navi21) | model",
    "opencl",
    "llvm-spirv(-r) | opt(-O2) | model",
];
const ARGUMENTS: [(&str, u64); 7] = [
    ("NaN", 0x7fc0_0000),
    ("+0", 0),
    ("-0", 0x8000_0000),
    ("+subnormal", 1),
    ("-subnormal", 0x8000_0001),
    ("+inf", 0x7f80_0000),
    ("-inf", 0xff80_0000),
];

pub(super) fn measure(lab: &Lab) -> Result<Vec<Cell>> {
    lab.on_each(&lab.routes(&ROUTES, &[Dialect::Shader, Dialect::Kernel])?, |pipeline, bench| {
        let (dialect, environment) =
            (pipeline.contract().dialect(), strictest_modes(pipeline, bench)?);
        let mut cells = Vec::new();
        for (number, &idiom) in SignIdiom::VARIANTS.iter().enumerate() {
            let mut builder = Builder::new(environment);
            let a = builder.param(Type::float(Float::Single));
            let result = Strict { builder: &mut builder, dialect }.sign(idiom, a);
            let program = builder.returning(result)?;
            let arguments = inputs(&program, &ARGUMENTS.map(|(_, bits)| [bits]));
            let opaque = TestCase::new("opaque".into(), arguments, program);
            let folded = |row: usize| {
                let program = opaque.program.applied_to(&opaque.inputs.row(row));
                TestCase::new(format!("folded{row}"), Inputs::single(&[]), program)
            };
            let folded = (0..ARGUMENTS.len()).map(folded).collect_vec();

            let stem = format!("{number}-{}", name_of_modes(dialect, environment));
            let measured = &lab.measure(pipeline, bench, &stem, std::slice::from_ref(&opaque))?[0];
            let text = || describe((0..ARGUMENTS.len()).map(|row| (measured, row)));
            cells.push(lab.cell(
                idiom.to_string(),
                format!("{}, at run time", pipeline.route),
                measured,
                text,
            ));

            let measurements = lab.measure(pipeline, bench, &format!("{stem}-folded"), &folded)?;
            let worst = measurements
                .iter()
                .max_by_key(|measured| (!measured.results.is_empty(), measured.verdict))
                .expect("there are seven");
            let text = || describe(measurements.iter().map(|measured| (measured, 0)));
            let cell =
                lab.cell(idiom.to_string(), format!("{}, folded", pipeline.route), worst, text);
            cells.push(Cell { command: check_command(&worst.file, None, &pipeline.route), ..cell });
        }
        Ok(cells)
    })
}

/// Given a measurement and a row of it for each of the arguments.
fn describe<'r>(results: impl Iterator<Item = (&'r Measurement<'r>, usize)>) -> String {
    let entry = |((measured, row), (argument, _)): ((&Measurement, usize), (&str, u64))| {
        let Some((observed, ruling)) = measured.result(row) else {
            return ("refused", argument.to_owned());
        };
        let ranges = measured.permitted(row).ranges(0);
        let standing = match ruling.standing {
            Standing::Forbidden => "wrong",
            Standing::Disputed => "disputed",
            _ if ranges
                .iter()
                .filter(|range| range.ruling.standing != Standing::Disputed)
                .map(|range| range.last - range.first + 1)
                .sum::<u64>()
                == 1 =>
            {
                "required"
            }
            _ => "permitted",
        };
        (standing, format!("{argument} → {}", in_words(&observed)))
    };
    let entries = results.zip(ARGUMENTS).map(entry).collect_vec();
    let group = |standing| {
        let own =
            entries.iter().filter(|entry| entry.0 == standing).map(|entry| &entry.1).join(", ");
        (!own.is_empty()).then(|| format!("{standing}: {own}"))
    };
    ["wrong", "disputed", "permitted", "required", "refused"]
        .into_iter()
        .filter_map(group)
        .join("; ")
}
