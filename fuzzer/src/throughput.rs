//! What batching gains: programs down a route together, and one at a time.

use std::time::{Duration, Instant};

use anyhow::Result;
use canonball_inputs::inputs_for;
use canonball_ir::{Environment, Float, Program};
use canonball_runner::{Batch, Pipeline, Settings, Survey, Workbench};
use itertools::Itertools;

use crate::{Aim, Fuzzer, RouteExecutor, sample};

/// For each figure. The last batch still finishes.
const TIME: Duration = Duration::from_secs(8);
const BATCH_SIZE: usize = 1024;
const ROWS: usize = 256;

/// Programs a second of wall time with one job, batched and then one at a time. Drivers are warm.
pub struct Throughput {
    /// Scalar float programs of up to 8 instructions, written, compiled and run. The `cpu` executor
    /// runs each only when it is judged, which takes it next to no time.
    pub executed: [f64; 2],
    /// A campaign's own mix, with its vectors, widths and mutants: generated and judged too.
    pub fuzzed: [f64; 2],
}

pub fn throughput(pipeline: &Pipeline, settings: &Settings) -> Result<Throughput> {
    let bench = Workbench::new(settings)?;
    let obstacles = Survey::of(pipeline, &bench, &Default::default(), None)?.obstacles;
    let is_small = |program: &Program| {
        program.instruction_count() <= 8
            && program.formats().eq([Float::Single])
            && program.values().all(|(_, value)| !value.ty.is_vector())
    };
    let plain = sample(pipeline.language, 1)
        .map(|program| program.with_environment(Environment::plain(pipeline.language.dialect())));
    let small = plain.take(256 * BATCH_SIZE).filter(|program| {
        is_small(program) && pipeline.can_carry(program) && obstacles.accepts(program)
    });
    let small = small.unique().take(BATCH_SIZE).collect_vec();

    let executed = |size| {
        let mut batches = small.chunks(size).cycle();
        rate(|| {
            let programs = batches.next().unwrap_or_default();
            let inputs_of = |member: usize| inputs_for(&programs[member], ROWS, 0);
            let (batch, mut done) =
                (Batch::written(pipeline, programs).on(&inputs_of).avoiding(&obstacles), 0);
            bench.compile(&batch, |sub_batch, _| {
                done += sub_batch.members.len() as u64;
                Ok(())
            })?;
            Ok(done)
        })
    };
    let executed = [executed(BATCH_SIZE)?, executed(1)?];
    let accepts = |program: &Program| pipeline.can_carry(program) && obstacles.accepts(program);
    let fuzzed = |size| {
        let mut fuzzer = Fuzzer::new(Aim::at(pipeline.language), Default::default(), 1)?;
        rate(|| {
            let mut executor = RouteExecutor::new(pipeline, pipeline, &obstacles, &bench);
            fuzzer.fuzz(&mut executor, [size], &accepts)?;
            Ok(executor.results.tally.programs)
        })
    };
    Ok(Throughput { executed, fuzzed: [fuzzed(BATCH_SIZE)?, fuzzed(1)?] })
}

fn rate(mut batch: impl FnMut() -> Result<u64>) -> Result<f64> {
    let (started, mut programs) = (Instant::now(), 0);
    while started.elapsed() < TIME {
        programs += batch()?;
    }
    Ok(programs as f64 / started.elapsed().as_secs_f64())
}
