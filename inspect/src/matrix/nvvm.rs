//! What each release of LLVM makes of each `llvm.nvvm.*` intrinsic, in InstCombine and in the back end.

use anyhow::Result;
use canonball_findings::{Answer, Cell};
use canonball_formats::{expresses, llvm, spelling};
use canonball_inputs::inputs_for;
use canonball_ir::{
    Builder, Denormals, Dialect, Environment, Flags, Float, MathOp, Op, Program, Rounding, Type,
};
use canonball_oracle::Verdict;
use canonball_route::{Binary, Executor, Route};
use canonball_runner::Pipeline;
use itertools::{Itertools, iproduct, izip};

use super::{
    lab::Lab,
    measurement::{Measurement, TestCase},
};

const ROWS: usize = 256;
const MODES: [(&str, Denormals); 2] =
    [("ieee", Denormals::IEEE), ("preserve-sign", Denormals::PRESERVE_SIGN)];

pub(super) fn measure(lab: &Lab) -> Result<Vec<Cell>> {
    let route = |version| {
        format!(
            "opt@{version}(-passes=instcombine -mtriple=nvptx64-nvidia-cuda) | llc@{version}(-O2 -mtriple=nvptx64-nvidia-cuda) | model"
        )
    };
    let defaults = lab
        .matrix
        .toolchains
        .all(&Binary::Opt)
        .into_iter()
        .rev()
        .map(|tool| route(tool.version))
        .collect_vec();
    let calls = calls();
    lab.on_each(
        &lab.routes(&defaults.iter().map(String::as_str).collect_vec(), &[Dialect::Llvm])?,
        |pipeline, bench| {
            // The back end can happen to undo a wrong fold, as by saturating where there is poison.
            let stages = pipeline.route.stages.iter().take(1).cloned().collect();
            let first_alone = Route::new(stages, Executor::Model);
            let folder = Pipeline::all(&first_alone, lab.matrix.toolchains).swap_remove(0)?;
            let mut cells = Vec::new();
            for (mode, denormals) in MODES {
                let case = |(row, program): &(String, Program)| {
                    let program =
                        program.with_environment(Environment::IEEE.with(Float::Single, denormals));
                    let words = row.split(|c: char| !c.is_ascii_alphanumeric());
                    let name = words.filter(|word| !word.is_empty()).join("_");
                    TestCase::new(name, inputs_for(&program, ROWS, 0), program)
                };
                let cases = calls.iter().map(case).collect_vec();
                let [folded, compiled] =
                    [&folder, pipeline].map(|pipeline| lab.measure(pipeline, bench, mode, &cases));
                for ((row, _), folded, compiled) in izip!(&calls, &folded?, &compiled?) {
                    let judged = if folded.verdict.is_fileable() { folded } else { compiled };
                    let column = format!("{}, {mode}", pipeline.route);
                    cells
                        .push(lab.cell(row.clone(), column, judged, || describe(compiled, judged)));
                }
            }
            Ok(cells)
        },
    )
}

type Intrinsic = (Op, Float, u8, Flags);

/// The operand after `x`.
#[derive(Clone, Copy)]
enum Second {
    Argument,
    Constant(f64),
    Same,
}

/// Each intrinsic on arguments. Some also with an operand that changes nothing, since after a fold to
/// generic IR the next fold removes the whole operation.
fn calls() -> Vec<(String, Program)> {
    let roundings = [Flags::empty()].into_iter().chain(Rounding::ALL.map(Rounding::flag));
    let flags = iproduct!(roundings, [Flags::empty(), Flags::FTZ])
        .map(|(rounding, flush)| rounding | flush);
    let forms = |intrinsic @ (op, _, _, flags): Intrinsic| {
        let neutral = match (op, flags.rounding()) {
            (Op::Math(MathOp::FAdd), Some(Rounding::Nearest)) => Some(Second::Constant(-0.0)),
            (Op::Math(MathOp::FMul | MathOp::FDiv), Some(Rounding::Nearest)) => {
                Some(Second::Constant(1.0))
            }
            (Op::Math(MathOp::MinNum | MathOp::MaxNum), _) => Some(Second::Same),
            _ => None,
        };
        [Second::Argument]
            .into_iter()
            .chain(neutral)
            .filter_map(move |second| call(intrinsic, second))
    };
    let intrinsics = iproduct!(Op::all(), [Float::Single, Float::Double], [32, 64], flags);
    intrinsics.flat_map(forms).unique_by(|(row, _)| row.clone()).collect()
}

/// With its row's name. `None` if there is no such intrinsic. `width` is that of its integer, if it has one.
fn call((op, float, width, flags): Intrinsic, second: Second) -> Option<(String, Program)> {
    let (operands, result) = op.usual_types(Type::float(float));
    let widened = |ty: Type| if ty.is_float() { ty } else { Type::int(width) };
    let (mut builder, mut args) = (Builder::new(Environment::IEEE), Vec::new());
    for &ty in &operands {
        args.push(match (&args[..], second) {
            ([_], Second::Constant(value)) => builder.splat(ty, float.nearest(value)),
            (&[x], Second::Same) => x,
            _ => builder.param(widened(ty)),
        });
    }
    let value = builder.flagged(op, Flags::NVVM | flags, widened(result), &args);
    let program =
        builder.returning(value).ok().filter(|program| expresses(program, Dialect::Llvm))?;
    let text = llvm::write_program(&program);
    let name = text.split_once("@llvm.nvvm.")?.1.split('(').next()?;
    let row = match second {
        Second::Argument => name.to_owned(),
        Second::Constant(value) => format!("{name}(x, {value:?})"),
        Second::Same => format!("{name}(x, x)"),
    };
    Some((row, program))
}

fn describe(measured: &Measurement, judged: &Measurement) -> String {
    let folded = match measured.output(0) {
        Some(output) if output.expression() != measured.case.program.expression() => {
            format!("becomes {}", output.expression())
        }
        _ => "stays".to_owned(),
    };
    let ptx = measured
        .outputs
        .iter()
        .flatten()
        .rfind(|output| output.contract.dialect() == Dialect::Ptx)
        .map(|ptx| {
            let computing = ptx.program.insts().filter(|(_, inst)| inst.op != Op::Bitcast);
            let names = computing
                .map(|(_, inst)| {
                    spelling(inst.op, inst.flags, Dialect::Ptx)
                        .unwrap_or_else(|| inst.mnemonic("."))
                })
                .unique()
                .join(" ");
            format!("PTX {}", if names.is_empty() { "has no instruction" } else { &names })
        });
    let meaning = match judged
        .wrong_rows()
        .next()
        .filter(|_| judged.verdict > Answer::Judged(Verdict::Legal))
    {
        Some((row, observed)) => format!(
            "meaning {}: ({}) → {observed}",
            judged.blame(row, &observed),
            judged.case.inputs.row(row).iter().join(", ")
        ),
        None => "meaning kept".to_owned(),
    };
    [folded].into_iter().chain(ptx).chain([meaning]).join("; ")
}
