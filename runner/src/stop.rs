//! The request to stop, which every thread and every wait obeys.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Debug, Default)]
pub struct Stop {
    is_requested: Arc<AtomicBool>,
    parent: Option<Arc<Self>>,
}

/// Unwinds work that was told to stop. It is no failure.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

impl Stop {
    /// One that this stops too, and that does not stop this.
    pub fn child(&self) -> Self {
        Self { parent: Some(self.clone().into()), ..Self::default() }
    }

    pub fn request(&self) {
        self.is_requested.store(true, Ordering::Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.is_requested.load(Ordering::Relaxed)
            || self.parent.as_deref().is_some_and(Self::is_requested)
    }

    /// Sleeps for so long, unless a stop is requested first. Says whether one is.
    pub fn wait(&self, time: Duration) -> bool {
        let started = Instant::now();
        while !self.is_requested() && started.elapsed() < time {
            thread::sleep(POLL.min(time));
        }
        self.is_requested()
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        if self.is_requested() { Err(Interrupted) } else { Ok(()) }
    }
}
