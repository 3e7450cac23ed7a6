//! Starts a campaign's threads.

use std::{fs, thread};

use anyhow::{Context, Result};
use canonball_fuzzer::Tally;
use canonball_runner::{Interrupted, Workbench};
use itertools::Itertools;
use nix::sys::resource::{Resource, setrlimit};
use parking_lot::Mutex;

use super::{
    Plan, Sink,
    shared::Shared,
    turn::{Explorer, Turn},
};

/// Gives the routes their turns, until a limit is reached or a stop is requested.
pub fn run(plan: &Plan, sink: &dyn Sink, tally: &Mutex<Tally>) -> Result<()> {
    // Tools inherit the limit, and are expected to crash.
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    if let Some(folder) = &plan.corpus {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {folder:?} for the corpus"))?;
    }
    let shared = Shared::new(plan, sink, tally)?;
    let fuzz = |thread| {
        let bench = Workbench::new(&plan.toolchains.settings)?;
        let ending = take_turns(thread, &bench, &shared);
        tally.lock().restarts += bench.take_restarts();
        ending
    };
    let work = |thread| match fuzz(thread) {
        Err(error) if !error.is::<Interrupted>() => {
            plan.toolchains.settings.stop.request();
            Err(error)
        }
        _ => Ok(()),
    };
    let worked = thread::scope(|scope| {
        let threads: Vec<_> =
            (0..plan.threads).map(|thread| scope.spawn(move || work(thread))).collect();
        threads.into_iter().try_for_each(|thread| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    });
    worked.and(shared.routes.iter().try_for_each(|route| route.corpus.lock().write()))
}

fn take_turns(thread: usize, bench: &Workbench, shared: &Shared) -> Result<()> {
    let (plan, settings) = (shared.plan, &shared.plan.toolchains.settings);
    let mut explorers: Vec<_> =
        (0..plan.targets.len()).map(|route| Explorer::new(plan, route, thread)).try_collect()?;
    while !shared.is_over() {
        settings.stop.check()?;
        let route = shared.schedule.lock().open_turn();
        let gained = Turn::new(route, bench, shared).take(&mut explorers[route])?;
        shared.schedule.lock().close_turn(route, &gained);
    }
    let mut routes =
        (0..plan.targets.len()).take_while(|_| !plan.search_only && !plan.drain.is_requested());
    routes.try_for_each(|route| Turn::new(route, bench, shared).report_probes())
}
