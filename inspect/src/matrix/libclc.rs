//! The rows of the `classify` table for libclc's own class tests, and for `remquo`, which rests on them.

use anyhow::Result;
use canonball_findings::Cell;
use canonball_formats::Artifact;
use canonball_inputs::inputs_for;
use canonball_ir::Op;
use canonball_route::{Route, Step, Tool};
use canonball_runner::Batch;
use itertools::{Itertools, iproduct};

use super::{
    lab::Lab,
    measurement::{Measurement, TestCase, measure_batch},
};

/// It has the generic code, and needs nothing of a vendor's.
const LIBRARY: &str = "nvptx64--.bc";
const ROWS: usize = 512;

pub(super) fn measure(lab: &Lab) -> Result<Vec<Cell>> {
    let toolchains = lab.matrix.toolchains;
    let builds = toolchains
        .files(&["lib/clc", "share/clc", "usr/lib/clc"], LIBRARY)
        .into_iter()
        .filter(|_| lab.matrix.routes.is_empty());
    let rest: Route = "opt(-O2) | cpu".parse()?;
    let linked = |path: std::path::PathBuf| {
        let link = Step::new(Tool::Link, &[&path.display().to_string()]);
        rest.with_stages([link].into_iter().chain(rest.stages.clone()).collect())
    };
    let artifact = Artifact::LlvmIr(callers());
    let (module, routes) = (artifact.open()?, builds.map(linked).collect_vec());
    let case = |(name, _): (&str, usize)| {
        let program = module.program(name)?;
        anyhow::Ok(TestCase::new(name.to_owned(), inputs_for(&program, ROWS, 0), program))
    };
    let cases: Vec<_> = module.functions().into_iter().map(case).try_collect()?;
    lab.on_each(&routes, |pipeline, bench| {
        let functions = cases.iter().map(|case| (case.name.as_str(), &case.program));
        let batch = Batch::excerpted(pipeline, &module, functions, false);
        let measurements = measure_batch(bench, &lab.save("libclc", &artifact)?, batch, &cases)?;
        let cell = |measured: &Measurement| {
            let row = format!(
                "libclc's {}",
                measured.case.name.trim_start_matches("clc_").replace('_', ", ")
            );
            lab.cell(row, pipeline.route.to_string(), measured, || describe(measured))
        };
        Ok(measurements.iter().map(cell).collect())
    })
}

/// A function that calls each built-in by its mangled name. OpenCL lets `remquo` flush, and libclc's does.
fn callers() -> String {
    let shapes = [("scalar", "float", "i32", "f"), ("vector", "<4 x float>", "<4 x i32>", "Dv4_f")];
    let test = |(name, (shape, float, int, mangled)): (&str, (&str, &str, &str, &str))| {
        let callee = format!("{int} @_Z{}{name}{mangled}", name.len());
        format!(
            "declare {callee}({float})\ndefine {int} @clc_{name}_{shape}({float} %x) {{\n  %r = call {callee}({float} %x)\n  ret {int} %r\n}}\n"
        )
    };
    let remquo = |(part, ty, value)| {
        format!(
            "define {ty} @clc_remquo_{part}(float %x, float %y) \"denormal-fp-math-f32\"=\"dynamic,dynamic\" {{\n  %slot = alloca i32\n  \
             %remainder = call float @_Z6remquoffPi(float %x, float %y, ptr %slot)\n  %quotient = load i32, ptr %slot\n  ret {ty} {value}\n}}\n"
        )
    };
    let tests = iproduct!(["isnan", "isinf", "isfinite", "isnormal"], shapes).map(test);
    let remquos =
        [("remainder", "float", "%remainder"), ("quotient", "i32", "%quotient")].map(remquo);
    tests
        .chain(["declare float @_Z6remquoffPi(float, float, ptr)".to_owned()])
        .chain(remquos)
        .join("\n")
}

fn describe(measured: &Measurement) -> String {
    let form = measured.output(0).map_or_else(
        || "its code cannot be read".to_owned(),
        |linked| {
            let tests = linked.insts().filter(|(_, inst)| {
                matches!(inst.op, Op::FCmp(_) | Op::IsFpClass(_) | Op::ICmp(_))
            });
            let shape = |id| if linked.type_of(id).is_vector() { "vector" } else { "scalar" };
            format!(
                "uses {}",
                tests
                    .map(|(id, inst)| format!("{} {}", shape(id), inst.op.name()))
                    .unique()
                    .join(", ")
            )
        },
    );
    let inputs = &measured.case.inputs;
    let wrong = measured.wrong_rows().collect_vec();
    match wrong.first() {
        Some((row, observed)) => format!(
            "{form}; wrong on {} of {} inputs, such as ({}) → {observed}",
            wrong.len(),
            inputs.rows(),
            inputs.row(*row).iter().join(", ")
        ),
        None => format!("{form}; right on {} inputs", inputs.rows()),
    }
}
