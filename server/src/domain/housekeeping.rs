//! Periodic tasks. Every server runs all of them, so each must be safe to run twice.

use std::{
    sync::atomic::Ordering,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{retests, rounds};
use crate::{
    app::App,
    store::{findings, jobs, retention, workers},
};

const INTERVAL: Duration = Duration::from_secs(2);
const TICKS_PER_PRUNING: u32 = 30;

pub(crate) async fn run_forever(app: App) {
    let mut is_failing = false;
    for tick in (0..TICKS_PER_PRUNING).cycle() {
        let done = run_once(&app, tick == 0).await;
        if let Err(error) = &done
            && !is_failing
        {
            tracing::warn!("housekeeping fails: {error:#}");
        }
        is_failing = done.is_err();
        tokio::time::sleep(INTERVAL).await;
    }
}

async fn run_once(app: &App, prunes: bool) -> Result<()> {
    let (pool, metrics) = (&app.pool, &app.metrics);
    let counted = jobs::count(pool, app.options.max_backlog).await;
    let (open, parked) = counted.inspect_err(|_| *app.available_since.lock() = Instant::now())?;
    app.is_backlog_full.store(open >= app.options.max_backlog.into(), Ordering::Relaxed);
    let (present, unhealthy) = workers::count(pool).await?;
    metrics.findings.set(findings::count(pool).await?);
    metrics.open_jobs.set(open);
    metrics.parked_jobs.set(parked);
    metrics.workers.set(present);
    metrics.unhealthy_workers.set(unhealthy);

    findings::index_missing(pool).await?;
    retests::for_new_releases(pool).await?;
    rounds::close_finished(pool).await?;
    if let Some(interval) = app.options.comparison_interval
        && (app.has_new_worker.swap(false, Ordering::Relaxed) || prunes)
    {
        rounds::start_if_due(pool, interval).await?;
    }
    if prunes {
        retention::prune(pool).await?;
        app.rates.retain_recent();
    }
    Ok(())
}
