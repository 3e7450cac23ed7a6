//! All that passes between a worker and its server. Results go through the spool; a question that the
//! server cannot answer now is simply not asked.

use std::{
    collections::{BTreeMap, HashSet},
    mem::take,
    time::{Duration, Instant},
};

use anyhow::Result;
use canonball_protocol::{
    Campaign, Claim, ClientError, Completion, Count, Heartbeat, Job, JobResult, Lease, MAX_ITEMS,
    Profile, Progress, Receipt, Request, Upload,
};
use canonball_route::to_line;
use canonball_runner::{Stop, require_room};
use itertools::Itertools;
use parking_lot::Mutex;
use uuid::Uuid;

use super::{
    Agent,
    known::KnownSignatures,
    spool::{Parcel, Spool},
};

const TICK: Duration = Duration::from_millis(200);
const HEARTBEATS_PER_LEASE: u32 = 4;
const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(30);
/// A server's own wish is obeyed up to this.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(600);

pub(super) struct Connection<'a> {
    pub(super) agent: &'a Agent,
    pub(super) id: Uuid,
    /// With the number of the last upload.
    spool: Mutex<(Spool, u64)>,
    /// Held by whoever sends the spool, so that uploads arrive in their order.
    sender: Mutex<()>,
    /// A server that has too many jobs turns uploads away, and still wants all the rest.
    upload_backoff: Mutex<Backoff>,
    backoff: Mutex<Backoff>,
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    profile: Profile,
    /// `None` until the server has answered.
    campaigns: Option<Vec<Campaign>>,
    /// Requested when the plan that is running is out of date.
    replan: Stop,
    leases: HashSet<Lease>,
    /// `None` if one is due now.
    next_heartbeat: Option<Instant>,
    /// Why the campaigns stopped, until they make progress again.
    pub(super) failure: Option<String>,
    /// As of the last heartbeat.
    had_problem: bool,
    pub(super) known: KnownSignatures,
    /// It is not spooled until the next heartbeat.
    pub(super) progress: BTreeMap<i64, Progress>,
}

impl State {
    /// A finding may have become known, and the next heartbeat would tell of it.
    fn expect_news(&mut self) {
        self.next_heartbeat = self.next_heartbeat.min(Some(Instant::now() + FIRST_DELAY));
    }
}

#[derive(Default)]
struct Backoff {
    failures: u32,
    until: Option<Instant>,
}

impl Backoff {
    fn is_waiting(&self) -> bool {
        self.until.is_some_and(|until| Instant::now() < until)
    }

    /// The delay is drawn, or a whole fleet would come back at once.
    fn fail(&mut self, error: &ClientError) {
        if self.failures == 0 {
            tracing::warn!("{error}; results wait in the spool");
        }
        let wished = if let ClientError::Answered { retry_after: Some(wished), .. } = error {
            *wished
        } else {
            Duration::ZERO
        };
        let delay = (FIRST_DELAY * (1 << self.failures.min(8)))
            .min(LONGEST_DELAY)
            .mul_f32(0.5 + fastrand::f32());
        *self = Self {
            failures: self.failures + 1,
            until: Some(Instant::now() + wished.min(LONGEST_RETRY_AFTER) + delay),
        };
    }
}

impl<'a> Connection<'a> {
    pub(super) fn new(agent: &'a Agent, spool: Spool) -> Self {
        Self {
            agent,
            id: Uuid::new_v4(),
            spool: (spool, 0).into(),
            sender: Mutex::default(),
            upload_backoff: Mutex::default(),
            backoff: Mutex::default(),
            state: Mutex::default(),
        }
    }

    /// `None` while the server is away or busy. An error is the request's own fault.
    fn send<R: Request>(
        &self,
        request: &R,
        backoff: &Mutex<Backoff>,
    ) -> Option<Result<R::Reply, ClientError>> {
        if backoff.lock().is_waiting() {
            return None;
        }
        match self.agent.client.send(request) {
            Err(error) if !error.is_final() => {
                backoff.lock().fail(&error);
                None
            }
            answer => {
                take(&mut *backoff.lock());
                Some(answer)
            }
        }
    }

    pub(super) fn ask<R: Request>(&self, request: &R) -> Option<R::Reply> {
        self.send(request, &self.backoff)?.inspect_err(|error| self.backoff.lock().fail(error)).ok()
    }

    /// The server learns of it at once. Another tool or device makes a new plan.
    pub(super) fn describe(&self, change: impl FnOnce(&mut Profile)) {
        let state = &mut *self.state.lock();
        let before = state.profile.clone();
        change(&mut state.profile);
        if state.profile != before {
            state.next_heartbeat = None;
        }
        if !state.profile.releases().eq(before.releases()) {
            state.replan.request();
        }
    }

    /// The campaigns, and a stop that is requested when they no longer hold.
    pub(super) fn assignment(&self) -> (Option<Vec<Campaign>>, Stop) {
        let mut state = self.state.lock();
        state.replan = self.agent.drain.child();
        (state.campaigns.clone(), state.replan.clone())
    }

    pub(super) fn claim(&self) -> Option<Job> {
        self.state.lock().campaigns.as_ref()?;
        let job = self.ask(&Claim { worker: self.id, route: None, limit: 1 })?.jobs.pop()?;
        self.state.lock().leases.insert(job.lease);
        Some(job)
    }

    /// The lease is kept up until the result has arrived.
    pub(super) fn complete(&self, lease: Lease, result: JobResult) -> Result<()> {
        self.spool.lock().0.put(&Parcel::Completion(Completion { lease, result }))?;
        self.flush();
        Ok(())
    }

    /// Returns when the spool has room again, which pauses the thread that filled it.
    pub(super) fn upload(&self, upload: Upload) -> Result<()> {
        self.spool_upload(upload)?;
        self.flush();
        if self.spool.lock().0.is_full() {
            tracing::warn!("the spool is full, so fuzzing pauses");
            while self.spool.lock().0.is_full() && !self.agent.drain.wait(TICK) {}
        }
        Ok(())
    }

    /// In as many uploads as they need.
    pub(super) fn upload_all<T>(
        &self,
        items: Vec<T>,
        upload_of: impl Fn(Vec<T>) -> Upload,
    ) -> Result<()> {
        items
            .into_iter()
            .chunks(MAX_ITEMS)
            .into_iter()
            .try_for_each(|some| self.upload(upload_of(some.collect())))
    }

    fn spool_upload(&self, upload: Upload) -> Result<()> {
        let (spool, sequence) = &mut *self.spool.lock();
        *sequence += 1;
        let (worker, processor) = (self.agent.name.clone(), std::env::consts::ARCH.to_owned());
        spool.put(&Parcel::Upload(Upload {
            stream: self.id,
            sequence: *sequence,
            worker,
            processor,
            ..upload
        }))
    }

    fn spool_tallies(&self) -> Result<()> {
        let (sightings, progress) = {
            let state = &mut *self.state.lock();
            (state.known.take_sightings(), take(&mut state.progress))
        };
        let mut counts =
            sightings.into_iter().map(|(signature, sightings)| Count { signature, sightings });
        let mut progress = progress.into_values();
        while counts.len() + progress.len() > 0 {
            let (counts, progress) = (
                counts.by_ref().take(MAX_ITEMS).collect(),
                progress.by_ref().take(MAX_ITEMS).collect(),
            );
            self.spool_upload(Upload { counts, progress, ..Upload::default() })?;
        }
        Ok(())
    }

    /// Sends what is spooled, for as long as the server takes it.
    fn flush(&self) {
        let Some(_turn) = self.sender.try_lock_for(TICK) else { return };
        // A heartbeat must not wait for a whole backlog.
        for _ in 0..MAX_ITEMS {
            let Some((name, parcel)) = self.spool.lock().0.first() else { return };
            let answer = match &parcel {
                Parcel::Upload(upload) => self.send(upload, &self.upload_backoff).map(|answer| {
                    if !upload.divergences.is_empty() {
                        self.state.lock().expect_news();
                    }
                    answer.map(|receipt| self.heed(receipt))
                }),
                Parcel::Completion(completion) => {
                    self.send(completion, &self.backoff).map(|answer| {
                        let mut state = self.state.lock();
                        state.leases.remove(&completion.lease);
                        state.expect_news();
                        // The job is back in the queue or with another worker, so nothing is lost.
                        answer.map(drop).or_else(|refusal| {
                            tracing::warn!(
                                "the result of job {} is dropped: {refusal}",
                                completion.lease.job
                            );
                            Ok(())
                        })
                    })
                }
            };
            match answer {
                Some(Ok(())) => self.spool.lock().0.remove(&name),
                Some(Err(refusal)) => self.spool.lock().0.set_aside(&name, &refusal),
                None => return,
            }
        }
    }

    fn heed(&self, Receipt { rejected, unknown }: Receipt) {
        rejected
            .iter()
            .for_each(|one| tracing::warn!("the server rejected a divergence: {}", one.reason));
        let lost: Vec<_> = unknown
            .iter()
            .filter_map(|signature| self.state.lock().known.forget(signature))
            .collect();
        if !lost.is_empty() {
            tracing::info!("the server lacks {} findings, which are sent again", lost.len());
        }
        for report in lost {
            let upload = Upload { divergences: vec![report], ..Upload::default() };
            self.spool_upload(upload).unwrap_or_else(|error| tracing::warn!("{error:#}"));
        }
    }

    /// What is wrong with the disks or the campaigns. The former is logged when it begins.
    fn problem(&self) -> Option<String> {
        let scratch =
            require_room(&self.agent.settings.scratch).err().map(|error| format!("{error:#}"));
        let disks = self.spool.lock().0.problem().or(scratch);
        let mut state = self.state.lock();
        if let Some(problem) = disks.as_ref().filter(|_| !state.had_problem) {
            tracing::warn!("{problem}");
        }
        state.had_problem = disks.is_some();
        let problem = disks.or_else(|| state.failure.clone())?;
        Some(to_line(problem, 400))
    }

    fn beat(&self, is_last: bool) {
        self.spool.lock().0.refresh();
        let problem = self.problem();
        let (spool_bytes, is_spool_full) = {
            let (spool, _) = &*self.spool.lock();
            (spool.bytes(), spool.is_full())
        };
        let heartbeat = {
            let State { profile, leases, known, .. } = &*self.state.lock();
            let (profile, leases) = (profile.clone(), leases.iter().copied().collect());
            Heartbeat {
                worker: self.id,
                profile,
                leases,
                spool_bytes,
                is_spool_full,
                is_last,
                problem,
                known_stamp: known.stamp.clone(),
            }
        };
        let Some(orders) = self.ask(&heartbeat) else { return };
        let mut state = self.state.lock();
        let interval =
            Duration::from_secs(orders.lease_seconds.clamp(1, 3600)) / HEARTBEATS_PER_LEASE;
        state.next_heartbeat = (state.profile == heartbeat.profile)
            .then(|| Instant::now() + interval.mul_f32(0.75 + fastrand::f32() / 2.0));
        if let Some(news) = orders.known {
            state.known.learn(news);
        }
        if state.campaigns.as_ref() != Some(&orders.campaigns) {
            state.campaigns = Some(orders.campaigns);
            state.replan.request();
        }
    }

    pub(super) fn keep_in_touch(&self, done: &Stop) {
        while !done.is_requested() {
            if self.state.lock().next_heartbeat.is_none_or(|due| due <= Instant::now())
                && !self.backoff.lock().is_waiting()
            {
                self.beat(false);
                // During an outage they add up in memory, and leave the spool to what matters more.
                if self.spool.lock().0.is_empty() {
                    self.spool_tallies().unwrap_or_else(|error| tracing::warn!("{error:#}"));
                }
            }
            self.flush();
            done.wait(TICK);
        }
    }

    /// Tries once more to deliver everything. What is left is sent after the next start.
    pub(super) fn leave(&self) -> Result<()> {
        self.spool_tallies()?;
        [&self.backoff, &self.upload_backoff]
            .iter()
            .for_each(|backoff| backoff.lock().until = None);
        self.flush();
        self.beat(true);
        self.spool.lock().0.close()
    }
}
