//! Programs whose answers are known, and the same on every conforming device. One that gets any of
//! them wrong is broken, or is not being driven correctly, and its findings would mean nothing.

use anyhow::{Result, bail, ensure};
use canonball_findings::{Results, Run};
use canonball_formats::llvm::read_program;
use canonball_ir::{Dialect, Literal, Program};
use canonball_oracle::{Column, Inputs};
use canonball_route::{Executor, Route};
use itertools::Itertools;

use crate::{Batch, Device, Pipeline, Start, Toolchains, Workbench};

/// Many workgroups, and the last one not full.
const ROWS: usize = 1000;
const ROUNDS: usize = 3;

/// A name, a function, and inputs with their answers. `T` is each float type, and `I` each integer one.
const KNOWN: [(&str, &str, [[&str; 2]; 2]); 8] = [
    (
        "arithmetic",
        "T @f0(T %x, T %y) { %s = fadd T %x, %y  %p = fmul T %s, 4.0  %r = fsub T %p, %x  ret T %r }",
        [["1.5, 2.25", "13.5"], ["-8, 0.5", "-22"]],
    ),
    (
        "integer arithmetic",
        "I @f0(I %x, I %y) { %p = mul I %x, %y  %s = shl I %p, 2  %r = xor I %s, %y  ret I %r }",
        [["7, 9", "245"], ["-1, 3", "-9"]],
    ),
    (
        "a comparison",
        "T @f0(T %x, T %y) { %c = fcmp olt T %x, %y  %r = select i1 %c, T %x, T 3.0  ret T %r }",
        [["1, 2", "1"], ["2, 1", "3"]],
    ),
    (
        "a branch",
        "T @f0(T %x, i1 %c) { a: br i1 %c, label %b, label %j  b: %n = fneg T %x  br label %j  j: %r = phi T [%x, %a], [%n, %b]  ret T %r }",
        [["5, 0x1", "-5"], ["6, 0x0", "6"]],
    ),
    (
        "lanes",
        "<2 x T> @f0(<3 x T> %x) { %r = shufflevector <3 x T> %x, <3 x T> %x, <2 x i32> <i32 2, i32 0>  ret <2 x T> %r }",
        [["<1 2 3>", "<3 1>"], ["<-4 5 6>", "<6 -4>"]],
    ),
    (
        "a conversion to an integer",
        "i32 @f0(T %x) { %r = fptosi T %x to i32  ret i32 %r }",
        [["-2.75", "-2"], ["100.5", "100"]],
    ),
    (
        "a conversion from an integer",
        "T @f0(i32 %x) { %r = sitofp i32 %x to T  ret T %r }",
        [["-3", "-3"], ["1024", "1024"]],
    ),
    (
        "a class test on bits",
        "i1 @f0(float %x) { %r = call i1 @llvm.is.fpclass.f32(float %x, i32 128)  ret i1 %r }",
        [["0x00000001", "0x1"], ["0x00800000", "0x0"]],
    ),
];

struct KnownAnswers {
    name: String,
    program: Program,
    inputs: Inputs,
    answers: Vec<Literal>,
}

fn known() -> Result<Vec<KnownAnswers>> {
    let in_types =
        KNOWN.iter().cartesian_product([("half", "i16"), ("float", "i32"), ("double", "i64")]);
    let read = |((name, text, rows), (float, int)): (&(&str, &str, [[&str; 2]; 2]), _)| {
        let program = read_program(&format!(
            "define {}",
            text.replace('T', float).replace('I', int).replace("  ", "\n")
        ))?;
        let column = |(position, param): (usize, &canonball_ir::Value)| {
            let parse = |[input, _]: &[&str; 2]| {
                Literal::parse(
                    Literal::split_list(input).nth(position).unwrap_or_default(),
                    param.ty,
                )
            };
            let values: Vec<_> = rows.iter().map(parse).try_collect()?;
            let cells = (0..param.ty.lane_count()).flat_map(|lane| {
                values.iter().cycle().take(ROWS).flat_map(move |value| value.lanes[lane].bits())
            });
            anyhow::Ok(Column::new(param.ty, cells.collect()))
        };
        anyhow::Ok(KnownAnswers {
            name: format!("{name} on {}", program.params()[0].ty.scalar),
            inputs: Inputs::new(program.params().iter().enumerate().map(column).try_collect()?),
            answers: rows
                .iter()
                .map(|[_, answer]| Literal::parse(answer, program.result_type()))
                .try_collect()?,
            program,
        })
    };
    Ok(in_types
        .map(read)
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .unique_by(|known| known.name.clone())
        .collect())
}

/// The number of programs that the device got right, or what it got wrong.
pub fn self_test(device: &Device, toolchains: &Toolchains) -> Result<usize> {
    let route = Route::new(Vec::new(), Executor::Driver(device.api));
    let pipeline =
        Pipeline::plan(&route, &Start::of(Dialect::Llvm), Some(device.clone()), toolchains)?;
    let known =
        known()?.into_iter().filter(|known| pipeline.can_carry(&known.program)).collect_vec();
    let inputs_of = |member: usize| known[member].inputs.clone();
    let batch = Batch::written(&pipeline, known.iter().map(|known| &known.program)).on(&inputs_of);
    let bench = Workbench::new(&toolchains.settings)?;
    let check = |member: usize, run: Run| {
        let KnownAnswers { name, inputs, answers, .. } = &known[member];
        let columns = match run.results {
            Results::Columns(columns) => columns,
            Results::Failed(_, failure) => bail!("{name} fails: {}", failure.message),
            _ => bail!("{name} gives no result"),
        };
        for (row, answer) in answers.iter().cycle().take(ROWS).enumerate() {
            let given = columns[0].literal(row);
            ensure!(
                given == *answer,
                "{name} gives {given} for ({}), and not {answer}",
                inputs.row(row).iter().join(", ")
            );
        }
        Ok(())
    };
    for _ in 0..ROUNDS {
        bench.run(&batch, check)?;
        ensure!(bench.take_restarts() == 0, "its driver failed and had to be restarted");
    }
    Ok(known.len())
}
