//! Starts a campaign's threads.

use std::{fs, sync::atomic::Ordering, thread, time::Duration};

use anyhow::{Context, Result};
use canonball_fuzzer::Tally;
use canonball_runner::{Interrupted, Stop, Workbench};
use itertools::Itertools;
use nix::sys::resource::{Resource, setrlimit};
use parking_lot::Mutex;

use super::{
    Plan, Sink,
    shared::Shared,
    turn::{Explorer, Turn},
};

/// How long the work that has begun may go on once the time is up.
const GRACE: Duration = Duration::from_secs(2);

/// Gives the routes their turns, until a limit is reached or a stop is requested.
pub fn run(plan: &Plan, sink: &dyn Sink, tally: &Mutex<Tally>) -> Result<()> {
    // Tools inherit the limit, and are expected to crash.
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    if let Some(folder) = &plan.corpus {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {folder:?} for the corpus"))?;
    }
    let shared = Shared::new(plan, sink, tally)?;
    let benches: Vec<_> =
        (0..plan.threads).map(|_| Workbench::new(&plan.toolchains.settings)).try_collect()?;
    let work = |thread| {
        let worked = work(thread, &benches[thread], &shared);
        worked.inspect_err(|_| plan.toolchains.settings.stop.request())
    };
    let done = Stop::default();
    let worked = thread::scope(|scope| {
        scope.spawn(|| keep_time(&shared, &benches, &done));
        let threads: Vec<_> =
            (0..plan.threads).map(|thread| scope.spawn(move || work(thread))).collect();
        let endings: Vec<_> = threads.into_iter().map(|thread| thread.join()).collect();
        done.request();
        endings
            .into_iter()
            .try_for_each(|ending| ending.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let routes = plan.targets.iter().zip(&shared.routes);
    let untried = routes.filter(|(_, state)| !state.has_run.load(Ordering::Relaxed));
    tally.lock().untried_routes =
        untried.map(|(target, _)| target.pipeline.route.to_string()).collect();
    worked
}

/// Stops the tools soon after the time is up. A campaign that has seen divergences or a hang may not end as if it
/// had none, so it gets to its first finding however long that takes.
fn keep_time(shared: &Shared, benches: &[Workbench], done: &Stop) {
    let Some(time) = shared.plan.time else { return };
    let mut pause = time.saturating_add(GRACE);
    while !done.wait(pause) {
        let has_seen_any =
            shared.tally.lock().divergences > 0 || benches.iter().any(Workbench::has_timed_out);
        if shared.has_reported() || !has_seen_any {
            return shared.plan.toolchains.settings.stop.request();
        }
        pause = GRACE / 10;
    }
}

fn work(thread: usize, bench: &Workbench, shared: &Shared) -> Result<()> {
    let mut explorers: Vec<_> = shared.routes.iter().map(|_| None).collect();
    let mut ending = take_turns(thread, bench, shared, &mut explorers);
    if ending.as_ref().is_err_and(|error| error.is::<Interrupted>()) {
        ending = Ok(());
    }
    shared.tally.lock().restarts += bench.take_restarts();
    let is_last = shared.ended_threads.fetch_add(1, Ordering::AcqRel) + 1 == shared.plan.threads;
    for (route, explorer) in explorers.iter_mut().enumerate() {
        if is_last {
            ending = ending.and(Turn::new(route, bench, shared).give_up_backlog());
        }
        if let Some((file, explorer)) = shared.routes[route]
            .corpus
            .lock()
            .as_mut()
            .filter(|file| file.unwritten > 0)
            .zip(explorer.as_mut())
        {
            ending = ending.and(explorer.fuzzer.corpus().and_then(|corpus| file.write(corpus)));
        }
    }
    ending
}

fn take_turns(
    thread: usize,
    bench: &Workbench,
    shared: &Shared,
    explorers: &mut [Option<Explorer>],
) -> Result<()> {
    let (plan, routes) = (shared.plan, explorers.len());
    while !shared.is_over() {
        plan.toolchains.settings.stop.check()?;
        let route = shared.schedule.lock().open_turn();
        let turn = Turn::new(route, bench, shared);
        let explorer = match &mut explorers[route] {
            Some(explorer) => explorer,
            unmade => {
                unmade.insert(turn.explorer(plan.seed ^ ((thread * routes + route) as u64) << 40)?)
            }
        };
        let effort_before = bench.effort();
        turn.take(explorer)?;
        shared.schedule.lock().close_turn(
            route,
            bench.effort() - effort_before,
            turn.new_causes.get(),
        );
    }
    // Each route reduces a group in turn, so that a slow one does not use up what time is left.
    let mut busy: Vec<_> = (0..routes).map(|route| Turn::new(route, bench, shared)).collect();
    while !busy.is_empty() {
        let turn = busy.remove(0);
        // A worker's fleet takes over what is left.
        if plan.drain.is_requested() {
            turn.reduce(None)?;
        } else if turn.reduce(None)? || turn.queue_probes().and_then(|()| turn.reduce(None))? {
            busy.push(turn);
        }
    }
    Ok(())
}
