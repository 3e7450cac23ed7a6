//! The outlet of a worker: the server, over HTTP.

use std::{thread, time::Duration};

use anyhow::Result;
use canonball_findings::{Cell, Divergence, Note, Route};
use canonball_protocol::{
    Claim, Client, ClientError, Completion, Job, JobResult, Lease, MAX_ITEMS, Reported, Upload,
};
use uuid::Uuid;

use super::Outlet;
use crate::Stop;

const RETRY_DELAY: Duration = Duration::from_secs(1);

pub struct RemoteOutlet {
    client: Client,
    worker: String,
    stop: Stop,
}

impl RemoteOutlet {
    pub fn new(url: &str, worker: String, stop: Stop) -> Self {
        Self { client: Client::new(url), worker, stop }
    }

    /// Waits for as long as the server is away, so fuzzing pauses and nothing is dropped. `None` if
    /// the server refuses, which asking again would not change.
    fn persist<T>(&self, request: impl Fn() -> Result<T, ClientError>) -> Result<Option<T>> {
        let mut warned = false;
        loop {
            match request() {
                Ok(reply) => return Ok(Some(reply)),
                Err(error @ ClientError::Refused { .. }) => {
                    tracing::warn!("{error}");
                    return Ok(None);
                }
                Err(error) if !std::mem::replace(&mut warned, true) => {
                    tracing::warn!("{error}; waiting for it")
                }
                Err(_) => {}
            }
            self.stop.check()?;
            thread::sleep(RETRY_DELAY);
        }
    }
}

impl Outlet for RemoteOutlet {
    fn submit(&self, divergences: Vec<Divergence>, notes: Vec<Note>) -> Result<()> {
        let mut divergences =
            divergences.into_iter().map(|divergence| Reported { id: Uuid::new_v4(), divergence });
        let mut notes = notes.into_iter();
        while divergences.len() + notes.len() > 0 {
            let upload = Upload {
                worker: self.worker.clone(),
                divergences: divergences.by_ref().take(MAX_ITEMS).collect(),
                notes: notes.by_ref().take(MAX_ITEMS).collect(),
            };
            for rejected in
                self.persist(|| self.client.upload(&upload))?.into_iter().flat_map(|r| r.rejected)
            {
                tracing::warn!("the server rejected a divergence: {}", rejected.reason);
            }
        }
        Ok(())
    }

    fn tabulate(&self, cells: &[Cell]) -> Result<()> {
        cells
            .chunks(MAX_ITEMS)
            .try_for_each(|cells| self.persist(|| self.client.tabulate(cells)).map(drop))
    }

    fn claim(&self, route: &Route, limit: usize) -> Result<Vec<Job>> {
        let claim = Claim { worker: self.worker.clone(), route: route.clone(), limit };
        Ok(self
            .persist(|| self.client.claim(&claim))?
            .map_or_else(Vec::new, |claimed| claimed.jobs))
    }

    fn complete(&self, lease: Lease, result: JobResult) -> Result<()> {
        let completion = Completion { lease, result };
        self.persist(|| self.client.complete(&completion)).map(drop)
    }
}

/// Once, with no waiting for a server that is away.
pub fn send_cells(url: &str, cells: &[Cell]) -> Result<()> {
    let client = Client::new(url);
    Ok(cells.chunks(MAX_ITEMS).try_for_each(|cells| client.tabulate(cells))?)
}
