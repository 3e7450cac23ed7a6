//! What each release of LLVM makes of each `llvm.nvvm.*` intrinsic, in InstCombine and in the back end.

use anyhow::Result;
use canonball_findings::{Answer, Cell, Route};
use canonball_formats::{expresses, llvm, spelling};
use canonball_fuzzer::inputs_for;
use canonball_ir::{
    Builder, Denormals, Dialect, Environment, Flags, Float, MathOp, Op, Program, Rounding, Type,
};
use canonball_oracle::Verdict;
use itertools::{Itertools, iproduct, izip};

use super::lab::{Lab, Reading, Specimen};
use crate::Pipeline;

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
        .all("opt")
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
            let first_alone = Route { stages, ..("model".parse()?) };
            let folder = Pipeline::all(&first_alone, lab.matrix.toolchains).swap_remove(0)?;
            let mut cells = Vec::new();
            for (mode, denormals) in MODES {
                let specimen = |(row, program): &(String, Program)| {
                    let program =
                        program.with_environment(Environment::IEEE.with(Float::Single, denormals));
                    Specimen {
                        name: row
                            .split(|c: char| !c.is_ascii_alphanumeric())
                            .filter(|word| !word.is_empty())
                            .join("_"),
                        inputs: inputs_for(&program, ROWS, 0),
                        program,
                    }
                };
                let specimens = calls.iter().map(specimen).collect_vec();
                let [folded, compiled] =
                    [&folder, pipeline].map(|pipeline| lab.read(pipeline, bench, mode, &specimens));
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

/// Each intrinsic on arguments. Those that round to nearest also with an operand that changes nothing,
/// which a fold to generic IR lets the next fold remove.
fn calls() -> Vec<(String, Program)> {
    let roundings = [Flags::empty()].into_iter().chain(Rounding::ALL.map(Rounding::flag));
    let call = |(op, float, width, rounding, flush): (Op, Float, u8, Flags, Flags),
                second: Option<f64>| {
        let (operands, result) = op.usual_types(Type::float(float));
        let widened = |ty: Type| if ty.is_float() { ty } else { Type::int(width) };
        let mut builder = Builder::new(Environment::IEEE);
        let operand = |(position, &ty): (usize, &Type)| match second.filter(|_| position == 1) {
            Some(value) => builder.splat(ty, float.nearest(value)),
            None => builder.param(widened(ty)),
        };
        let args = operands.iter().enumerate().map(operand).collect_vec();
        let value = builder.flagged(op, Flags::NVVM | rounding | flush, widened(result), &args);
        let program =
            builder.returning(value).ok().filter(|program| expresses(program, Dialect::Llvm))?;
        let name = llvm::write_program(&program)
            .split_once("@llvm.nvvm.")?
            .1
            .split('(')
            .next()?
            .to_owned();
        Some((
            second.map_or_else(|| name.clone(), |value| format!("{name}(x, {value:?})")),
            program,
        ))
    };
    let variants = iproduct!(
        Op::all(),
        [Float::Single, Float::Double],
        [32, 64],
        roundings,
        [Flags::empty(), Flags::FTZ]
    );
    let with_identity = |variant @ (op, _, _, rounding, _): (Op, Float, u8, Flags, Flags)| {
        let identity = match op {
            Op::Math(MathOp::FAdd) => Some(-0.0),
            Op::Math(MathOp::FMul | MathOp::FDiv) => Some(1.0),
            _ => None,
        };
        call(variant, None).into_iter().chain(
            identity.filter(|_| rounding == Flags::RN).and_then(|value| call(variant, Some(value))),
        )
    };
    variants.flat_map(with_identity).unique_by(|(row, _)| row.clone()).collect()
}

fn describe(reading: &Reading, judged: &Reading) -> String {
    let folded = match reading.output(0) {
        Some(output) if output.expression() != reading.specimen.program.expression() => {
            format!("becomes {}", output.expression())
        }
        _ => "stays".to_owned(),
    };
    let ptx = reading
        .outputs
        .iter()
        .flatten()
        .rfind(|(_, contract)| contract.dialect() == Dialect::Ptx)
        .map(|(ptx, _)| {
            let computing = ptx.insts().filter(|(_, inst)| inst.op != Op::Bitcast);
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
            judged.specimen.inputs.row(row).iter().join(", ")
        ),
        None => "meaning kept".to_owned(),
    };
    [folded].into_iter().chain(ptx).chain([meaning]).join("; ")
}
