//! Ten thousand workers that only talk to a server.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::Instant,
};

use anyhow::Result;
use canonball_findings::Divergence;
use canonball_protocol::{
    Client, ClientError, Endpoint, Heartbeat, Profile, Progress, Reported, Request, Upload,
};
use canonball_route::Release;
use itertools::Itertools;
use serde::Serialize;
use uuid::Uuid;

pub(crate) const WORKERS: usize = 10_000;
/// Each has a thread, on which its workers take turns.
const CONNECTIONS: usize = 1000;

pub(crate) struct Fleet {
    clients: Vec<Client>,
    /// The requests that the server told to wait.
    pub(crate) deferrals: AtomicUsize,
}

pub(crate) struct Worker<'a> {
    fleet: &'a Fleet,
    pub(crate) number: usize,
}

impl Fleet {
    pub(crate) fn new(endpoint: &Endpoint) -> Result<Self> {
        let clients = (0..CONNECTIONS).map(|_| Client::new(endpoint)).try_collect()?;
        Ok(Self { clients, deferrals: AtomicUsize::new(0) })
    }

    pub(crate) fn workers(&self) -> impl Iterator<Item = Worker<'_>> {
        (0..WORKERS).map(|number| Worker { fleet: self, number })
    }

    /// The seconds that it takes until every worker has done the `work`.
    pub(crate) fn time(&self, work: impl Fn(Worker) -> Result<()> + Sync) -> Result<f64> {
        let serve =
            |first: usize| self.workers().skip(first).step_by(CONNECTIONS).try_for_each(&work);
        let started = Instant::now();
        thread::scope(|scope| {
            let all = (0..CONNECTIONS).map(|first| scope.spawn(move || serve(first))).collect_vec();
            all.into_iter().try_for_each(|one| one.join().expect("a worker does not panic"))
        })?;
        Ok(started.elapsed().as_secs_f64())
    }
}

impl Worker<'_> {
    pub(crate) const fn id(&self) -> Uuid {
        Uuid::from_u128(self.number as u128)
    }

    fn name(&self) -> String {
        format!("simulated-{}", self.number)
    }

    pub(crate) fn send<R: Request>(&self, request: &R) -> Result<R::Reply> {
        self.post::<R>(request)
    }

    /// Sends the `body` as an `R`, and obeys a server that asks it to wait.
    pub(crate) fn post<R: Request>(&self, body: &impl Serialize) -> Result<R::Reply> {
        loop {
            match self.fleet.clients[self.number % CONNECTIONS].post(R::PATH, body) {
                Err(ClientError::Answered { retry_after: Some(wait), .. }) => {
                    self.fleet.deferrals.fetch_add(1, Ordering::Relaxed);
                    thread::sleep(wait.mul_f32(1.0 + fastrand::f32()));
                }
                answer => return Ok(answer?),
            }
        }
    }

    pub(crate) fn register(&self, tools: Vec<Release>) -> Result<()> {
        let profile = Profile {
            name: self.name(),
            version: "0".into(),
            processor: "x86_64".into(),
            tools,
            ..Profile::default()
        };
        let heartbeat = Heartbeat {
            worker: self.id(),
            profile,
            leases: Vec::new(),
            spool_bytes: 0,
            is_spool_full: false,
            problem: None,
            is_last: false,
            known_stamp: None,
        };
        self.send(&heartbeat).map(drop)
    }

    /// Its upload of that `sequence` number, with its share of the `stock`.
    pub(crate) fn upload_of(&self, sequence: u64, stock: &[Divergence], count: usize) -> Upload {
        let own = (0..count).map(|at| stock[(self.number * count + at) % stock.len()].clone());
        Upload {
            stream: self.id(),
            sequence,
            worker: self.name(),
            processor: "x86_64".into(),
            divergences: own
                .map(|divergence| Reported { id: Uuid::new_v4(), divergence, evidence: None })
                .collect(),
            progress: vec![Progress { campaign: 1, programs: 10_000, ..Progress::default() }],
            ..Upload::default()
        }
    }
}
