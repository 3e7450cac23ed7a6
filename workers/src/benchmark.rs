//! What batching gains: the same programs down a route together, and one at a time.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use canonball_fuzzer::{inputs_for, sample};
use canonball_ir::Program;
use serde::Serialize;

use crate::{
    Pipeline, Settings,
    backlog::Backlog,
    batch::Batch,
    bench::Bench,
    examiner::{Examiner, Subject},
    support::{Support, survey},
};

const PROGRAMS: usize = 1024;
const ROWS: usize = 256;
/// For those that go alone.
const TIME_LIMIT: Duration = Duration::from_secs(20);

/// Programs a second of wall time on one thread: written, compiled, run and judged. Drivers are warm
/// for both.
#[derive(Serialize)]
pub struct Throughput {
    pub batched: f64,
    pub one_at_a_time: f64,
}

pub fn throughput(pipeline: &Pipeline, settings: &Settings) -> Result<Throughput> {
    let mut bench = Bench::new(settings)?;
    let (support, _) = survey(pipeline, &bench, &Default::default(), None)?;
    let accepted = sample(pipeline.language, 1)
        .take(64 * PROGRAMS)
        .filter(|program| pipeline.can_carry(program) && support.accepts(program));
    let programs: Vec<_> = accepted.take(PROGRAMS).collect();
    ensure!(
        programs.len() == PROGRAMS,
        "{} accepts too few programs to be measured",
        pipeline.route
    );
    let mut rate = |size: usize| {
        let (started, mut done) = (Instant::now(), 0);
        for batch in programs.chunks(size).take_while(|_| started.elapsed() < TIME_LIMIT) {
            run(batch, pipeline, &support, &mut bench)?;
            done += batch.len();
        }
        anyhow::Ok(done as f64 / started.elapsed().as_secs_f64())
    };
    Ok(Throughput { batched: rate(PROGRAMS)?, one_at_a_time: rate(1)? })
}

fn run(
    programs: &[Program],
    pipeline: &Pipeline,
    support: &Support,
    bench: &mut Bench,
) -> Result<()> {
    let inputs_of = |member: usize| inputs_for(&programs[member], ROWS, 0);
    let (batch, mut backlog) =
        (Batch::written(programs.iter().collect(), pipeline).on(&inputs_of), Backlog::of(programs));
    while let Some(piece) = bench.next_piece(pipeline, support, &batch, &mut backlog)? {
        let examiner = Examiner::new(pipeline, &piece);
        for (index, &member) in piece.members.iter().enumerate() {
            let subject = Subject {
                index,
                source: &programs[member],
                inputs: &inputs_of(member),
                blamed_rows: 1,
            };
            examiner.trial(subject, &mut bench.child)?;
        }
    }
    Ok(())
}
