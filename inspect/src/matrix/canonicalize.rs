//! Which lowering of `llvm.canonicalize` keeps its flush and its quieting, and what each costs.

use std::time::{Duration, Instant};

use anyhow::Result;
use canonball_findings::{Answer, Cell};
use canonball_fuzzer::Strict;
use canonball_inputs::inputs_for;
use canonball_ir::{
    Builder, DenormalMode, Denormals, Dialect, Environment, Float, IntOp, MathOp, Op, Program,
    Relations, Type,
};
use canonball_oracle::{Column, Permitted, Verdict};
use canonball_route::{Executor, Lowering, Route, Step, Tool};
use canonball_runner::{Batch, Pipeline, Workbench};
use itertools::{Itertools, iproduct, izip};
use strum::VariantArray;

use super::{
    lab::Lab,
    measurement::{Measurement, TestCase, inputs},
};

const ROUTES: [&str; 9] = [
    COST,
    "llc(-O0 -mtriple=spirv64-unknown-unknown) | llvm-spirv(-r) | opt(-passes=instsimplify) | cpu",
    "llvm-spirv | model",
    "llc(-O2 -mtriple=nvptx64-nvidia-cuda) | model",
    "llc(-O2 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a) | model",
    "opt(-O2) | emit | radv(navi21) | model",
    "llvm-spirv | opencl",
    "opt(-O2) | emit | vulkan",
    "llc(-O2 -mtriple=nvptx64-nvidia-cuda) | cuda",
];
/// Its cells have the cost too.
const COST: &str = "opt(-O2) | llc(-O2) | cpu";
/// Whoever emits a lowering may not know the mode, so the last is the others' code before it is chosen.
const MODES: [DenormalMode; 3] =
    [DenormalMode::Ieee, DenormalMode::PreserveSign, DenormalMode::Dynamic];
const SUBNORMAL: usize = 0;
const SIGNALLING: usize = 1;

/// What a case does with `canonicalize(x)`. A comparison gives 1.0 where that equals `x`, and otherwise 2.0,
/// since a kernel cannot give a boolean.
#[derive(Clone, Copy, VariantArray)]
enum Use {
    Returns,
    ComparesBits,
    ComparesFloats,
}

const CHAIN_STEPS: usize = 128;
const TIMED_ROWS: usize = 1 << 14;
const TURNS: usize = 8;
const TIMINGS_PER_TURN: usize = 3;

pub(super) fn measure(lab: &Lab) -> Result<Vec<Cell>> {
    let lower = |name: &str| Step::new(Tool::Lower, &[name]);
    for file in &lab.matrix.lowerings {
        Pipeline::all(&Route::new(vec![lower(file)], Executor::Model), lab.matrix.toolchains)
            .swap_remove(0)?;
    }
    let lowerings = Lowering::VARIANTS
        .iter()
        .map(Lowering::to_string)
        .chain(lab.matrix.lowerings.iter().cloned());
    let steps = [None].into_iter().chain(lowerings.map(|name| Some(lower(&name))));
    let after = |(step, route): (Option<Step>, Route)| {
        route.with_stages(step.into_iter().chain(route.stages.clone()).collect())
    };
    let routes =
        steps.cartesian_product(lab.routes(&ROUTES, &[Dialect::Llvm])?).map(after).collect_vec();
    let variants = iproduct!(Float::IEEE, MODES).collect_vec();
    let cases = variants
        .iter()
        .flat_map(|&(float, mode)| Use::VARIANTS.iter().map(move |&how| case(float, mode, how)))
        .collect_vec();

    let timed: Route = COST.parse()?;
    lab.on_each(&routes, |pipeline, bench| {
        let mut column = pipeline.route.clone();
        let is_lowered = column.stages.first().is_some_and(|step| step.tool == Tool::Lower);
        let lowering = if is_lowered {
            column.stages.remove(0).arguments().join(" ")
        } else {
            "llvm.canonicalize".to_owned()
        };
        let has_cost = column.without_versions() == timed;
        let (measurements, mut cells) =
            (lab.measure(pipeline, bench, "programs", &cases)?, Vec::new());
        for (&(float, mode), [plain, by_bits, as_floats]) in
            variants.iter().zip(measurements.as_chunks().0)
        {
            let duties = duties_at_run_time(plain);
            let word = |is_kept| if is_kept { "kept" } else { "lost" };
            let mut parts = duties
                .iter()
                .map(|&(duty, is_kept)| format!("{duty} {}", word(is_kept)))
                .collect_vec();
            parts.extend(mode.flushes().then(|| format!("flush {}", fate(plain, SUBNORMAL))));
            parts.push(format!("quieting {}", fate(plain, SIGNALLING)));
            for (test, measured) in [("comparing bits", by_bits), ("comparing floats", as_floats)] {
                let word = |detects| if detects { "detects" } else { "misses" };
                parts.extend(
                    detects_flushing(measured, float, mode)
                        .map(|it| format!("{test} {} flushing", word(it))),
                );
            }
            if let Some(optimized) = plain
                .output(usize::from(is_lowered))
                .filter(|_| has_cost && !plain.results.is_empty())
            {
                parts.push(format!("instructions {}", optimized.instruction_count()));
                parts.extend(
                    time_ratio(pipeline, bench, float, mode)?
                        .map(|ratio| format!("time {ratio:.1}×")),
                );
            }
            let row = format!("{lowering}, {}, {mode}", Type::float(float));
            let cell =
                cells.push_mut(lab.cell(row, column.to_string(), plain, || parts.join("; ")));
            if duties.iter().any(|&(_, is_kept)| !is_kept)
                && !matches!(cell.verdict, Answer::Judged(it) if it.is_fileable())
            {
                cell.verdict = Answer::Judged(Verdict::LostGuarantee);
            }
        }
        Ok(cells)
    })
}

fn fate(measured: &Measurement, row: usize) -> String {
    match measured.result(row) {
        Some((observed, ruling)) if ruling.is_forbidden() => measured.blame(row, &observed),
        _ => "kept".to_owned(),
    }
}

/// Whether code that was compiled without a mode does right by a subnormal in each.
fn duties_at_run_time(measured: &Measurement) -> Vec<(&'static str, bool)> {
    let TestCase { other_modes, inputs, .. } = measured.case;
    let duties = ["subnormal where the hardware keeps it", "flush where the hardware flushes"];
    let fate = |(duty, program, columns): (&'static str, &Program, &Option<Vec<Column>>)| {
        let permitted = Permitted::of(program, measured.contract(), &inputs.row(SUBNORMAL));
        let is_lost = |column: &Column| permitted.judge(&column.outcome(SUBNORMAL)).is_forbidden();
        Some((duty, !columns.as_ref()?.iter().any(is_lost)))
    };
    izip!(duties, other_modes, &measured.in_other_modes).filter_map(fate).collect()
}

/// Whether a comparison always tells a subnormal from its flushed form. `None` if it never ran under flushing.
fn detects_flushing(measured: &Measurement, float: Float, mode: DenormalMode) -> Option<bool> {
    let columns = match mode {
        DenormalMode::Dynamic => measured.in_other_modes.last()?.as_ref()?,
        _ => Some(&measured.results).filter(|results| mode.flushes() && !results.is_empty())?,
    };
    Some(columns.iter().all(|column| column.row_bits(SUBNORMAL).eq([float.nearest(2.0)])))
}

fn environment(mode: DenormalMode) -> Environment {
    Environment::uniform(Denormals::both(mode))
}

fn case(float: Float, mode: DenormalMode, how: Use) -> TestCase {
    let (mut builder, ty) = (Builder::new(environment(mode)), Type::float(float));
    let x = builder.param(ty);
    let mut strict = Strict { builder: &mut builder, dialect: Dialect::Llvm };
    let (name, mut result) = match how {
        Use::Returns => ("", strict.math(MathOp::Canonicalize, &[x])),
        Use::ComparesBits => ("is_canonical_", strict.is_canonical(x)),
        Use::ComparesFloats => {
            let operands = [x, strict.math(MathOp::Canonicalize, &[x])];
            ("equals_canonical_", builder.inst(Op::FCmp(Relations::EQUAL), ty.as_bool(), &operands))
        }
    };
    if builder.type_of(result) != ty {
        let operands =
            [result, builder.splat(ty, float.one()), builder.splat(ty, float.nearest(2.0))];
        result = builder.inst(Op::Select, ty, &operands);
    }
    let program = builder.returning(result).expect("it is well typed");
    let rows = [
        float.sign_bit() | 1,
        float.infinity() | float.quiet_bit() >> 1,
        float.sign_bit(),
        float.one(),
    ];
    let name = format!("{name}{ty}_{}", mode.to_string().replace('-', "_"));
    let met = MODES.into_iter().filter(|&other| mode == DenormalMode::Dynamic && other != mode);
    let other_modes = met.map(|other| program.with_environment(environment(other))).collect();
    TestCase { name, inputs: inputs(&program, &rows.map(|bits| [bits])), program, other_modes }
}

/// The time of a chain of canonicalizations, over that of the same chain with copies. Between the steps
/// two integer operations stir the bits, so that no step can be folded into the next.
fn time_ratio(
    pipeline: &Pipeline,
    bench: &Workbench,
    float: Float,
    mode: DenormalMode,
) -> Result<Option<f64>> {
    let chain = |op: Op| {
        let (mut builder, ty) = (Builder::new(environment(mode)), Type::float(float));
        let [mut bits, addend, mask] = [(); 3].map(|()| builder.param(ty.as_int()));
        for _ in 0..CHAIN_STEPS {
            let step = |value, (op, ty, other): (Op, Type, Option<_>)| {
                builder.inst(op, ty, &[value].into_iter().chain(other).collect_vec())
            };
            let int = ty.as_int();
            let steps = [
                (Op::Bitcast, ty, None),
                (op, ty, None),
                (Op::Bitcast, int, None),
                (Op::Int(IntOp::Add), int, Some(addend)),
                (Op::Int(IntOp::Xor), int, Some(mask)),
            ];
            bits = steps.into_iter().fold(bits, step);
        }
        builder.returning(bits).expect("it is well typed")
    };
    let programs: [Program; 2] = [Op::Math(MathOp::Canonicalize), Op::Bitcast].map(chain);
    let (batch, inputs) =
        (Batch::written(pipeline, &programs), inputs_for(&programs[0], TIMED_ROWS, 0));
    let compiled = [bench.compile_alone(&batch, 0)?, bench.compile_alone(&batch, 1)?];
    if compiled.iter().any(|sub_batch| sub_batch.failure.is_some()) {
        return Ok(None);
    }
    let runs = compiled.each_ref().map(|sub_batch| bench.runs(pipeline, sub_batch));
    // They take turns, so that other work on the machine slows both or neither.
    let mut least = [Duration::MAX; 2];
    for (_, member, _) in iproduct!(0..TURNS, 0..2, 0..TIMINGS_PER_TURN) {
        let started = Instant::now();
        runs[member].execute(0, &programs[member], &inputs)?;
        least[member] = started.elapsed().min(least[member]);
    }
    Ok(Some(least[0].div_duration_f64(least[1])))
}
