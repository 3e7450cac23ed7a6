//! The state of one server process. None of it has to outlast the process.

use std::{
    net::IpAddr,
    ops::Deref,
    sync::{Arc, atomic::AtomicBool},
    time::Instant,
};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use sqlx::PgPool;
use tokio::sync::{Notify, Semaphore};

use super::{metrics::Metrics, options::Options};

/// Requests that are handled at once.
const MAX_SERVED: usize = 16;
/// Requests that are being handled or are waiting.
const MAX_ADMITTED: usize = 2048;
/// The total size of the request bodies in memory.
const MAX_RECEIVED_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub(crate) struct App(Arc<AppState>);

pub(crate) struct AppState {
    pub(crate) pool: PgPool,
    pub(crate) options: Options,
    /// Wakes the writer of reproducers.
    pub(crate) new_finding: Notify,
    pub(crate) metrics: Metrics,
    /// Request rates, by token and address.
    pub(crate) rates: DefaultKeyedRateLimiter<(Option<String>, IpAddr)>,
    pub(crate) admitted: Semaphore,
    pub(crate) served: Semaphore,
    pub(crate) received_bytes: Semaphore,
    pub(crate) is_backlog_full: AtomicBool,
    /// Since housekeeping last looked for new kinds of device.
    pub(crate) has_new_worker: AtomicBool,
    /// Since when this server has been able to take heartbeats.
    pub(crate) available_since: Mutex<Instant>,
}

impl App {
    pub(crate) fn new(pool: PgPool, options: Options) -> Self {
        Self(Arc::new(AppState {
            pool,
            new_finding: Notify::new(),
            metrics: Metrics::new(),
            rates: RateLimiter::keyed(Quota::per_second(options.requests_per_second)),
            admitted: Semaphore::new(MAX_ADMITTED),
            served: Semaphore::new(MAX_SERVED),
            received_bytes: Semaphore::new(MAX_RECEIVED_BYTES),
            is_backlog_full: false.into(),
            has_new_worker: false.into(),
            available_since: Instant::now().into(),
            options,
        }))
    }

    /// After an outage every lease has expired, so workers get one more lease period to come back.
    pub(crate) fn may_end_leases(&self) -> bool {
        self.available_since.lock().elapsed() >= self.options.lease
    }
}

impl Deref for App {
    type Target = AppState;

    fn deref(&self) -> &AppState {
        &self.0
    }
}
