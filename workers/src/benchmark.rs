//! What batching gains: a campaign's programs down a route together, and one at a time.

use std::time::{Duration, Instant};

use anyhow::Result;
use canonball_fuzzer::Campaign;

use crate::{Pipeline, Settings, bench::Bench, campaign::target::run_batch, support::survey};

/// For each way. The last batch still finishes.
const TIME: Duration = Duration::from_secs(15);

/// Programs a second of wall time, with one job: generated, compiled, run and judged, but not reduced.
/// Drivers are warm for both.
pub struct Throughput {
    pub batched: f64,
    pub one_at_a_time: f64,
}

pub fn throughput(pipeline: &Pipeline, settings: &Settings) -> Result<Throughput> {
    let mut bench = Bench::new(settings)?;
    let (support, _) = survey(pipeline, &bench, &Default::default(), None)?;
    let mut rate = |size: usize| {
        let (mut campaign, started, mut programs) = (Campaign::new(1)?, Instant::now(), 0);
        while started.elapsed() < TIME {
            programs +=
                run_batch(&mut campaign, size, pipeline, &support, &mut bench)?.tally.programs;
        }
        anyhow::Ok(programs as f64 / started.elapsed().as_secs_f64())
    };
    Ok(Throughput { batched: rate(1024)?, one_at_a_time: rate(1)? })
}
