//! The sink of a campaign in a fleet.

use std::{
    collections::HashMap,
    mem::take,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use canonball_findings::{Cell, ConfirmedCase, Divergence, Evidence, Note, read_program};
use canonball_formats::llvm::write_program;
use canonball_fuzzer::Tally;
use canonball_ir::Program;
use canonball_oracle::Verdict;
use canonball_protocol::{CorpusOffer, MAX_SHARED_PROGRAMS, Progress, Reported, Upload};
use canonball_route::{Release, Route};
use parking_lot::Mutex;
use uuid::Uuid;

use super::{connection::Connection, inventory::Inventory};
use crate::campaign::{Sink, Target};

/// For each route.
const SHARING_INTERVAL: Duration = Duration::from_secs(20);

pub(super) struct FleetSink<'a> {
    connection: &'a Connection<'a>,
    inventory: &'a Inventory<'a>,
    exchanges: Mutex<HashMap<Route, Exchange>>,
}

#[derive(Default)]
struct Exchange {
    /// The newest.
    unsent: Vec<Arc<Program>>,
    cursor: i64,
    last: Option<Instant>,
}

impl<'a> FleetSink<'a> {
    pub(super) fn new(connection: &'a Connection, inventory: &'a Inventory) -> Self {
        Self { connection, inventory, exchanges: Mutex::default() }
    }
}

impl Sink for FleetSink<'_> {
    /// Evidence can be large, so each has an upload of its own.
    fn reduced(&self, divergence: Divergence, case: &ConfirmedCase) -> Result<()> {
        let report =
            Reported { id: Uuid::new_v4(), divergence, evidence: Some(Evidence::of(case).into()) };
        if self.connection.state.lock().known.count(case, &report) {
            return Ok(());
        }
        self.connection.upload(Upload { divergences: vec![report], ..Upload::default() })
    }

    fn unreduced(&self, seen: Vec<Divergence>) -> Result<()> {
        let report = |divergence| Reported { id: Uuid::new_v4(), divergence, evidence: None };
        self.connection.upload_all(seen.into_iter().map(report).collect(), |divergences| Upload {
            divergences,
            ..Upload::default()
        })
    }

    fn note(&self, notes: Vec<Note>) -> Result<()> {
        self.connection.upload_all(notes, |notes| Upload { notes, ..Upload::default() })
    }

    fn tabulate(&self, cells: Vec<Cell>) -> Result<()> {
        self.connection.upload_all(cells, |cells| Upload { cells, ..Upload::default() })
    }

    fn record(&self, target: &Target, turn: &Tally, divergences: usize, admitted: &[Arc<Program>]) {
        let route = &target.pipeline.route;
        if let Some(campaign) = target.campaign {
            let mut state = self.connection.state.lock();
            state.failure = None;
            let progress = state
                .progress
                .entry(campaign)
                .or_insert(Progress { campaign, ..Progress::default() });
            progress.programs = progress.programs.saturating_add(turn.programs as u32);
            progress.evaluations += turn.evaluations;
            progress.divergences += divergences as u32;
            progress.behaviours += turn.behaviours as u32;
        }
        if let Some((device, &hangs)) =
            Release::of_step(route.last_step()).zip(turn.verdicts.get(&Verdict::Timeout))
        {
            self.inventory.count_hangs(device, hangs);
        }
        let mut exchanges = self.exchanges.lock();
        let unsent = &mut exchanges.entry(route.clone()).or_default().unsent;
        unsent.extend(admitted.iter().cloned());
        unsent.drain(..unsent.len().saturating_sub(MAX_SHARED_PROGRAMS));
    }

    /// A corpus only saves time, so an exchange that fails is not repeated.
    fn peers_programs(&self, route: &Route) -> Vec<Arc<Program>> {
        let (unsent, after) = match self.exchanges.lock().entry(route.clone()).or_default() {
            exchange if exchange.last.is_some_and(|last| last.elapsed() < SHARING_INTERVAL) => {
                return Vec::new();
            }
            exchange => {
                exchange.last = Some(Instant::now());
                (take(&mut exchange.unsent), exchange.cursor)
            }
        };
        let programs = unsent.iter().map(|program| write_program(program)).collect();
        let offer = CorpusOffer {
            worker: self.connection.id,
            route: route.without_versions(),
            programs,
            after,
        };
        let Some(share) = self.connection.ask(&offer) else { return Vec::new() };
        self.exchanges.lock().entry(route.clone()).or_default().cursor = share.cursor;
        share
            .programs
            .iter()
            .take(MAX_SHARED_PROGRAMS)
            .filter_map(|text| read_program(text).ok())
            .map(Arc::new)
            .collect()
    }
}
